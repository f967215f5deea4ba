package deckwatch.testing

import deckwatch.Cluster
import deckwatch.FakeOptions
import deckwatch.ModelSerializer
import deckwatch.internal.DefaultSerializer
import org.junit.jupiter.api.extension.AfterEachCallback
import org.junit.jupiter.api.extension.ExtensionContext
import org.junit.jupiter.api.extension.ParameterContext
import org.junit.jupiter.api.extension.ParameterResolver

/**
 * Gives each JUnit 5 test a fake of its own, and closes it afterwards.
 *
 * A test and its `@BeforeEach` and `@AfterEach` methods may take that [FakeCluster], and a [Cluster] connected to it.
 */
class FakeClusterExtension @JvmOverloads constructor(
    private val options: FakeOptions,
    private val serializer: ModelSerializer = DefaultSerializer,
) : ParameterResolver,
    AfterEachCallback {
    @JvmOverloads
    constructor(serializer: ModelSerializer = DefaultSerializer) : this(FakeOptions(), serializer)

    override fun supportsParameter(parameter: ParameterContext, context: ExtensionContext): Boolean =
        context.testMethod.isPresent && parameter.parameter.type in setOf(FakeCluster::class.java, Cluster::class.java)

    override fun resolveParameter(parameter: ParameterContext, context: ExtensionContext): Any {
        val fake = kept(context, FakeCluster::class.java) { FakeCluster(options, serializer) }
        if (parameter.parameter.type == FakeCluster::class.java) return fake
        return kept(context, Cluster::class.java) { fake.connect() }
    }

    override fun afterEach(context: ExtensionContext) {
        store(context).remove(Cluster::class.java)
        store(context).remove(FakeCluster::class.java, FakeCluster::class.java)?.close()
    }

    private fun <T : Any> kept(context: ExtensionContext, type: Class<T>, make: () -> T): T =
        store(context).get(type, type) ?: make().also { store(context).put(type, it) }

    private fun store(context: ExtensionContext) = context.getStore(ExtensionContext.Namespace.create(javaClass))
}
