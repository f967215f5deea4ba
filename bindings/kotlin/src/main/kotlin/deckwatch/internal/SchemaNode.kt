package deckwatch.internal

import deckwatch.Schema
import deckwatch.invalid
import kotlinx.serialization.json.JsonArray
import kotlinx.serialization.json.JsonElement
import kotlinx.serialization.json.JsonObject
import kotlinx.serialization.json.JsonPrimitive

/** The server describes these itself. */
internal val ROOT_FIELDS = setOf("apiVersion", "kind", "metadata")

/** A JSON Schema that is being written. With no type, it takes any JSON. The core makes it structural. */
internal class SchemaNode(type: String? = null, format: String? = null) {
    private val keywords = LinkedHashMap<String, Any?>()
    private val fields = LinkedHashMap<String, SchemaNode>()
    private val rules = ArrayList<Map<String, Any>>()

    /** Whether the object that holds it must. */
    var isRequired = false

    val hasFields get() = fields.isNotEmpty()

    init {
        type?.let { set("type", it) }
        format?.let { set("format", it) }
    }

    operator fun set(keyword: String, value: Any?) {
        keywords[keyword] = value
    }

    fun add(name: String, field: SchemaNode) {
        fields[name] = field
    }

    fun addRule(rule: Map<String, Any>) {
        rules += rule.filterValues { it != "" && it != false }
    }

    fun keepUnknownFields() = set("x-kubernetes-preserve-unknown-fields", true)

    fun setDefault(text: String, path: String) {
        if (text.isEmpty()) return
        val parsed = runCatching { parse(text) }.getOrNull()?.takeIf(::isJson)
        this["default"] = when (keywords["type"]) {
            "string" -> text
            null, INT_OR_STRING -> parsed ?: text
            else -> parsed ?: throw unexpressed(path, "its default is not JSON")
        }
    }

    fun setBound(keyword: String, bound: Double, path: String) {
        if (!bound.isFinite()) return
        if (keywords["type"] !in setOf("integer", "number")) throw unexpressed(path, "only a number has a $keyword")
        this[keyword] = if (bound == bound.toLong().toDouble()) bound.toLong() else bound
    }

    fun setSize(least: Long, most: Long, path: String) {
        if (least == 0L && most == Long.MAX_VALUE) return
        val unit = SIZES[keywords["type"]] ?: throw unexpressed(path, "only a string, a list or a map has a size")
        if (least != 0L) this["min$unit"] = least
        if (most != Long.MAX_VALUE) this["max$unit"] = most
    }

    fun setPattern(pattern: String, path: String) {
        if (pattern.isEmpty()) return
        if (keywords["type"] !in setOf("string", INT_OR_STRING)) throw unexpressed(path, "only a string has a pattern")
        this["pattern"] = pattern
    }

    fun apply(schema: Schema, path: String) {
        if (schema.intOrString) {
            keywords.clear()
            fields.clear()
            this["type"] = INT_OR_STRING
        }
        if (schema.required) isRequired = true
        if (schema.description.isNotEmpty()) this["description"] = schema.description
        setDefault(schema.defaultValue, path)
        setBound("minimum", schema.minimum, path)
        setBound("maximum", schema.maximum, path)
        setSize(schema.minSize, schema.maxSize, path)
        setPattern(schema.pattern, path)
        if (schema.listKeys.isNotEmpty()) setListKeys(schema.listKeys.asList(), path)
        schema.rules.forEach { addRule(mapOf("rule" to it.value, "message" to it.message)) }
    }

    fun toJson(): JsonElement = bodyOf(toMap(), DefaultSerializer).write(Form.USUAL)

    private fun toMap(): Map<String, Any?> = buildMap {
        for ((keyword, value) in keywords) put(keyword, (value as? SchemaNode)?.toMap() ?: value)
        if (hasFields) put("properties", fields.mapValues { it.value.toMap() })
        // The server fills a default in, so the user need not.
        val required = fields.filterValues { it.isRequired && "default" !in it.keywords }.keys
        if (required.isNotEmpty()) put("required", required)
        if (rules.isNotEmpty()) put("x-kubernetes-validations", rules)
    }

