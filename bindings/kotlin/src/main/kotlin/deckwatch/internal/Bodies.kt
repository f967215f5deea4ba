package deckwatch.internal

import deckwatch.KubeObject
import deckwatch.ModelSerializer
import deckwatch.invalid
import kotlinx.serialization.json.JsonElement
import kotlinx.serialization.json.JsonNull
import kotlinx.serialization.json.JsonObject
import kotlinx.serialization.json.JsonPrimitive
import java.util.concurrent.Future

/** Any body that a user may give. A string is taken to be JSON text. */
internal fun objectOf(body: Any, serializer: ModelSerializer = DefaultSerializer): KubeObject = when (body) {
    is KubeObject -> body
    is String -> KubeObject(body, null)
    is Body -> KubeObject(body.write(Form.USUAL).toString(), null, body.takeUnless { it is Body.Plain }, serializer)
    else -> objectOf(bodyOf(body, serializer), serializer)
}

internal fun textOf(body: Any, serializer: ModelSerializer = DefaultSerializer): String =
    objectOf(body, serializer).json

/** As [textOf]. It throws if a model in the patch has a field that cannot be told from unset. */
internal fun patchText(patch: Any, serializer: ModelSerializer): String {
    val given = objectOf(patch, serializer)
    val typed = given.typed ?: return given.json
    val full = typed.write(Form.PATCH).toString()
    library.checkTypedPatch(full, typed.write(Form.EXPLICIT).toString())
    return full
}

internal fun statusBody(status: Any, serializer: ModelSerializer): NativeStatusBody {
    TypeKind.find(status.javaClass)?.let { throw invalid("a ${it.kind} is a whole object; pass only its status") }
    val given = objectOf(status, serializer)
    return NativeStatusBody(given.typed?.write(Form.DECLARED)?.toString() ?: given.json, given.typed?.isModel == true)
}

internal fun bodyOf(value: Any?, serializer: ModelSerializer): Body = when (value) {
    null -> Body.Plain(JsonNull)
    is JsonElement -> Body.Plain(value)
    is KubeObject -> value.typed ?: Body.Plain(value.toJsonObject())
    is String -> Body.Plain(JsonPrimitive(value))
    is Boolean -> Body.Plain(JsonPrimitive(value))
    is Number -> Body.Plain(JsonPrimitive(value))
    is Map<*, *> -> {
        val members = value.entries.associate { it.key.toString() to bodyOf(it.value, serializer) }
        Body.Members(members).madeOf(members.values)
    }
    is Collection<*> -> value.map { bodyOf(it, serializer) }.let { Body.Items(it).madeOf(it) }
    is Array<*> -> bodyOf(value.asList(), serializer)
    else -> scalarText(value)?.let { bodyOf(it, serializer) } ?: serialized(value, serializer)
}

/** This, or mere JSON if none of its [parts] holds a model. */
internal fun Body.madeOf(parts: Collection<Body>): Body =
    if (parts.all { it is Body.Plain }) Body.Plain(write(Form.USUAL)) else this

private fun serialized(value: Any, serializer: ModelSerializer): Body {
    // Each is a slip that a serializer would write as an object.
    when (value) {
        is Unit, is Function<*>, is Future<*> -> throw invalid("a ${value.javaClass.name} is no body")
    }
    val typed = Body.Typed(serializer.model(value.javaClass), value)
    // An enum, for one, has no fields to hide.
    return typed.write(Form.USUAL).let { if (it is JsonObject) typed else Body.Plain(it) }
}
