package deckwatch

import com.fasterxml.jackson.databind.ObjectMapper
import deckwatch.internal.JacksonMappers
import deckwatch.internal.JacksonModel
import deckwatch.internal.JacksonSchema
import java.lang.reflect.Type
import java.util.concurrent.ConcurrentHashMap

/**
 * For records, beans and fabric8's models. It needs jackson-databind 2, which is an optional dependency.
 *
 * It works on a copy of the mapper that skips unknown fields, leaves out nulls, and spells times and durations as
 * Kubernetes does. The default mapper has every module that is on the class path.
 */
class JacksonSerializer @JvmOverloads constructor(mapper: ObjectMapper = ObjectMapper().findAndRegisterModules()) :
    ModelSerializer {
    private val mappers = JacksonMappers(mapper)
    private val models = ConcurrentHashMap<Type, Model<*>>()

    override fun modelOf(type: Type): Model<*> = models.computeIfAbsent(type) { JacksonModel<Any>(mappers, it) }

    override fun schemaOf(type: Class<*>): String = JacksonSchema(mappers.usual).document(type).toString()
}
