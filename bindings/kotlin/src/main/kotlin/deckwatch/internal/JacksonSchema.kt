package deckwatch.internal

import com.fasterxml.jackson.annotation.JsonAnyGetter
import com.fasterxml.jackson.annotation.JsonProperty
import com.fasterxml.jackson.annotation.JsonPropertyDescription
import com.fasterxml.jackson.databind.JavaType
import com.fasterxml.jackson.databind.JsonNode
import com.fasterxml.jackson.databind.ObjectMapper
import com.fasterxml.jackson.databind.node.ArrayNode
import com.fasterxml.jackson.databind.node.ObjectNode
import com.fasterxml.jackson.databind.ser.BeanPropertyWriter
import com.fasterxml.jackson.databind.ser.std.BeanSerializerBase
import deckwatch.Schema
import java.math.BigDecimal
import java.math.BigInteger
import java.util.UUID

/**
 * The JSON Schema of a class, from the very serializers that write it.
 *
 * A generator that reads the class would miss the mapper's naming strategy and mix-ins, and the server would then
 * refuse or drop the fields that they rename.
 */
internal class JacksonSchema(private val mapper: ObjectMapper) {
    private val provider = mapper.serializerProviderInstance
    private val enclosing = EnclosingTypes()

    fun document(type: Class<*>) = of(mapper.constructType(type), "").toJson()

    private fun of(type: JavaType, path: String): SchemaNode {
        val raw: Class<*> = type.rawClass.kotlin.javaObjectType
        return SchemaNode.named(raw.name) ?: when {
            raw == ByteArray::class.java -> SchemaNode("string", "byte")
            raw in TEXTS -> SchemaNode("string")
            raw == Boolean::class.javaObjectType -> SchemaNode("boolean")
            raw in SMALL_INTEGERS -> SchemaNode("integer", "int32")
            raw == Long::class.javaObjectType -> SchemaNode("integer", "int64")
            raw == BigInteger::class.java -> SchemaNode("integer")
            raw in FRACTIONS -> SchemaNode("number")
            raw == ObjectNode::class.java -> SchemaNode.anyObject()
            raw == ArrayNode::class.java -> SchemaNode.list(SchemaNode())
            raw == Any::class.java || JsonNode::class.java.isAssignableFrom(raw) -> SchemaNode()
            raw.isEnum -> SchemaNode.choice(raw.enumConstants.map { parse(mapper.writeValueAsString(it)) })
            type.isReferenceType -> of(type.referencedType, path)
            type.isMapLikeType -> SchemaNode.map(of(type.contentType, "$path.*"))
            type.isContainerType -> SchemaNode.list(of(type.contentType, "$path[]"))
            else -> enclosing.inside(type, path) { bean(type, path) }
        }
    }

    private fun bean(type: JavaType, path: String): SchemaNode {
        val described = mapper.serializationConfig.introspect(type)
        val value = described.findJsonValueAccessor()
        val writer = provider.findValueSerializer(type)
        val node = when {
            value != null -> of(value.type, path)
            // Its own code writes it, in a form that cannot be known.
            writer !is BeanSerializerBase -> SchemaNode()
            type.isAbstract || provider.findTypeSerializer(type) != null -> SchemaNode.anyObject()
            else -> fields(writer, path).apply {
                // Each of fabric8's models has such a getter, which says nothing of the Kubernetes type.
                val isOpen = described.findAnyGetter() != null && !type.rawClass.name.startsWith("io.fabric8.")
                if (isOpen || !hasFields) keepUnknownFields()
            }
        }
        mapper.serializationConfig.annotationIntrospector.findClassDescription(described.classInfo)
            ?.let { node["description"] = it }
        node.applyFabric8(type.rawClass.classLoader, path) { described.classInfo.getAnnotation(it) }
        described.classInfo.getAnnotation(Schema::class.java)?.let { node.apply(it, path) }
        return node
    }

    private fun fields(bean: BeanSerializerBase, path: String): SchemaNode {
        val node = SchemaNode("object")
        for (property in bean.properties().asSequence().filterIsInstance<BeanPropertyWriter>()) {
            if (property.getAnnotation(JsonAnyGetter::class.java) != null) continue
            if (path.isEmpty() && property.name in ROOT_FIELDS) continue
            if (property.isUnwrapping) throw unexpressed("$path.${property.name}", "it is @JsonUnwrapped")
            node.add(property.name, field(property, "$path.${property.name}"))
        }
        return node
    }

    private fun field(property: BeanPropertyWriter, path: String): SchemaNode {
        val introspector = mapper.serializationConfig.annotationIntrospector
        val isCustom = introspector.findSerializer(property.member) != null
        val node = if (isCustom) SchemaNode() else of(property.type, path)
        node.isRequired = property.isRequired
        property.getAnnotation(JsonPropertyDescription::class.java)?.let { node["description"] = it.value }
        property.getAnnotation(JsonProperty::class.java)?.let { node.setDefault(it.defaultValue, path) }
        node.applyFabric8(property.member.declaringClass.classLoader, path) { property.getAnnotation(it) }
        (property.getAnnotation(Schema::class.java) ?: onKotlinProperty(property))?.let { node.apply(it, path) }
        return node
    }

    /** Kotlin keeps a property's annotations on a method of their own, where Jackson does not look. */
    private fun onKotlinProperty(property: BeanPropertyWriter): Schema? = property.member.declaringClass.declaredMethods
        .find { it.name == "${property.member.name}\$annotations" }?.getAnnotation(Schema::class.java)
}

private val TEXTS = setOf(String::class, Char::class, UUID::class, java.net.URI::class).map { it.javaObjectType }
private val SMALL_INTEGERS = setOf(Int::class, Short::class, Byte::class).map { it.javaObjectType }
private val FRACTIONS = setOf(Double::class, Float::class, BigDecimal::class).map { it.javaObjectType }
