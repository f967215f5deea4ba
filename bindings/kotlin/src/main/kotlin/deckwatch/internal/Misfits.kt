@file:OptIn(ExperimentalSerializationApi::class)

package deckwatch.internal

import deckwatch.Decoder
import deckwatch.InvalidException
import deckwatch.invalid
import kotlinx.serialization.ExperimentalSerializationApi
import kotlinx.serialization.descriptors.PolymorphicKind
import kotlinx.serialization.descriptors.PrimitiveKind
import kotlinx.serialization.descriptors.SerialDescriptor
import kotlinx.serialization.descriptors.SerialKind
import kotlinx.serialization.descriptors.StructureKind
import kotlinx.serialization.descriptors.elementNames
import kotlinx.serialization.json.JsonArray
import kotlinx.serialization.json.JsonElement
import kotlinx.serialization.json.JsonNull
import kotlinx.serialization.json.JsonObject
import kotlinx.serialization.json.JsonPrimitive

/** Reads [json], which an error calls [what]. */
internal fun <T : Any> Decoder<T>.decodeAs(what: String, json: String): T = try {
    decode(json)
} catch (thrown: Exception) {
    throw misfit(what, json, thrown)
}

/** It names the field, and leaves out the exception's own text, which may quote a Secret. */
internal fun Decoder<*>.misfit(what: String, json: String, thrown: Exception): InvalidException {
    val field = when {
        this is SerialModel<*> -> runCatching { spelling.misfitIn(parse(json), spelling.root, "") }.getOrNull()
        hasJackson -> JacksonModel.fieldOf(thrown)
        else -> null
    }
    val place = field?.removePrefix(".")?.ifEmpty { null }?.let { " at $it" }.orEmpty()
    return invalid("$what does not fit the model: the decoder threw ${thrown.javaClass.simpleName}$place")
        .apply { original = thrown }
}

/** The path of the first field that is not as declared. The library's own message mixes it with the value. */
private fun Spelling.misfitIn(value: JsonElement, type: SerialDescriptor, path: String): String? = when {
    type.typeName.startsWith("kotlinx.serialization.json.") -> null
    value is JsonNull -> path.takeUnless { type.isNullable }
    type.isRespelled -> path.takeIf { runCatching { read(type.typeName, value) }.getOrNull() == null }
    type.isInline || type.kind == SerialKind.CONTEXTUAL -> parts(type).firstOrNull()?.let { misfitIn(value, it, path) }
    type.kind is PrimitiveKind || type.kind == SerialKind.ENUM -> path.takeUnless { fits(value, type) }
    type.kind == StructureKind.LIST -> when (value) {
        is JsonArray -> value.withIndex()
            .firstNotNullOfOrNull { misfitIn(it.value, type.getElementDescriptor(0), "$path[${it.index}]") }
        else -> path
    }
    value !is JsonObject -> path
    type.kind is PolymorphicKind -> subclass(type, value).let { if (it == null) path else misfitIn(value, it, path) }
    else -> value.firstNotNullOfOrNull { (key, held) -> member(type, key)?.let { misfitIn(held, it, "$path.$key") } }
        ?: missingIn(value, type)?.let { "$path.$it" }
}

private fun Spelling.missingIn(value: JsonObject, type: SerialDescriptor): String? = (0..<type.elementsCount)
    .filter {
        type.kind != StructureKind.MAP && !type.isElementOptional(it) && !type.getElementDescriptor(it).isNullable
    }
    .find { index -> keys(type, index).none { it in value } }
    ?.let { key(type, it) }

private fun fits(value: JsonElement, type: SerialDescriptor): Boolean {
    val text = (value as? JsonPrimitive)?.content ?: return false
    val scalar = SCALARS.find { it.type.java.name == type.typeName }
    return when (type.kind) {
        SerialKind.ENUM -> text in type.elementNames
        PrimitiveKind.BOOLEAN -> text.toBooleanStrictOrNull() != null
        PrimitiveKind.BYTE, PrimitiveKind.SHORT, PrimitiveKind.INT -> text.toIntOrNull() != null
        PrimitiveKind.LONG -> text.toLongOrNull() != null
        PrimitiveKind.FLOAT, PrimitiveKind.DOUBLE -> text.toDoubleOrNull() != null
        else -> value.isString && runCatching { scalar?.parse?.invoke(text) }.isSuccess
    }
}
