package deckwatch

import deckwatch.internal.Callback
import java.util.concurrent.CopyOnWriteArrayList

/** What [Cluster.run] runs: a [Controller], or [Webhooks]. */
abstract class Service internal constructor() {
    internal val callbacks = CopyOnWriteArrayList<Callback>()
}
