package deckwatch

import deckwatch.internal.Body
import deckwatch.internal.DefaultSerializer
import deckwatch.internal.WholeModel
import deckwatch.internal.bodyOf
import deckwatch.internal.madeOf
import deckwatch.internal.misfit
import deckwatch.internal.model
import deckwatch.internal.objectOf
import kotlinx.serialization.json.JsonElement
import kotlinx.serialization.json.JsonObject
import kotlinx.serialization.json.JsonPrimitive
import kotlinx.serialization.json.contentOrNull
import kotlin.reflect.KType
import kotlin.reflect.typeOf

/** One version of one object, of any kind, with every field. It is parsed when first read. */
class KubeObject internal constructor(
    /** The whole body, as the server wrote it. */
    val json: String,
    private val knownKey: String?,
    /** What it was made from, if that is or holds a model. */
    internal val typed: Body? = null,
    /** That of the cluster which it came from. */
    private val serializer: ModelSerializer = DefaultSerializer,
) {
    /**
     * From JSON text, maps and lists, a `JsonElement`, or a model.
     *
     * It remembers the models in it, so writing it erases no field that they lack.
     */
    constructor(body: Any) : this(objectOf(body))

    /** The same, with models as [serializer] writes them. */
    constructor(body: Any, serializer: ModelSerializer) : this(objectOf(body, serializer), serializer)

    private constructor(other: KubeObject, serializer: ModelSerializer = other.serializer) :
        this(other.json, null, other.typed, serializer)

    private val tree by lazy {
        runCatching { Model.JSON.parseToJsonElement(json) }.getOrNull() as? JsonObject
            ?: throw invalid("the body is not a JSON object")
    }

    /** "namespace/name", or "name" for a cluster-scoped object. */
    val key: String get() = knownKey ?: listOfNotNull(namespace, name).joinToString("/")

    /** `metadata.name`; for a row of another source, its key. */
    val name: String get() = text("metadata", "name") ?: knownKey.orEmpty()
    val namespace: String? get() = text("metadata", "namespace")
    val uid: String get() = text("metadata", "uid").orEmpty()
    val resourceVersion: String get() = text("metadata", "resourceVersion").orEmpty()
    val labels: Map<String, String>
        get() = (get("metadata", "labels") as? JsonObject)?.keys.orEmpty()
            .associateWith { text("metadata", "labels", it).orEmpty() }

    /** What lies under a series of keys, if anything. */
    operator fun get(vararg path: String): JsonElement? =
        path.fold<String, JsonElement?>(tree) { holder, key -> (holder as? JsonObject)?.get(key) }

    /** The string, number or boolean under a series of keys, as text. */
    fun text(vararg path: String): String? = (get(*path) as? JsonPrimitive)?.contentOrNull

    fun toJsonObject(): JsonObject = tree

    /** A copy with [value] under a series of keys. Null removes what is there. */
    fun with(path: List<String>, value: Any?): KubeObject {
        if (path.isEmpty()) throw invalid("the path is empty")
        val base = bodyOf(this, serializer)
        val member = value?.let { bodyOf(it, serializer) }
        return objectOf(Body.Edited(base, path.toList(), member).madeOf(listOfNotNull(base, member)), serializer)
    }

    /** The body as a class, read by the serializer of the cluster that it came from. */
    inline fun <reified T : Any> decode(): T = decode(modelFor<T>(typeOf<T>()))

    /** The same, for Java. */
    fun <T : Any> decode(type: Class<T>): T = decode(serializer.model(type))

    @PublishedApi
    internal fun <T : Any> modelFor(type: KType): Model<T> = serializer.model(type)

    /** The body as [decoder] reads it. A misfit is an [InvalidException], which does not quote the body. */
    fun <T : Any> decode(decoder: Decoder<T>): T = try {
        decoder.decode(json)
    } catch (thrown: Exception) {
        throw decoder.misfit(toString(), json, thrown)
    }

    override fun equals(other: Any?) = other is KubeObject && json == other.json

    override fun hashCode() = json.hashCode()

    /** It shows no more than the key, since a body may hold secrets. */
    override fun toString() = "KubeObject(${runCatching { key }.getOrDefault("not JSON")})"

    internal companion object {
        val MODEL: Model<KubeObject> = WholeModel(DefaultSerializer)
    }
}
