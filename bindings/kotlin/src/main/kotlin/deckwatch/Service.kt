package deckwatch

import deckwatch.internal.Callback
import deckwatch.internal.DefaultSerializer
import deckwatch.internal.NativeService
import java.util.concurrent.CopyOnWriteArrayList

/** What [Cluster.run] runs: a [Controller], [Webhooks], or [Monitoring]. */
abstract class Service internal constructor() {
    internal val callbacks = CopyOnWriteArrayList<Callback>()

    /** That of the cluster which runs it. */
    @Volatile
    internal var serializer: ModelSerializer = DefaultSerializer

    internal abstract fun service(): NativeService
}
