package deckwatch

import deckwatch.internal.Callback
import deckwatch.internal.NativeService
import java.util.concurrent.CopyOnWriteArrayList

/** What [Cluster.run] runs: a [Controller], [Webhooks], or [Monitoring]. */
abstract class Service internal constructor() {
    internal val callbacks = CopyOnWriteArrayList<Callback>()

    internal abstract fun service(): NativeService
}
