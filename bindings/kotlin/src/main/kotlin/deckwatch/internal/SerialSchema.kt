@file:OptIn(ExperimentalSerializationApi::class)

package deckwatch.internal

import deckwatch.Schema
import kotlinx.serialization.ExperimentalSerializationApi
import kotlinx.serialization.descriptors.PolymorphicKind
import kotlinx.serialization.descriptors.PrimitiveKind
import kotlinx.serialization.descriptors.SerialDescriptor
import kotlinx.serialization.descriptors.SerialKind
import kotlinx.serialization.descriptors.StructureKind
import kotlinx.serialization.descriptors.elementNames
import kotlinx.serialization.json.JsonPrimitive

/** The JSON Schema of a `@Serializable` class, from its descriptors. */
internal class SerialSchema(private val spelling: Spelling) {
    private val enclosing = EnclosingTypes()

    fun document() = of(spelling.root, "").toJson()

    private fun of(type: SerialDescriptor, path: String): SchemaNode {
        val node = SchemaNode.named(type.typeName) ?: when (type.kind) {
            PrimitiveKind.STRING, PrimitiveKind.CHAR -> SchemaNode("string")
            PrimitiveKind.BOOLEAN -> SchemaNode("boolean")
            PrimitiveKind.BYTE, PrimitiveKind.SHORT, PrimitiveKind.INT -> SchemaNode("integer", "int32")
            PrimitiveKind.LONG -> SchemaNode("integer", "int64")
            PrimitiveKind.FLOAT, PrimitiveKind.DOUBLE -> SchemaNode("number")
            SerialKind.ENUM -> SchemaNode.choice(type.elementNames.map { JsonPrimitive(it) })
            SerialKind.CONTEXTUAL ->
                of(spelling.parts(type).firstOrNull() ?: throw unexpressed(path, "it has no serializer"), path)
            StructureKind.LIST -> SchemaNode.list(of(type.getElementDescriptor(0), "$path[]"))
            StructureKind.MAP -> SchemaNode.map(of(type.getElementDescriptor(1), "$path.*"))
            // A structural schema cannot make the fields depend on a discriminator.
            is PolymorphicKind -> SchemaNode.anyObject()
            else -> enclosing.inside(type, path) { if (type.isInline) field(type, 0, path) else fields(type, path) }
        }
        type.annotations.filterIsInstance<Schema>().forEach { node.apply(it, path) }
        return node
    }

    private fun fields(type: SerialDescriptor, path: String): SchemaNode {
        val node = SchemaNode("object")
        for (index in 0..<type.elementsCount) {
            val key = spelling.key(type, index)
            if (path.isEmpty() && key in ROOT_FIELDS) continue
            val field = field(type, index, "$path.$key")
            if (!type.isElementOptional(index) && !type.getElementDescriptor(index).isNullable) field.isRequired = true
            node.add(key, field)
        }
        return node
    }

    private fun field(type: SerialDescriptor, index: Int, path: String): SchemaNode {
        val node = of(type.getElementDescriptor(index), path)
        type.getElementAnnotations(index).filterIsInstance<Schema>().forEach { node.apply(it, path) }
        return node
    }
}
