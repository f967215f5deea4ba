package deckwatch

import deckwatch.internal.Body
import deckwatch.internal.SerialModel
import deckwatch.internal.javaTimes
import deckwatch.internal.objectOf
import kotlinx.serialization.KSerializer
import kotlinx.serialization.json.Json
import kotlinx.serialization.serializer

/** Reads an object's JSON as a model of yours. It throws if the object does not fit. */
fun interface Decoder<T : Any> {
    @Throws(Exception::class)
    fun decode(json: String): T
}

/** Writes a model of yours as JSON. */
fun interface Encoder<T : Any> {
    @Throws(Exception::class)
    fun encode(value: T): String
}

/** Reads and writes one type. It need know only the fields that you use. */
interface Model<T : Any> :
    Decoder<T>,
    Encoder<T> {
    /** [value] as a body that any write or webhook takes, and that is still known to be a model. */
    fun wrap(value: T): KubeObject = objectOf(Body.Typed(this, value))

    companion object {
        /** Skips unknown fields, and writes defaults but no nulls. */
        @JvmField
        val JSON: Json = Json {
            ignoreUnknownKeys = true
            explicitNulls = false
            encodeDefaults = true
            serializersModule = javaTimes
        }

        /** For any JSON library, such as Jackson. */
        @JvmStatic
        fun <T : Any> of(decoder: Decoder<T>, encoder: Encoder<T>): Model<T> = object : Model<T> {
            override fun decode(json: String) = decoder.decode(json)

            override fun encode(value: T) = encoder.encode(value)
        }

        /** For kotlinx.serialization. Bytes, times and durations take the forms that Kubernetes gives them. */
        @JvmSynthetic
        fun <T : Any> of(serializer: KSerializer<T>, json: Json = JSON): Model<T> = SerialModel(serializer, json)

        /** For a `@Serializable` class. */
        inline fun <reified T : Any> of(json: Json = JSON): Model<T> = of(json.serializersModule.serializer<T>(), json)
    }
}
