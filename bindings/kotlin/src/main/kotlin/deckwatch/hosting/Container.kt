package deckwatch.hosting

import deckwatch.ConnectOptions
import deckwatch.ModelSerializer
import deckwatch.Service
import deckwatch.invalid
import java.lang.reflect.ParameterizedType
import java.time.Duration

/** What a [Host] needs of a dependency injection framework. It is for the frameworks' modules. */
interface Container {
    /** The value of a property, or null if it is not set. It throws if the value is no [type]. */
    fun <T : Any> property(key: String, type: Class<T>): T?

    /** Gives [Host.addReconciler] each bean that is a [Reconciler] or has [Reconciles]. */
    fun addReconcilers(host: Host)

    /** The beans that are a [Service]. */
    fun services(): Collection<Service>

    fun publish(event: LeadershipChanged)

    /** Connects as the properties under `deckwatch.connect` say. */
    fun connect(serializer: ModelSerializer?) =
        deckwatch.connect(bind("connect", ConnectOptions(serializer = serializer)))
}

/** Sets each plain option that has a property, so that a new option needs no code here. */
internal fun <T : Any> Container.bind(group: String, options: T): T {
    for (setter in options.javaClass.methods.filter { it.name.startsWith("set") }) {
        val key = "deckwatch.$group" + setter.name.drop(3).replace(CAPITAL) {
            (if (it.range.first == 0) "." else "-") + it.value.lowercase()
        }
        val type = setter.parameterTypes.single().kotlin.javaObjectType
        val items = (setter.genericParameterTypes.single() as? ParameterizedType)?.actualTypeArguments?.singleOrNull()
        val value = when {
            type == List::class.java && items == String::class.java -> property(
                key,
                Array<String>::class.java,
            )?.asList()
            type == Duration::class.java -> duration(key)
            type.isEnum || type in PLAIN -> property(key, type)
            else -> null
        }
        value?.let { setter.invoke(options, it) }
    }
    return options
}

/** Spring would take a bare number as milliseconds, where deckwatch's pages give seconds. */
private fun Container.duration(key: String): Duration? {
    if (property(key, String::class.java)?.toDoubleOrNull() != null) throw invalid("$key needs a unit, as in 30s")
    return property(key, Duration::class.java)
}

private val CAPITAL = Regex("[A-Z]")
private val PLAIN = setOf(String::class, Boolean::class, Int::class, Double::class).map { it.javaObjectType }
