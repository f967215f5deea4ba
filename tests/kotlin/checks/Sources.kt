// Polls, groups and queues.

package checks

import deckwatch.EventType
import deckwatch.HealthState
import deckwatch.poll
import deckwatch.source
import kotlinx.coroutines.awaitCancellation
import kotlinx.coroutines.cancelAndJoin
import kotlinx.coroutines.launch
import java.time.Duration
import java.util.concurrent.atomic.AtomicReference

fun sources() {
    test("a poll gives the differences, and keeps its rows while the fetch fails") {
        val rows = AtomicReference<List<Any>?>(listOf(mapOf("id" to "a")))
        poll("id", Duration.ofMillis(10)) { rows.get() ?: error("the database is down") }.use { watch ->
            val events = watch.subscribe()
            expect("a", events.next().key)
            rows.set(null)
            eventually { watch.health.state == HealthState.RETRYING }
            check("the database is down" in watch.health.error?.message.orEmpty())
            expect(1, watch.size)
            rows.set(emptyList())
            expect(EventType.DELETED, events.next().type)
        }
    }

    test("groups follow each change") {
        val feed = source("id")
        feed.reset(listOf(mapOf("id" to "a", "team" to "x"), mapOf("id" to "b", "team" to "x"), mapOf("id" to "c")))
        val teams = feed.watch().groupBy { it.text("team") }
        expect(listOf("a", "b"), teams["x"].map { it.key })
        feed.put(mapOf("id" to "a", "team" to "y"))
        feed.remove("b")
        expect(mapOf("y" to listOf("a")), teams.toMap().mapValues { group -> group.value.map { it.key } })
    }

    test("changes of groups start whole, and end with the groups") {
        val feed = source("id").apply { put(mapOf("id" to "a", "team" to "x")) }
        val teams = feed.watch().groupBy { it.text("team") }
        val heard = ArrayList<String>()
        teams.changes().collect { (team, rows) ->
            heard += team + ":" + rows.joinToString { it.key }
            if (team == "y") teams.close() else feed.put(mapOf("id" to "a", "team" to "y"))
        }
        expect(listOf("x:a", "x:", "y:a"), heard)
        val first = java.util.concurrent.CompletableFuture<String>()
        feed.watch().groupBy { it.text("team") }.onChange { team, _ -> first.complete(team) }.use {
            eventually { first.isDone }
        }
        expect("y", first.get())
    }

    test("a turn that throws is logged and retried, and one that returns is done") {
        val queue = cluster.queue("jobs").apply { add("a") }
        val attempts = ArrayList<Int>()
        launch {
            queue.collect { work ->
                work.use {
                    attempts.add(it.attempt)
                    check(it.attempt > 1) { "not yet" }
                }
            }
        }
        fake.advance(Duration.ofMinutes(5))
        expect(listOf(1, 2), attempts)
        check("not yet" in logs)
    }

    test("a cancelled worker gives its key back") {
        val queue = cluster.queue("jobs").apply { add("a") }
        val worker = launch { queue.collect { it.use { awaitCancellation() } } }
        eventually { queue.size == 0 }
        worker.cancelAndJoin()
        expect("a", queue.next(Duration.ofSeconds(10)).key)
    }
}
