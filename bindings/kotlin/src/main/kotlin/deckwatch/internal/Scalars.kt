@file:OptIn(ExperimentalTime::class)

package deckwatch.internal

import deckwatch.invalid
import kotlinx.serialization.KSerializer
import kotlinx.serialization.descriptors.PrimitiveKind
import kotlinx.serialization.descriptors.PrimitiveSerialDescriptor
import kotlinx.serialization.encoding.Decoder
import kotlinx.serialization.encoding.Encoder
import kotlinx.serialization.modules.SerializersModule
import kotlinx.serialization.modules.SerializersModuleBuilder
import java.time.Duration
import java.time.Instant
import java.time.LocalDate
import java.time.OffsetDateTime
import java.time.ZonedDateTime
import java.util.Base64
import java.util.Date
import kotlin.time.ExperimentalTime
import kotlin.time.toJavaDuration

/** Bytes, a time or a duration, as Kubernetes spells it. Anything else gives null. */
internal fun scalarText(value: Any): String? = when (value) {
    is ByteArray -> Base64.getEncoder().encodeToString(value)
    is Instant, is kotlin.time.Instant, is LocalDate -> value.toString()
    is OffsetDateTime -> value.toInstant().toString()
    is ZonedDateTime -> value.toInstant().toString()
    is Date -> Instant.ofEpochMilli(value.time).toString()
    is Duration -> library.formatDuration(nanosOf(value))
    is kotlin.time.Duration -> scalarText(value.toJavaDuration())
    else -> null
}

internal fun durationOf(text: String): Duration = Duration.ofNanos(library.parseDuration(text))

private fun nanosOf(duration: Duration): Long = try {
    duration.toNanos()
} catch (_: ArithmeticException) {
    throw invalid("a duration is longer than the 292 years that Kubernetes can hold")
}

/** Serves the `@Contextual` fields of a model, since the JDK's types have no serializers of their own. */
internal val javaTimes = SerializersModule {
    scalar { OffsetDateTime.parse(it).toInstant() }
    scalar { OffsetDateTime.parse(it) }
    scalar { ZonedDateTime.parse(it) }
    scalar { LocalDate.parse(it) }
    scalar { Date.from(OffsetDateTime.parse(it).toInstant()) }
    scalar(::durationOf)
}

private inline fun <reified T : Any> SerializersModuleBuilder.scalar(noinline parse: (String) -> T) =
    contextual(T::class, ScalarSerializer(T::class.java.name, parse))

private class ScalarSerializer<T : Any>(name: String, private val parse: (String) -> T) : KSerializer<T> {
    override val descriptor = PrimitiveSerialDescriptor(name, PrimitiveKind.STRING)

    override fun serialize(encoder: Encoder, value: T) = encoder.encodeString(checkNotNull(scalarText(value)))

    override fun deserialize(decoder: Decoder): T = parse(decoder.decodeString())
}
