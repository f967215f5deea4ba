package deckwatch.internal

import deckwatch.JacksonSerializer
import deckwatch.KotlinxSerializer
import deckwatch.KubeObject
import deckwatch.Model
import deckwatch.ModelSerializer
import deckwatch.invalid
import kotlinx.serialization.Serializable
import java.lang.reflect.Type
import java.util.concurrent.ConcurrentHashMap
import kotlin.reflect.KType
import kotlin.reflect.javaType

/** Jackson is an optional dependency, and no class that names it may be loaded without it. */
internal val hasJackson = try {
    Class.forName("com.fasterxml.jackson.databind.ObjectMapper")
    true
} catch (_: ClassNotFoundException) {
    false
}

/** kotlinx.serialization for the classes that have asked for it, and Jackson for the rest. */
internal object DefaultSerializer : ModelSerializer {
    val kotlinx = KotlinxSerializer()
    private val jackson = lazy<ModelSerializer> { JacksonSerializer() }
    private val chosen = ConcurrentHashMap<Type, ModelSerializer>()

    override fun modelOf(type: Type) = chosen.computeIfAbsent(type, ::choose).modelOf(type)

    override fun schemaOf(type: Class<*>) = chosen.computeIfAbsent(type, ::choose).schemaOf(type)

    private fun choose(type: Type): ModelSerializer = when {
        // kotlinx.serialization takes any enum, and would ignore the names that Jackson's annotations give.
        hasJackson && type is Class<*> && type.isEnum && !type.isAnnotationPresent(Serializable::class.java) ->
            jackson.value
        // The search throws for a generic class whose arguments are erased.
        runCatching { kotlinx.find(type) }.getOrNull() != null -> kotlinx
        hasJackson -> jackson.value
        else -> throw invalid(
            "a ${type.typeName} is not @Serializable; add jackson-databind, or give connect a serializer",
        )
    }
}

/** The model that hides no field. */
internal class WholeModel(val serializer: ModelSerializer) : Model<KubeObject> {
    override fun decode(json: String) = KubeObject(json, null, null, serializer)

    override fun encode(value: KubeObject) = value.json
}

@Suppress("UNCHECKED_CAST")
internal fun <T : Any> ModelSerializer.model(type: Class<T>): Model<T> =
    (if (type == KubeObject::class.java) WholeModel(this) else modelOf(type)) as Model<T>

@OptIn(ExperimentalStdlibApi::class)
@Suppress("UNCHECKED_CAST")
internal fun <T : Any> ModelSerializer.model(type: KType): Model<T> {
    if (type.classifier == KubeObject::class) return WholeModel(this) as Model<T>
    val kotlinx = if (this === DefaultSerializer) DefaultSerializer.kotlinx else this as? KotlinxSerializer
    return (runCatching { kotlinx?.find(type) }.getOrNull() ?: modelOf(type.javaType)) as Model<T>
}
