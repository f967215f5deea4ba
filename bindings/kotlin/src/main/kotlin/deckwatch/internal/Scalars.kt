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
import kotlin.reflect.KClass
import kotlin.time.toJavaDuration

/** Bytes, a time or a duration, as Kubernetes spells it. Anything else gives null. */
internal fun scalarText(value: Any): String? = when (value) {
    is ByteArray -> Base64.getEncoder().encodeToString(value)
    is Instant, is LocalDate -> value.toString()
    is OffsetDateTime -> value.toInstant().toString()
    is ZonedDateTime -> value.toInstant().toString()
    is Date -> Instant.ofEpochMilli(value.time).toString()
    is Duration -> library.formatDuration(nanosOf(value))
    is kotlin.time.Duration -> scalarText(value.toJavaDuration())
    // By name, since Kotlin 1.9 lacks it.
    else -> value.takeIf { it.javaClass.name == "kotlin.time.Instant" }?.toString()
}

internal fun durationOf(text: String): Duration = Duration.ofNanos(library.parseDuration(text))

private fun nanosOf(duration: Duration): Long = try {
    duration.toNanos()
} catch (_: ArithmeticException) {
    throw invalid("a duration is longer than the 292 years that Kubernetes can hold")
}

/** A type of the JDK's that Kubernetes spells as text, and how to read it. */
internal class Scalar<T : Any>(val type: KClass<T>, val parse: (String) -> T)

internal val SCALARS: List<Scalar<*>> = listOf(
    Scalar(Instant::class) { OffsetDateTime.parse(it).toInstant() },
    Scalar(OffsetDateTime::class) { OffsetDateTime.parse(it) },
    Scalar(ZonedDateTime::class) { ZonedDateTime.parse(it) },
    Scalar(LocalDate::class) { LocalDate.parse(it) },
    Scalar(Date::class) { Date.from(OffsetDateTime.parse(it).toInstant()) },
    Scalar(Duration::class, ::durationOf),
)

/** Serves the `@Contextual` fields of a model, since the JDK's types have no serializers of their own. */
internal val javaTimes = SerializersModule { SCALARS.forEach { add(it) } }

private fun <T : Any> SerializersModuleBuilder.add(scalar: Scalar<T>) =
    contextual(scalar.type, ScalarSerializer(scalar.type.java.name, scalar.parse))

private class ScalarSerializer<T : Any>(name: String, private val parse: (String) -> T) : KSerializer<T> {
    override val descriptor = PrimitiveSerialDescriptor(name, PrimitiveKind.STRING)

    override fun serialize(encoder: Encoder, value: T) = encoder.encodeString(checkNotNull(scalarText(value)))

    override fun deserialize(decoder: Decoder): T = parse(decoder.decodeString())
}
