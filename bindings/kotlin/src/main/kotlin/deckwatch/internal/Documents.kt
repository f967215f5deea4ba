@file:OptIn(ExperimentalSerializationApi::class)

package deckwatch.internal

import kotlinx.serialization.ExperimentalSerializationApi
import kotlinx.serialization.KSerializer
import kotlinx.serialization.descriptors.PrimitiveKind
import kotlinx.serialization.descriptors.PrimitiveSerialDescriptor
import kotlinx.serialization.encodeToString
import kotlinx.serialization.encoding.Decoder
import kotlinx.serialization.encoding.Encoder
import kotlinx.serialization.json.Json
import kotlinx.serialization.json.JsonNamingStrategy
import java.time.Duration

/** How the core spells options. */
internal val optionsJson = Json { namingStrategy = JsonNamingStrategy.SnakeCase }

/** How it spells what it reports. */
internal val documentsJson = Json {
    ignoreUnknownKeys = true
    decodeEnumsCaseInsensitive = true
}

internal inline fun <reified T> encode(options: T): String = optionsJson.encodeToString(options)

internal inline fun <reified T> read(document: String): T = documentsJson.decodeFromString(document)

internal fun Duration.inSeconds(): Double = seconds + nano / 1e9

internal object Seconds : KSerializer<Duration> {
    override val descriptor = PrimitiveSerialDescriptor("deckwatch.Seconds", PrimitiveKind.DOUBLE)

    // A whole number stays one, for the options that take no fraction.
    override fun serialize(encoder: Encoder, value: Duration) =
        if (value.nano == 0) encoder.encodeLong(value.seconds) else encoder.encodeDouble(value.inSeconds())

    override fun deserialize(decoder: Decoder): Duration = Duration.ofNanos((decoder.decodeDouble() * 1e9).toLong())
}
