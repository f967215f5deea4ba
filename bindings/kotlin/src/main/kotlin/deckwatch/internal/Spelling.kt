@file:OptIn(ExperimentalSerializationApi::class)

package deckwatch.internal

import kotlinx.serialization.ExperimentalSerializationApi
import kotlinx.serialization.descriptors.PolymorphicKind
import kotlinx.serialization.descriptors.SerialDescriptor
import kotlinx.serialization.descriptors.SerialKind
import kotlinx.serialization.descriptors.StructureKind
import kotlinx.serialization.descriptors.elementDescriptors
import kotlinx.serialization.descriptors.getContextualDescriptor
import kotlinx.serialization.descriptors.getPolymorphicDescriptors
import kotlinx.serialization.json.Json
import kotlinx.serialization.json.JsonArray
import kotlinx.serialization.json.JsonClassDiscriminator
import kotlinx.serialization.json.JsonElement
import kotlinx.serialization.json.JsonNames
import kotlinx.serialization.json.JsonObject
import kotlinx.serialization.json.JsonPrimitive
import kotlinx.serialization.json.int
import kotlinx.serialization.json.jsonPrimitive
import java.util.Base64
import kotlin.time.Duration
import kotlin.time.toKotlinDuration

private const val BYTES = "kotlin.ByteArray"
private const val DURATION = "kotlin.time.Duration"

/**
 * Translates the two types that kotlinx.serialization spells otherwise than Kubernetes: bytes and durations.
 *
 * The compiler binds their serializers into each class, where no module can replace them. So this edits the JSON.
 */
internal class Spelling(val root: SerialDescriptor, private val json: Json) {
    /** Whether the model has a field of either type. */
    val differs = reaches(root, HashSet())

    fun toKubernetes(element: JsonElement) = if (differs) translate(element, root, ::written) else element

    fun toKotlin(element: JsonElement) = translate(element, root, ::read)

    private fun written(type: String, value: JsonElement): JsonElement {
        val scalar = when {
            type == BYTES && value is JsonArray -> ByteArray(value.size) { value[it].jsonPrimitive.int.toByte() }
            type == DURATION -> value.text?.let(Duration::parseIsoStringOrNull)
            else -> null
        }
        return scalar?.let { JsonPrimitive(scalarText(it)) } ?: value
    }

    fun read(type: String, value: JsonElement): JsonElement {
        val text = value.text ?: return value
        return when {
            type == BYTES -> JsonArray(Base64.getDecoder().decode(text).map(::JsonPrimitive))
            Duration.parseIsoStringOrNull(text) != null -> value
            else -> JsonPrimitive(durationOf(text).toKotlinDuration().toIsoString())
        }
    }

    private fun translate(
        value: JsonElement,
        declared: SerialDescriptor?,
        scalar: (String, JsonElement) -> JsonElement,
    ): JsonElement {
        val type = declared ?: return value
        return when {
            type.isRespelled -> scalar(type.typeName, value)
            type.isInline || type.kind == SerialKind.CONTEXTUAL -> translate(value, parts(type).firstOrNull(), scalar)
            value is JsonArray && type.kind == StructureKind.LIST ->
                JsonArray(value.map { translate(it, type.getElementDescriptor(0), scalar) })
            value !is JsonObject -> value
            type.kind is PolymorphicKind -> translate(value, subclass(type, value), scalar)
            else -> JsonObject(value.mapValues { translate(it.value, member(type, it.key), scalar) })
        }
    }

    private fun reaches(type: SerialDescriptor, seen: MutableSet<SerialDescriptor>): Boolean =
        type.isRespelled || (seen.add(type) && parts(type).any { reaches(it, seen) })

    fun parts(type: SerialDescriptor): Iterable<SerialDescriptor> = when (type.kind) {
        SerialKind.CONTEXTUAL -> listOfNotNull(json.serializersModule.getContextualDescriptor(type))
        PolymorphicKind.OPEN -> json.serializersModule.getPolymorphicDescriptors(type)
        // Its elements are the discriminator, and a holder of the subclasses.
        PolymorphicKind.SEALED -> type.elementDescriptors.elementAtOrNull(1)?.elementDescriptors ?: emptyList()
        else -> type.elementDescriptors
    }

    fun subclass(type: SerialDescriptor, value: JsonObject): SerialDescriptor? {
        val key = type.annotations.filterIsInstance<JsonClassDiscriminator>().firstOrNull()?.discriminator
        val name = value[key ?: json.configuration.classDiscriminator]?.text
        return parts(type).find { it.serialName == name }
    }

    fun member(type: SerialDescriptor, key: String): SerialDescriptor? = when (type.kind) {
        StructureKind.MAP -> type.getElementDescriptor(1)
        else -> (0..<type.elementsCount).find { key in keys(type, it) }?.let(type::getElementDescriptor)
    }

    /** Those under which a field is read. */
    fun keys(type: SerialDescriptor, index: Int): List<String> =
        type.getElementAnnotations(index).filterIsInstance<JsonNames>().flatMap { it.names.asList() } + key(type, index)

    /** The one under which it is written. */
    fun key(type: SerialDescriptor, index: Int): String {
        val name = type.getElementName(index)
        return json.configuration.namingStrategy?.serialNameForJson(type, index, name) ?: name
    }
}

internal val SerialDescriptor.typeName get() = serialName.removeSuffix("?")

internal val SerialDescriptor.isRespelled get() = typeName == BYTES || typeName == DURATION

private val JsonElement.text get() = (this as? JsonPrimitive)?.takeIf { it.isString }?.content
