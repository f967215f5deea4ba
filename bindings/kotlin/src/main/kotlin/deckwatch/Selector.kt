package deckwatch

import deckwatch.internal.encode
import deckwatch.internal.library
import deckwatch.internal.read
import kotlinx.serialization.Serializable

/** A label selector, which parses, refuses and matches as the API server does. */
class Selector(text: String = "") {
    private val text = library.parseSelector(encode(text))

    /** Each key must have its value. */
    constructor(labels: Map<String, String>) : this(library.parseSelector(encode(labels)))

    fun matches(labels: Map<String, String>): Boolean = library.selectorMatches(text, encode(labels))

    /** Whether it matches all that [other] does. */
    operator fun contains(other: Selector): Boolean = library.selectorContains(text, other.text)

    /** The least selector that matches all that either does. */
    fun union(other: Selector): Selector = Selector(library.selectorUnion(text, other.text))

    override fun equals(other: Any?) = other is Selector && text == other.text

    override fun hashCode() = text.hashCode()

    /** The canonical text, which is what options take. */
    override fun toString() = text
}

/** A namespace, a label selector and a field selector. */
class Query internal constructor(private val document: QueryDocument) {
    @JvmOverloads
    constructor(namespace: String? = null, labels: String? = null, fields: String? = null) :
        this(read<QueryDocument>(library.parseQuery(encode(ListOptions(namespace, labels, fields)))))

    /** Null means every namespace. */
    val namespace: String? get() = document.namespace
    val labels: Selector get() = Selector(document.labels)

    /** The field selector, as canonical text. */
    val fields: String get() = document.fields

    private val options get() = encode(ListOptions(namespace, document.labels, fields))

    /** Whether it selects all that [other] does. */
    operator fun contains(other: Query): Boolean = library.queryContains(options, other.options)

    /** The least query that selects all that either does. If there is none, it throws and says why. */
    fun union(other: Query): Query = Query(read<QueryDocument>(library.queryUnion(options, other.options)))

    override fun equals(other: Any?) = other is Query && document == other.document

    override fun hashCode() = document.hashCode()

    /** What it selects, in words. */
    override fun toString() = document.description
}

@Serializable
internal data class QueryDocument(
    val namespace: String?,
    val labels: String,
    val fields: String,
    val description: String,
)
