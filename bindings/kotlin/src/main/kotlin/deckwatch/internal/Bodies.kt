package deckwatch.internal

import deckwatch.KubeObject
import deckwatch.Model
import deckwatch.invalid
import kotlinx.serialization.json.JsonElement
import kotlinx.serialization.json.JsonNull
import kotlinx.serialization.json.JsonObject
import kotlinx.serialization.json.JsonPrimitive
import kotlinx.serialization.serializerOrNull

/** Any body that a user may give. A string is taken to be JSON text. */
internal fun objectOf(body: Any): KubeObject = when (body) {
    is KubeObject -> body
    is String -> KubeObject(body, null)
    is Body -> KubeObject(body.write(Form.USUAL).toString(), null, body.takeUnless { it is Body.Plain })
    else -> objectOf(bodyOf(body))
}

internal fun textOf(body: Any): String = objectOf(body).json

/** As [textOf]. It throws if a model in the patch has a field that cannot be told from unset. */
internal fun patchText(patch: Any): String {
    val given = objectOf(patch)
    val typed = given.typed ?: return given.json
    val full = typed.write(Form.PATCH).toString()
    library.checkTypedPatch(full, typed.write(Form.EXPLICIT).toString())
    return full
}

internal fun statusBody(status: Any): NativeStatusBody {
    val given = objectOf(status)
    return NativeStatusBody(given.typed?.write(Form.DECLARED)?.toString() ?: given.json, given.typed?.isModel == true)
}

internal fun bodyOf(value: Any?): Body = when (value) {
    null -> Body.Plain(JsonNull)
    is JsonElement -> Body.Plain(value)
    is KubeObject -> value.typed ?: Body.Plain(value.toJsonObject())
    is String -> Body.Plain(JsonPrimitive(value))
    is Boolean -> Body.Plain(JsonPrimitive(value))
    is Number -> Body.Plain(JsonPrimitive(value))
    is Map<*, *> -> {
        val members = value.entries.associate { it.key.toString() to bodyOf(it.value) }
        Body.Members(members).madeOf(members.values)
    }
    is Collection<*> -> value.map(::bodyOf).let { Body.Items(it).madeOf(it) }
    is Array<*> -> bodyOf(value.asList())
    else -> scalarText(value)?.let(::bodyOf) ?: serialized(value)
}

/** This, or mere JSON if none of its [parts] holds a model. */
internal fun Body.madeOf(parts: Collection<Body>): Body =
    if (parts.all { it is Body.Plain }) Body.Plain(write(Form.USUAL)) else this

private fun serialized(value: Any): Body {
    val model = Models.get(value.javaClass)
        ?: throw invalid("a ${value.javaClass.name} is not @Serializable; pass JSON text, maps or Model.wrap(it)")
    val typed = Body.Typed(model, value)
    // An enum, for one, has no fields to hide.
    return typed.write(Form.USUAL).let { if (it is JsonObject) typed else Body.Plain(it) }
}

private object Models : ClassValue<Model<Any>?>() {
    override fun computeValue(type: Class<*>) = serializerOrNull(type)?.let { Model.of(it) }
}
