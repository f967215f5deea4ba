package deckwatch.hosting

import deckwatch.ConnectOptions
import deckwatch.ModelSerializer
import deckwatch.Service

/** What a [Host] needs of a dependency injection framework. It is for the frameworks' modules. */
interface Container {
    /** The value of a property, or null if it is not set. It throws if the value is no [type]. */
    fun <T : Any> property(key: String, type: Class<T>): T?

    /** The name of each property and environment variable that is set, as its source spells it. */
    fun propertyNames(): Collection<String>

    /** The ports of the application's web servers, if it has any. */
    fun webPorts(): Collection<Int>

    /** Gives [Host.addReconciler] each bean that is a [Reconciler] or has [Reconciles]. */
    fun addReconcilers(host: Host)

    /** The beans that are a [Service]. */
    fun services(): Collection<Service>

    fun publish(event: LeadershipChanged)

    /** Connects as the properties under `deckwatch.connect` say. */
    fun connect(serializer: ModelSerializer?) =
        deckwatch.connect(Settings(this).bind("connect", ConnectOptions(serializer = serializer)))
}
