package deckwatch.internal

/** What made a cluster: `connect`, a test's fake, or one of the commands. */
internal enum class Origin { CONNECT, FAKE, RUN, MANIFESTS }
