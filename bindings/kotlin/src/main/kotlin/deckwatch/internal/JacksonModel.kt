package deckwatch.internal

import com.fasterxml.jackson.annotation.JsonCreator
import com.fasterxml.jackson.annotation.JsonInclude
import com.fasterxml.jackson.annotation.JsonInclude.Include
import com.fasterxml.jackson.core.JacksonException
import com.fasterxml.jackson.core.JsonGenerator
import com.fasterxml.jackson.core.JsonParser
import com.fasterxml.jackson.databind.DeserializationContext
import com.fasterxml.jackson.databind.DeserializationFeature
import com.fasterxml.jackson.databind.JsonDeserializer
import com.fasterxml.jackson.databind.JsonMappingException
import com.fasterxml.jackson.databind.JsonSerializer
import com.fasterxml.jackson.databind.ObjectMapper
import com.fasterxml.jackson.databind.SerializationFeature
import com.fasterxml.jackson.databind.SerializerProvider
import com.fasterxml.jackson.databind.annotation.JsonDeserialize
import com.fasterxml.jackson.databind.introspect.Annotated
import com.fasterxml.jackson.databind.introspect.NopAnnotationIntrospector
import com.fasterxml.jackson.databind.module.SimpleModule
import deckwatch.Model
import deckwatch.invalid
import java.lang.reflect.Executable
import java.lang.reflect.Type

/** Copies of a user's mapper, which is left as it is. */
internal class JacksonMappers(given: ObjectMapper) {
    val usual: ObjectMapper = given.copy()
        .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES, DeserializationFeature.ACCEPT_FLOAT_AS_INT)
        .disable(SerializationFeature.FAIL_ON_EMPTY_BEANS)
        .setDefaultPropertyInclusion(JsonInclude.Value.construct(Include.NON_NULL, Include.ALWAYS))
        .registerModule(KubernetesScalars())

    /** It overrules `@JsonInclude`, with which a null in a status would clear nothing. */
    val declared: ObjectMapper = usual.copy().registerModule(EveryField())
}

internal class JacksonModel<T : Any>(private val mappers: JacksonMappers, type: Type) : Model<T> {
    private val resolved = mappers.usual.constructType(type)
    private val reader = mappers.usual.readerFor(resolved)

    init {
        if (needsKotlinModule()) {
            throw invalid("a ${type.typeName} is not @Serializable, and Jackson needs jackson-module-kotlin to read it")
        }
    }

    override fun decode(json: String): T = checkNotNull(reader.readValue<T>(json))

    override fun encode(value: T): String = write(mappers.usual, value)

    fun encodeDeclared(value: T): String = write(mappers.declared, value)

    private fun write(mapper: ObjectMapper, value: T): String = try {
        mapper.writeValueAsString(value)
    } catch (thrown: JacksonException) {
        val place = fieldOf(thrown)?.let { " at $it" }.orEmpty()
        throw invalid("Jackson cannot write a ${value.javaClass.name}$place").apply { original = thrown }
    }

    /** Otherwise a write would succeed, and then fail on its answer. */
    private fun needsKotlinModule(): Boolean {
        val raw = resolved.rawClass
        val isPlainKotlin = raw.isAnnotationPresent(Metadata::class.java) && resolved.isConcrete && !raw.isEnum &&
            !raw.isRecord && !raw.isAnnotationPresent(JsonDeserialize::class.java)
        if (!isPlainKotlin || mappers.usual.registeredModuleIds.any { "kotlin" in "$it".lowercase() }) return false
        val isMarked = { it: Executable -> it.isAnnotationPresent(JsonCreator::class.java) }
        val hasCreator = raw.declaredMethods.any(isMarked) ||
            raw.declaredConstructors.any { it.parameterCount == 0 || isMarked(it) } ||
            raw.declaredConstructors.any { made -> made.parameterAnnotations.any { it.isNotEmpty() } }
        return !hasCreator
    }

    companion object {
        /** Where Jackson failed. The path holds keys and positions, and no value. */
        fun fieldOf(thrown: Exception): String? = (thrown as? JsonMappingException)?.path
            ?.joinToString("") { step -> step.fieldName?.let { ".$it" } ?: "[${step.index}]" }
            ?.removePrefix(".")?.ifEmpty { null }
    }
}

private class KubernetesScalars : SimpleModule("deckwatch.scalars") {
    init {
        SCALARS.forEach { add(it) }
    }

    private fun <T : Any> add(scalar: Scalar<T>) {
        val writer = object : JsonSerializer<T>() {
            override fun serialize(value: T, to: JsonGenerator, provider: SerializerProvider) =
                to.writeString(scalarText(value))
        }
        val reader = object : JsonDeserializer<T>() {
            override fun deserialize(from: JsonParser, context: DeserializationContext) = scalar.parse(from.text)
        }
        addSerializer(scalar.type.java, writer)
        addDeserializer(scalar.type.java, reader)
    }
}

private class EveryField : SimpleModule("deckwatch.every-field") {
    override fun setupModule(context: SetupContext) = context.insertAnnotationIntrospector(
        object : NopAnnotationIntrospector() {
            override fun findPropertyInclusion(annotated: Annotated): JsonInclude.Value =
                JsonInclude.Value.construct(Include.ALWAYS, Include.ALWAYS)
        },
    )
}
