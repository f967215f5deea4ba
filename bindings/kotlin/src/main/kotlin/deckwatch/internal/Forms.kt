package deckwatch.internal

import deckwatch.Model
import kotlinx.serialization.KSerializer
import kotlinx.serialization.json.Json
import kotlinx.serialization.json.JsonArray
import kotlinx.serialization.json.JsonElement
import kotlinx.serialization.json.JsonNull
import kotlinx.serialization.json.JsonObject
import kotlinx.serialization.modules.overwriteWith

/** Which of a model's fields are written. */
internal enum class Form {
    /** Those that its encoder writes. */
    USUAL,

    /** Every one, nulls too. */
    DECLARED,

    /** Those that are not null. */
    PATCH,

    /** Those that are neither null nor their default. */
    EXPLICIT,
}

/** Writes [value], as it is now, in any form. */
internal fun <T : Any> Model<T>.formsOf(value: T): (Form) -> JsonElement {
    if (this is SerialModel) return Form.entries.associateWith { write(value, it) }::getValue
    val whole = parse(encode(value))
    val declared = if (this is JacksonModel) parse(encodeDeclared(value)) else whole
    return { form ->
        when (form) {
            Form.USUAL -> whole
            Form.DECLARED -> declared
            Form.PATCH -> DefaultProbe(this, whole) { it is JsonNull }.strip()
            Form.EXPLICIT -> DefaultProbe(this, whole) { true }.strip()
        }
    }
}

/** A model by kotlinx.serialization, with Kubernetes' forms for bytes, times and durations. */
internal class SerialModel<T : Any>(private val serializer: KSerializer<T>, given: Json) : Model<T> {
    private val json = Json(given) { serializersModule = javaTimes overwriteWith given.serializersModule }
    val spelling = Spelling(serializer.descriptor, json)
    private val formats by lazy { Form.entries.associateWith(::format) }

    override fun decode(json: String): T = when {
        spelling.differs -> this.json.decodeFromJsonElement(serializer, spelling.toKotlin(parse(json)))
        else -> this.json.decodeFromString(serializer, json)
    }

    override fun encode(value: T): String =
        if (spelling.differs) write(value, Form.USUAL).toString() else json.encodeToString(serializer, value)

    fun write(value: T, form: Form): JsonElement =
        spelling.toKubernetes(formats.getValue(form).encodeToJsonElement(serializer, value))

    private fun format(form: Form): Json = when (form) {
        Form.USUAL -> json
        else -> Json(json) {
            explicitNulls = form == Form.DECLARED
            encodeDefaults = form != Form.EXPLICIT
        }
    }
}

/** Another library's model shows its defaults in one way only: without such a field, it reads as the same value. */
private class DefaultProbe<T : Any>(
    private val model: Model<T>,
    private val whole: JsonElement,
    private val isCandidate: (JsonElement) -> Boolean,
) {
    /** [part] without the candidates that hold their default. [embed] gives the whole with another such part. */
    fun strip(part: JsonElement = whole, embed: (JsonElement) -> JsonElement = { it }): JsonElement = when (part) {
        is JsonObject -> JsonObject(
            part.filterNot { (key, member) -> isCandidate(member) && readsAsWhole(embed(JsonObject(part - key))) }
                .mapValues { (key, member) -> strip(member) { embed(JsonObject(part + (key to it))) } },
        )
        is JsonArray -> JsonArray(
            part.mapIndexed { at, item -> strip(item) { embed(JsonArray(part.take(at) + it + part.drop(at + 1))) } },
        )
        else -> part
    }

    private fun readsAsWhole(less: JsonElement) =
        runCatching { parse(model.encode(model.decode(less.toString()))) }.getOrNull() == whole
}

internal fun parse(text: String): JsonElement = Json.parseToJsonElement(text)
