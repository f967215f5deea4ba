package deckwatch.internal

import deckwatch.Model
import kotlinx.serialization.json.JsonArray
import kotlinx.serialization.json.JsonElement
import kotlinx.serialization.json.JsonNull
import kotlinx.serialization.json.JsonObject
import kotlinx.serialization.json.JsonPrimitive

/** A value on its way to the server. It remembers which of its parts are models, as those know only some fields. */
internal sealed interface Body {
    /** Whether the whole of it is one model. */
    val isModel: Boolean get() = false

    fun write(form: Form): JsonElement

    /** What is left of [stored] once it has been through this body's models. The rest is hidden from them. */
    fun known(stored: JsonElement): JsonElement

    /** JSON with no model in it. */
    class Plain(val element: JsonElement) : Body {
        override fun write(form: Form) = element

        override fun known(stored: JsonElement) = stored
    }

    class Typed<T : Any>(private val model: Model<T>, value: T) : Body {
        private val forms = model.formsOf(value)
        private val kind = TypeKind.find(value.javaClass)

        override val isModel get() = true

        override fun write(form: Form) = withKind(forms(form))

        override fun known(stored: JsonElement): JsonElement {
            if (stored is JsonNull) return stored
            return withKind(parse(model.encode(model.decodeAs("the object that is to be changed", stored.toString()))))
        }

        /** A class that declares its kind needs no fields for it. If it has them, they are never a mere default. */
        private fun withKind(written: JsonElement): JsonElement {
            if (kind == null || written !is JsonObject) return written
            val own = (forms(Form.USUAL) as JsonObject).filterValues { it !is JsonNull }
            val declared = mapOf("apiVersion" to kind.apiVersion, "kind" to kind.kind)
            return JsonObject(written + declared.mapValues { own[it.key] ?: JsonPrimitive(it.value) })
        }
    }

    class Members(private val members: Map<String, Body>) : Body {
        override fun write(form: Form) = JsonObject(members.mapValues { it.value.write(form) })

        override fun known(stored: JsonElement): JsonElement {
            if (stored !is JsonObject) return stored
            // An object without its metadata is a part of one, and removes nothing beside itself.
            val isPart = "metadata" in stored && "metadata" !in members
            val seen = if (isPart) stored.filterKeys(members::contains) else stored
            return JsonObject(seen.mapValues { members[it.key]?.known(it.value) ?: it.value })
        }
    }

    class Items(private val items: List<Body>) : Body {
        // A list is written whole, so a null in one of its items has nothing to clear.
        override fun write(form: Form) =
            JsonArray(items.map { it.write(if (form == Form.DECLARED) Form.PATCH else form) })

        override fun known(stored: JsonElement): JsonElement {
            if (stored !is JsonArray) return stored
            val verbatim = items.filterIsInstance<Plain>().map { it.element }.toSet()
            val typed = items.first { it !is Plain }
            return JsonArray(stored.map { if (it in verbatim) it else typed.known(it) })
        }
    }

    /** [base] with [value] under [path], or with nothing there. */
    class Edited(private val base: Body, private val path: List<String>, private val value: Body?) : Body {
        override val isModel get() = base.isModel

        override fun write(form: Form): JsonElement {
            val removed = JsonNull.takeIf { isModel && form == Form.DECLARED }
            return put(base.write(form), path, value?.write(form) ?: removed)
        }

        override fun known(stored: JsonElement) = checkNotNull(reveal(base.known(stored), stored, path))

        private fun put(holder: JsonElement?, keys: List<String>, leaf: JsonElement?): JsonObject {
            val inner = if (keys.size == 1) leaf else put((holder as? JsonObject)?.get(keys[0]), keys.drop(1), leaf)
            return holder.with(keys[0], inner)
        }

        /** The edit knows its own path, even where the model does not, and nothing beside it. */
        private fun reveal(seen: JsonElement?, stored: JsonElement?, keys: List<String>): JsonElement? = when {
            keys.isEmpty() -> stored?.let { value?.known(it) ?: it }
            stored !is JsonObject -> seen
            else -> seen.with(keys[0], reveal((seen as? JsonObject)?.get(keys[0]), stored[keys[0]], keys.drop(1)))
        }
    }
}

private fun JsonElement?.with(key: String, member: JsonElement?): JsonObject {
    val members = (this as? JsonObject).orEmpty()
    return JsonObject(if (member == null) members - key else members + (key to member))
}
