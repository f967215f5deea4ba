package deckwatch

/** Says which kind a class is a model of, so that `watch`, `resource`, `ctx` and [crd] need only the class. */
@Target(AnnotationTarget.CLASS)
@MustBeDocumented
annotation class Kind(
    /** The apiVersion, such as "example.com/v1". */
    val value: String,
    /** The kind. By default, the class's simple name. */
    val name: String = "",
    /** By default it is derived from the kind. */
    val plural: String = "",
    val scope: Scope = Scope.NAMESPACED,
    val shortNames: Array<String> = [],
    /** What `kubectl get` shows. */
    val columns: Array<Column> = [],
    /** Adds the scale subresource. */
    val scale: Scale = Scale("", ""),
    /** Among several versions, whether this is the one that is stored. */
    val storage: Boolean = false,
    /** Whether the CRD is another program's, so that it is never derived from this class. */
    val external: Boolean = false,
)

/** Whether the objects of a kind are in namespaces. */
enum class Scope { NAMESPACED, CLUSTER }

/** A printer column. By default its [type] is that of the field. */
@Target
annotation class Column(
    val name: String,
    val jsonPath: String,
    val type: String = "",
    val description: String = "",
    /** Above 0, it shows only with `-o wide`. */
    val priority: Int = 0,
)

/** The fields behind the scale subresource, as in ".spec.replicas". */
@Target
annotation class Scale(val specReplicasPath: String, val statusReplicasPath: String, val labelSelectorPath: String = "")
