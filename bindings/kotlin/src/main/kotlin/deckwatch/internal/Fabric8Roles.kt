// fabric8 marks columns and the scale subresource on fields, while a CRD has them beside the schema. Only the serializer
// knows a field's path, so they travel in its schema, under a keyword that the core drops.

package deckwatch.internal

import kotlinx.serialization.json.JsonElement
import kotlinx.serialization.json.JsonObject

private const val COLUMN = "x-deckwatch-column"
private const val SCALE = "x-deckwatch-scale"
private val SCALE_PATHS = mapOf(
    "SpecReplicas" to "specReplicasPath",
    "StatusReplicas" to "statusReplicasPath",
    "LabelSelector" to "labelSelectorPath",
)

/** Notes what the field at [path] is for. [find] gives its annotation of a class name. */
internal fun SchemaNode.markFabric8Roles(path: String, find: (String) -> Annotation?) {
    for ((name, role) in SCALE_PATHS) {
        if (find("io.fabric8.kubernetes.model.annotation.$name") != null) this[SCALE] = mapOf(role to path)
    }
    val column = find("io.fabric8.crd.generator.annotation.PrinterColumn") ?: return
    val format = column.member<Any>("format")?.toString().orEmpty().lowercase().replace('_', '-')
    this[COLUMN] = mapOf(
        "name" to column.member<String>("name").orEmpty().ifEmpty { path.substringAfterLast('.').uppercase() },
        "jsonPath" to path,
        "format" to format.takeUnless { it == "" || it == "none" },
        "priority" to column.member<Int>("priority")?.takeIf { it != 0 },
    ).filterValues { it != null }
}

/** [definition], with the columns and the scale that the fields of [schema] are marked with. Its own scale wins. */
internal fun withFabric8Roles(definition: Map<String, Any?>, schema: JsonElement): Map<String, Any?> {
    val columns = (definition["columns"] as List<*>?).orEmpty() + marks(schema, COLUMN)
    val scale = marks(schema, SCALE).flatMap { it.toList() }.toMap()
    return definition + mapOf("columns" to columns, "scale" to (definition["scale"] ?: scale.ifEmpty { null }))
}

private fun marks(node: JsonElement, keyword: String): List<JsonObject> {
    if (node !is JsonObject) return emptyList()
    val fields = (node["properties"] as? JsonObject)?.values.orEmpty()
    return listOfNotNull(node[keyword] as? JsonObject) + fields.flatMap { marks(it, keyword) }
}
