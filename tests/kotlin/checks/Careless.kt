// A program that returns from main with everything open and busy.

package checks

import deckwatch.RunOptions
import deckwatch.source
import deckwatch.testing.FakeCluster
import java.util.concurrent.CountDownLatch
import kotlin.concurrent.thread

fun main() {
    val (heard, reconciled) = List(2) { CountDownLatch(20) }
    val feed = source("id")
    feed.watch().onEvent { heard.countDown() }
    val cluster = FakeCluster().connect()
    val controller = cluster.controller(feed.watch()).reconcile { _, _ -> reconciled.countDown() }
    cluster.runAsync(RunOptions("lock"), controller)
    thread(isDaemon = true) { repeat(1_000_000) { feed.put(mapOf("id" to it % 50, "step" to it)) } }
    System.gc()
    heard.await()
    reconciled.await()
    println("leaving")
}