    // https://kubernetes.io/docs/reference/using-api/server-side-apply/#merge-strategy
    private fun setListKeys(keys: List<String>, path: String) {
        val item = keywords["items"] as? SchemaNode ?: throw unexpressed(path, "only a list has keys")
        for (key in keys) {
            (item.fields[key] ?: throw unexpressed(path, "its items have no field $key")).isRequired =
                true
        }
        this["x-kubernetes-list-type"] = "map"
        this["x-kubernetes-list-map-keys"] = keys
    }

    companion object {
        private val INT_OR_STRING = listOf("integer", "string")
        private val SIZES = mapOf<Any?, String>("string" to "Length", "array" to "Items", "object" to "Properties")

        fun anyObject() = SchemaNode("object").apply { keepUnknownFields() }

        fun list(item: SchemaNode) = SchemaNode("array").also { it["items"] = item }

        fun map(value: SchemaNode) = SchemaNode("object").also { it["additionalProperties"] = value }

        fun choice(values: List<JsonElement>): SchemaNode {
            val areTexts = values.all { it is JsonPrimitive && it.isString }
            return SchemaNode(if (areTexts) "string" else "integer").also { it["enum"] = values }
        }

        /** For the types whose form does not follow from their fields. */
        fun named(name: String): SchemaNode? = when (name) {
            "java.time.Instant", "java.time.OffsetDateTime", "java.time.ZonedDateTime", "java.util.Date",
            "kotlin.time.Instant", "$FABRIC8_MODELS.MicroTime",
            -> SchemaNode("string", "date-time")
            "java.time.LocalDate" -> SchemaNode("string", "date")
            // The format `duration` would also let in days and weeks, which Go's durations lack.
            "java.time.Duration", "kotlin.time.Duration", "$FABRIC8_MODELS.Duration" ->
                SchemaNode("string").also { it["pattern"] = GO_DURATION }
            "kotlin.ByteArray" -> SchemaNode("string", "byte")
            "$FABRIC8_MODELS.IntOrString", "$FABRIC8_MODELS.Quantity" -> SchemaNode().also {
                it["type"] = INT_OR_STRING
            }
            "kotlinx.serialization.json.JsonElement", "kotlinx.serialization.json.JsonPrimitive" -> SchemaNode()
            "kotlinx.serialization.json.JsonObject", "$FABRIC8_MODELS.GenericKubernetesResource" -> anyObject()
            "kotlinx.serialization.json.JsonArray" -> list(SchemaNode())
            else -> null
        }
    }
}

/** The types around the one that is being described. */
internal class EnclosingTypes {
    private val types = HashSet<Any>()

    fun inside(type: Any, path: String, describe: () -> SchemaNode): SchemaNode {
        if (!types.add(type)) throw unexpressed(path, "its type is recursive")
        return describe().also { types.remove(type) }
    }
}

internal fun unexpressed(path: String, why: String) =
    invalid("a CRD cannot describe ${path.removePrefix(".").ifEmpty { "this type" }}: $why")

// https://pkg.go.dev/time#ParseDuration
private const val GO_DURATION = """^[-+]?(0|(([0-9]+(\.[0-9]*)?|\.[0-9]+)(ns|us|µs|μs|ms|s|m|h))+)$"""

/** The parser takes any bare word for a literal. */
private fun isJson(element: JsonElement): Boolean = when (element) {
    is JsonPrimitive ->
        element.isString ||
            Regex("""true|false|null|-?\d+(\.\d+)?([eE][-+]?\d+)?""").matches("$element")
    is JsonObject -> element.values.all(::isJson)
    is JsonArray -> element.all(::isJson)
}
