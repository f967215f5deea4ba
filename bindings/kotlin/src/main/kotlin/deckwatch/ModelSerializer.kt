package deckwatch

import deckwatch.internal.SerialModel
import deckwatch.internal.SerialSchema
import kotlinx.serialization.KSerializer
import kotlinx.serialization.json.Json
import kotlinx.serialization.serializerOrNull
import java.lang.reflect.Type
import java.util.concurrent.ConcurrentHashMap
import kotlin.reflect.KType

/**
 * Reads and writes all the models of a cluster. It is the option `serializer` of [connect].
 *
 * By default a `@Serializable` class goes to [KotlinxSerializer], and any other to [JacksonSerializer].
 */
interface ModelSerializer {
    /** The model of a type. It is asked at each write, so keep what is costly. It throws if there is none. */
    fun modelOf(type: Type): Model<*>

    /** The JSON Schema of a type, for [crd]. */
    fun schemaOf(type: Class<*>): String = throw invalid("${javaClass.name} gives no schema, so it can make no CRD")
}

/** For `@Serializable` classes. Derive [json] from [Model.JSON], which skips unknown fields. */
class KotlinxSerializer @JvmOverloads constructor(private val json: Json = Model.JSON) : ModelSerializer {
    private val models = ConcurrentHashMap<Type, SerialModel<Any>>()

    override fun modelOf(type: Type): Model<*> = require(type)

    override fun schemaOf(type: Class<*>): String = SerialSchema(require(type).spelling).document().toString()

    internal fun find(type: Type): SerialModel<Any>? = models[type]
        ?: json.serializersModule.serializerOrNull(type)?.let { SerialModel(it, json) }?.also { models[type] = it }

    /** Unlike a Java type, this knows which type arguments are nullable. */
    @Suppress("UNCHECKED_CAST")
    internal fun find(type: KType): SerialModel<Any>? =
        json.serializersModule.serializerOrNull(type)?.let { SerialModel(it as KSerializer<Any>, json) }

    private fun require(type: Type) = find(type) ?: throw invalid("a ${type.typeName} is not @Serializable")
}
