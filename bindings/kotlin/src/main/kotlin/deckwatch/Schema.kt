package deckwatch

import kotlinx.serialization.ExperimentalSerializationApi
import kotlinx.serialization.SerialInfo

/** What a CRD says of a field or a class, beyond its type. The API server enforces it, and no serializer does. */
@OptIn(ExperimentalSerializationApi::class)
@SerialInfo
@Target(AnnotationTarget.CLASS, AnnotationTarget.PROPERTY, AnnotationTarget.FIELD, AnnotationTarget.FUNCTION)
@MustBeDocumented
annotation class Schema(
    val description: String = "",
    /** A `@Serializable` property is also required if it has no default and is not nullable. */
    val required: Boolean = false,
    /** What the server fills in: a string's own text, and JSON for any other type. */
    val defaultValue: String = "",
    val minimum: Double = Double.NEGATIVE_INFINITY,
    val maximum: Double = Double.POSITIVE_INFINITY,
    /** The least length of a string, or size of a list or a map. */
    val minSize: Long = 0,
    /** The greatest length of a string, or size of a list or a map. */
    val maxSize: Long = Long.MAX_VALUE,
    val pattern: String = "",
    /** The fields that tell the items of a list apart. The server then merges by them, and refuses duplicates. */
    val listKeys: Array<String> = [],
    /** Whether it takes a whole number or a string, whatever its declared type. */
    val intOrString: Boolean = false,
    val rules: Array<Rule> = [],
)

/** A CEL expression that must hold of `self`, and what whoever breaks it is told. */
@Target
annotation class Rule(val value: String, val message: String = "")
