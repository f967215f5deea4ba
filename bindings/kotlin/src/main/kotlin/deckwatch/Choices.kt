package deckwatch

import kotlinx.serialization.SerialName

/** How watches share requests and memory. */
enum class Sharing {
    /** Join watches if that fetches nothing unwanted. */
    @SerialName("exact")
    EXACT,

    /** Give each handle a watch of its own. */
    @SerialName("off")
    OFF,

    /** Also join them if that fetches more. */
    @SerialName("superset")
    SUPERSET,
}

/** What a watch does when the server has no such kind. */
enum class IfMissing {
    /** Fail to sync. */
    @SerialName("error")
    ERROR,

    /** Count as synced and empty until the kind is installed. */
    @SerialName("wait")
    WAIT,
}

/** What happens when a subscriber falls further behind than its budget. */
enum class OnLag {
    /** Its events merge per key. */
    @SerialName("coalesce")
    COALESCE,

    /** Its next read fails. */
    @SerialName("error")
    ERROR,
}

/** How a patch is read. */
enum class PatchType {
    /** Objects merge, lists are replaced, and null removes. */
    @SerialName("merge")
    MERGE,

    /** A list of operations. */
    @SerialName("json")
    JSON,

    /** As merge, but lists of built-in kinds merge by key. */
    @SerialName("strategic")
    STRATEGIC,
}

/** What the server does with a field that it does not know, or that is given twice. */
enum class FieldValidation {
    /** It refuses the write. */
    @SerialName("strict")
    STRICT,

    /** It drops the field, with a warning that is logged. */
    @SerialName("warn")
    WARN,

    /** It drops the field. */
    @SerialName("ignore")
    IGNORE,
}

/** What a deletion does to the objects that the deleted one owns. */
enum class Propagation {
    /** They are deleted afterwards. */
    @SerialName("background")
    BACKGROUND,

    /** They are deleted first. */
    @SerialName("foreground")
    FOREGROUND,

    /** They stay. */
    @SerialName("orphan")
    ORPHAN,
}

/** Which modifications of a primary object cause a reconcile. */
enum class Trigger {
    /** All of them. */
    @SerialName("change")
    CHANGE,

    /** Those that change its generation or mark it for deletion. */
    @SerialName("generation")
    GENERATION,
}

/** Whose uid decides the shard of an object. */
enum class ShardBy {
    /** Its own. */
    @SerialName("uid")
    UID,

    /** That of its controlling owner, else of its first owner, else its own. */
    @SerialName("owner")
    OWNER,
}
