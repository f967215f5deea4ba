package deckwatch.hosting

import deckwatch.ConnectOptions
import deckwatch.ControllerOptions
import deckwatch.WatchOptions
import deckwatch.internal.logger
import deckwatch.invalid
import java.lang.reflect.Method
import java.lang.reflect.ParameterizedType
import java.time.Duration
import java.util.concurrent.ConcurrentHashMap

/** The properties under `deckwatch`. It notes which were read, since any other is a mistake. */
internal class Settings(private val container: Container) {
    private val used = ConcurrentHashMap.newKeySet<String>()

    /** Whether a flag that is on by default is still on. */
    fun isOn(flag: String): Boolean = read("deckwatch.$flag", Boolean::class.javaObjectType) != false

    /** Sets each plain option that has a property, so that a new option needs no code here. */
    fun <T : Any> bind(group: String, options: T): T {
        // A group with nothing in it is a property of its own in YAML.
        used.add(plain("deckwatch.$group"))
        for ((option, setter) in settersOf(options)) {
            val key = "deckwatch.$group.$option"
            val value = when (val type = typeOf(setter)) {
                List::class.java -> read(key, Array<String>::class.java)?.asList()
                Duration::class.java -> duration(key)
                else -> read(key, type)
            }
            value?.let { setter.invoke(options, it) }
        }
        return options
    }

    /** Throws on a property that sets nothing. Call it once all have been read. */
    fun checkAllUsed() {
        // The cluster has read these already, or is not the module's.
        bind("connect", ConnectOptions())
        val ours = container.propertyNames().filter { it.startsWith("deckwatch.") || VARIABLE.containsMatchIn(it) }
        val (unclaimed, unknown) = ours.toSortedSet().filter { plain(it) !in used }.partition(::isOptionOfSomeName)
        if (unknown.isNotEmpty()) throw invalid("deckwatch has no property ${unknown.joinToString(" or ")}")
        // A profile may have turned the bean off, or it may be made later.
        unclaimed.forEach { logger.warn("$it sets nothing so far: no controller or watch has that name") }
    }

    private fun isOptionOfSomeName(key: String) = NAMED.any { (group, options) ->
        plain(key).startsWith("deckwatch$group") && settersOf(options).keys.any { plain(key).endsWith(plain(it)) }
    }

    private fun <T : Any> read(key: String, type: Class<T>): T? = container.property(key, type).also {
        // An empty text is set too, though it is no number.
        if (it != null || container.property(key, String::class.java) != null) used.add(plain(key))
    }

    /** Spring would take a bare number as milliseconds, where deckwatch's pages give seconds. */
    private fun duration(key: String): Duration? {
        if (read(key, String::class.java)?.toDoubleOrNull() != null) throw invalid("$key needs a unit, as in 30s")
        return read(key, Duration::class.java)
    }
}

/** The setter of each option that has a property, by its name in kebab case. Signals are the framework's. */
private fun settersOf(options: Any): Map<String, Method> = options.javaClass.methods
    .filter { it.name.startsWith("set") && it.name != "setSignals" && isPlain(it) }
    .associateBy { it.name.drop(3).replace(CAPITAL, "-$0").drop(1).lowercase() }

private fun isPlain(setter: Method): Boolean {
    val type = typeOf(setter)
    val items = (setter.genericParameterTypes.single() as? ParameterizedType)?.actualTypeArguments?.singleOrNull()
    return if (type == List::class.java) items == String::class.java else type.isEnum || type in PLAIN
}

private fun typeOf(setter: Method): Class<out Any> = setter.parameterTypes.single().kotlin.javaObjectType

/** What all spellings of a property have in common, with no index into a list. */
private fun plain(key: String) = key.replace(INDEX, "").filter(Char::isLetterOrDigit).lowercase()

private val CAPITAL = Regex("[A-Z]")
private val INDEX = Regex("""(\[\d+]|_\d+_?)$""")
private val NAMED = mapOf("controllers" to ControllerOptions(), "watches" to WatchOptions())
private val PLAIN =
    setOf(String::class, Boolean::class, Int::class, Double::class, Duration::class).map { it.javaObjectType }

/** Other variables may start with DECKWATCH_ too, as those do that the kubelet sets for a Service of that name. */
private val VARIABLE = Regex("^DECKWATCH_(CONNECT|RUN|CONTROLLERS|WATCHES)_")
