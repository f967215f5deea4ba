// What the jar shows to a Kotlin compiler.

package checks

import deckwatch.Cluster
import java.io.File
import java.util.jar.JarFile
import kotlin.metadata.Visibility
import kotlin.metadata.jvm.KotlinClassMetadata
import kotlin.metadata.visibility

private fun declarations(type: Class<*>): List<Pair<String, Visibility>> =
    when (val read = type.getAnnotation(Metadata::class.java)?.let(KotlinClassMetadata::readLenient)) {
        is KotlinClassMetadata.Class -> listOf(read.kmClass.name to read.kmClass.visibility)
        is KotlinClassMetadata.FileFacade -> with(read.kmPackage) {
            functions.map { it.name to it.visibility } + properties.map { it.name to it.visibility } +
                typeAliases.map { it.name to it.visibility }
        }
        else -> emptyList()
    }

private fun publicNames(folder: String): List<String> {
    val jar = File(Cluster::class.java.protectionDomain.codeSource.location.toURI())
    val entries = JarFile(jar).use { it.entries().toList() }
    return entries.mapNotNull { Regex("($folder/\\w+)\\.class").matchEntire(it.name)?.groupValues?.last() }
        .flatMap { declarations(Class.forName(it.replace('/', '.'), false, Cluster::class.java.classLoader)) }
        .also { check(it.isNotEmpty()) }
        .filter { it.second == Visibility.PUBLIC }
        .map { it.first }
}

fun surface() {
    test("nothing in the internal package is public") {
        check("connect" in publicNames("deckwatch"))
        expect(emptyList<String>(), publicNames("deckwatch/internal"))
    }
}
