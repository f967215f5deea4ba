// fabric8's annotations are read by name, so that it is no dependency and any version of it serves.

package deckwatch.internal

internal const val FABRIC8_MODELS = "io.fabric8.kubernetes.api.model"

/** The kind that `@Group` and `@Version` give a class, as fabric8 would name it. */
internal fun fabric8Kind(type: Class<*>): TypeKind? {
    val marks = type.annotations.associateBy { it.annotationClass.java.name }
    fun mark(name: String) = marks["io.fabric8.kubernetes.model.annotation.$name"]
    val version = mark("Version") ?: return null
    val group = mark("Group")?.member<String>("value").orEmpty()
    val apiVersion = listOf(group, version.member<String>("value").orEmpty()).filter { it != "" }.joinToString("/")
    val kind = mark("Kind")?.member<String>("value") ?: type.simpleName
    if (type.name.startsWith("io.fabric8.")) return TypeKind(apiVersion, kind, null, null, true)
    // Its plurals are those of the CRDs that it has generated, which are already in clusters.
    val plural = load("$FABRIC8_MODELS.HasMetadata", type.classLoader)
        ?.getMethod("getPlural", Class::class.java)?.invoke(null, type) as String?
    val isNamespaced = load("$FABRIC8_MODELS.Namespaced", type.classLoader)?.isAssignableFrom(type) == true
    val definition = mapOf(
        "scope" to if (isNamespaced) "Namespaced" else "Cluster",
        "shortNames" to mark("ShortNames")?.member<Array<String>>("value"),
        "storage" to version.member<Boolean>("storage"),
    )
    return TypeKind(apiVersion, kind, plural, definition, false)
}

/** Adds what the annotations of fabric8's CRD generator say. [find] gives the one of a class. */
internal fun SchemaNode.applyFabric8(loader: ClassLoader?, path: String, find: (Class<Annotation>) -> Annotation?) {
    @Suppress("UNCHECKED_CAST")
    fun named(name: String) = load(name, loader)?.let { find(it as Class<Annotation>) }
    fun mark(name: String) = named("io.fabric8.generator.annotation.$name")
    if (mark("Required") != null) isRequired = true
    if (named("io.fabric8.crd.generator.annotation.PreserveUnknownFields") != null) keepUnknownFields()
    if (mark("Nullable") != null) this["nullable"] = true
    markFabric8Roles(path, ::named)
    mark("Default")?.member<String>("value")?.let { setDefault(it, path) }
    mark("Pattern")?.member<String>("value")?.let { setPattern(it, path) }
    mark("Size")?.let { setSize(it.member<Long>("min") ?: 0, it.member<Long>("max") ?: Long.MAX_VALUE, path) }
    for ((name, inclusive, exclusive) in BOUNDS) {
        val bound = mark(name) ?: continue
        val keyword = if (bound.member<Boolean>("inclusive") == false) exclusive else inclusive
        bound.member<Double>("value")?.let { setBound(keyword, it, path) }
    }
    val repeated = mark("ValidationRules")?.member<Array<Annotation>>("value").orEmpty()
    for (rule in listOfNotNull(mark("ValidationRule")) + repeated) {
        addRule(RULE_FIELDS.associateWith { rule.member<Any>(if (it == "rule") "value" else it) ?: "" })
    }
}

private val BOUNDS = listOf(Triple("Min", "minimum", "exclusiveMinimum"), Triple("Max", "maximum", "exclusiveMaximum"))
private val RULE_FIELDS = listOf("rule", "message", "messageExpression", "reason", "fieldPath", "optionalOldSelf")

/** Null if this version of the annotation has no such member. */
internal inline fun <reified T> Annotation.member(name: String): T? =
    annotationClass.java.declaredMethods.find { it.name == name }?.invoke(this) as? T

private fun load(name: String, loader: ClassLoader?): Class<*>? = try {
    Class.forName(name, false, loader)
} catch (_: ClassNotFoundException) {
    null
}
