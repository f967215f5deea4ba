package deckwatch.internal

import deckwatch.KubeObject
import deckwatch.Model
import deckwatch.invalid
import kotlinx.serialization.json.JsonArray
import kotlinx.serialization.json.JsonElement
import kotlinx.serialization.json.JsonNull
import kotlinx.serialization.json.JsonObject
import kotlinx.serialization.json.JsonPrimitive
import kotlinx.serialization.serializerOrNull

/** A body as JSON text. A string is taken to be that already. */
internal fun textOf(body: Any): String = when (body) {
    is String -> body
    is KubeObject -> body.json
    else -> elementOf(body).toString()
}

private fun elementOf(value: Any?): JsonElement = when (value) {
    null -> JsonNull
    is JsonElement -> value
    is KubeObject -> value.toJsonObject()
    is String -> JsonPrimitive(value)
    is Boolean -> JsonPrimitive(value)
    is Number -> JsonPrimitive(value)
    is Map<*, *> -> JsonObject(value.entries.associate { it.key.toString() to elementOf(it.value) })
    is Collection<*> -> JsonArray(value.map(::elementOf))
    is Array<*> -> JsonArray(value.map(::elementOf))
    else -> {
        val serializer = serializerOrNull(value.javaClass)
            ?: throw invalid("a ${value.javaClass.name} is not @Serializable; pass JSON text, maps or lists")
        Model.JSON.encodeToJsonElement(serializer, value)
    }
}
