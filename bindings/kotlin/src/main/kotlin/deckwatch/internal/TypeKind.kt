package deckwatch.internal

import deckwatch.Column
import deckwatch.Kind
import deckwatch.ModelSerializer
import deckwatch.Scope
import deckwatch.invalid

/** The kind that a class declares. */
internal class TypeKind(
    val apiVersion: String,
    val kind: String,
    private val plural: String?,
    /** The rest of what its CRD says, but for the schema. */
    private val definition: Map<String, Any?>?,
    /** Whether its CRD, if it has one, is another program's. */
    val isExternal: Boolean,
) {
    /** As `watch` and `resource` take it. */
    val name: String get() = library.kindName(apiVersion, kind, plural)

    /** One version of a CRD, as the core takes it. */
    fun version(type: Class<*>, serializer: ModelSerializer): String {
        if (isExternal) throw invalid("${type.name} is a model of another program's kind, so it makes no CRD")
        val names = mapOf("apiVersion" to apiVersion, "kind" to kind, "plural" to plural)
        val schema = parse(serializer.schemaOf(type))
        val whole = names + withFabric8Roles(definition.orEmpty(), schema) + ("schema" to schema)
        return textOf(whole.filterValues { it != null })
    }

    companion object {
        fun find(type: Class<*>): TypeKind? = Kinds.get(type)

        fun of(type: Class<*>): TypeKind = find(type)
            ?: throw invalid("${type.name} declares no kind; give it @Kind, or fabric8's @Group and @Version")
    }
}

private object Kinds : ClassValue<TypeKind?>() {
    override fun computeValue(type: Class<*>): TypeKind? {
        val declared = type.getAnnotation(Kind::class.java) ?: return fabric8Kind(type)
        val scale = with(declared.scale) {
            given(
                "specReplicasPath" to specReplicasPath,
                "statusReplicasPath" to statusReplicasPath,
                "labelSelectorPath" to labelSelectorPath,
            )
        }
        val definition = mapOf(
            "scope" to if (declared.scope == Scope.CLUSTER) "Cluster" else "Namespaced",
            "shortNames" to declared.shortNames,
            "columns" to declared.columns.map(::column),
            "scale" to scale.ifEmpty { null },
            "storage" to declared.storage.takeIf { it },
        )
        val kind = declared.name.ifEmpty { type.simpleName }
        // A CRD's group has a dot, and those under k8s.io are the Kubernetes project's.
        val group = declared.value.substringBefore('/')
        val isExternal = declared.external || '.' !in group || group.endsWith(".k8s.io")
        return TypeKind(declared.value, kind, declared.plural.ifEmpty { null }, definition, isExternal)
    }

    private fun column(column: Column) = with(column) {
        given(
            "name" to name,
            "jsonPath" to jsonPath,
            "type" to type,
            "description" to description,
            "priority" to priority,
        )
    }

    /** An annotation has no null, so an empty member stands for it. */
    private fun given(vararg members: Pair<String, Any>) = members.toMap().filterValues { it != "" && it != 0 }
}
