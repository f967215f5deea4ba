package deckwatch.internal

import deckwatch.Context
import deckwatch.DeckwatchException
import deckwatch.Permanent
import deckwatch.Requeue
import deckwatch.Retry
import kotlinx.coroutines.CancellationException
import kotlinx.coroutines.currentCoroutineContext
import kotlinx.coroutines.isActive
import java.time.Duration
import java.util.concurrent.CompletionException
import java.util.concurrent.ExecutionException

/** Calls a controller's handler, and tells the core how it ended. */
internal fun <T : Any> ModelDecoder<T>.handling(handler: suspend (T, Context) -> Any?) = Callback { message ->
    val row = message.objects.single()
    val context = checkNotNull(message.context)
    val obj = fit(row) ?: return@Callback answerMisfit(message.id)
    // The process may have been frozen since the core asked.
    if (context.isCancelled()) throw CancellationException("the call was cancelled before it began")
    val ctx = Context(context, row, obj, this@handling)
    try {
        tell(message.id, if (canTrace) Tracing.around(context) { handler(obj, ctx) } else handler(obj, ctx))
    } catch (thrown: Throwable) {
        val cause = unwrapped(thrown)
        if (cause is Retry || cause is Permanent) return@Callback tell(message.id, cause)
        if (thrown !is CancellationException || currentCoroutineContext().isActive) {
            context.failure(kindOf(cause))?.let { withFields(logger, ctx.fields).error(it, thrown) }
        }
        throw thrown
    }
}

/** OpenTelemetry's API is an optional dependency. */
private val canTrace = try {
    Class.forName("io.opentelemetry.api.GlobalOpenTelemetry").getMethod("getOrNoop")
    true
} catch (_: ClassNotFoundException) {
    false
} catch (_: NoSuchMethodException) {
    logger.warn("reconciles are not traced: that needs opentelemetry-api 1.58 or later")
    false
}

internal fun NativeContext.endedSpan(outcome: Result<Any?>): String {
    val thrown = outcome.exceptionOrNull()?.let { unwrapped(it) ?: it }
    val told = (thrown ?: outcome.getOrNull()).takeIf { it is Retry || it is Permanent } as Throwable?
    val kind = if (thrown is CancellationException) "cancelled" else kindOf(thrown)
    val type = (told ?: thrown)?.javaClass?.name?.substringAfterLast('.')
    return endedSpan(type, kind, told?.message?.wellFormed())
}

private fun kindOf(thrown: Throwable?) =
    if (thrown is InterruptedException) "cancelled" else (thrown as? DeckwatchException)?.kind?.name?.lowercase()

/** A slip from `throw` to `return` must not pass for success. */
private fun NativeCalls.tell(id: Long, result: Any?) = when (result) {
    is Retry -> answerRetry(id, result.message.wellFormed(), result.after?.inSeconds())
    is Permanent -> answerPermanent(id, result.reason.wellFormed(), result.message.wellFormed())
    is Requeue -> answerHandled(id, result.after.inSeconds(), null)
    // A lambda returns whatever its last line gave, so only these were meant as a result.
    is Map<*, *> -> answerHandled(id, null, "a map")
    is Duration, is kotlin.time.Duration -> answerHandled(id, null, "a duration")
    else -> answerHandled(id, null, null)
}

/** A Java handler meets errors inside those of a future. */
private tailrec fun unwrapped(thrown: Throwable?): Throwable? =
    if (thrown is ExecutionException || thrown is CompletionException) unwrapped(thrown.cause) else thrown
