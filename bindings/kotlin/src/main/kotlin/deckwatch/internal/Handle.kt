package deckwatch.internal

import deckwatch.ErrorKind
import deckwatch.Failure

/** The first handle, whose methods give all others. */
internal val library = NativeLibrary(null)

/** Something of the core's, which lives until this is collected. `Handles.kt` declares its calls. */
internal abstract class Handle(handle: Any?) {
    val raw = handle as NativeHandle?

    protected fun call(method: String, vararg arguments: Any?): Any? = try {
        lift(dispatch(listOf(this, method, *arguments).map(::lower)))
    } catch (error: NativeException) {
        throw read<Failure>(error.message.orEmpty()).exception()
    } catch (_: CharacterCodingException) {
        throw Failure(ErrorKind.INVALID, "a text holds half of a surrogate pair").exception()
    }
}

internal interface Record {
    val fields: List<Any?>
}

private fun lower(value: Any?): NativeValue = when (value) {
    is Handle -> value.raw?.let(NativeValue::Held) ?: NativeValue.Absent
    is String -> NativeValue.Text(value)
    is Boolean -> NativeValue.Flag(value)
    is Double -> NativeValue.Fraction(value)
    is Number -> NativeValue.Whole(value.toLong())
    is ByteArray -> NativeValue.Bytes(value)
    is NativeRow -> NativeValue.Row(value)
    is List<*> -> NativeValue.Items(value.map(::lower))
    is Record -> lower(value.fields)
    else -> NativeValue.Absent
}

private fun lift(value: NativeValue): Any? = when (value) {
    is NativeValue.Absent -> null
    is NativeValue.Flag -> value.v1
    is NativeValue.Whole -> value.v1
    is NativeValue.Fraction -> value.v1
    is NativeValue.Text -> value.v1
    is NativeValue.Bytes -> value.v1
    is NativeValue.Items -> value.v1.map(::lift)
    is NativeValue.Held -> value.v1
    is NativeValue.Row -> value.v1
    is NativeValue.Event -> value.v1
}
