//! A class for each handle, and the public requests with Java's two forms of each.

use anyhow::Result;
use heck::ToLowerCamelCase;

use crate::api::description::Api;
use crate::api::handles::Language::Kotlin;
use crate::api::handles::{Call, Handle, Record, Type, listed};
use crate::api::{Files, NOTICE, block_comment};

pub fn files(api: &Api) -> Result<Files> {
    let head = format!("// {NOTICE}\n@file:Suppress(\"ktlint\")\n\npackage deckwatch");
    let handles: String = api.handles.iter().map(class).collect();
    let records: String = api.records.iter().map(record).collect();
    Ok(vec![
        (
            "bindings/kotlin/src/main/kotlin/deckwatch/internal/Handles.kt",
            format!("{head}.internal\n{handles}{records}"),
        ),
        ("bindings/kotlin/src/main/kotlin/deckwatch/Requests.kt", head + &requests(api)),
    ])
}

fn class(Handle { name, calls }: &Handle) -> String {
    let method = |call: &Call| {
        let pass = |(name, _): &(String, _)| format!(", {}", name.to_lower_camel_case());
        let arguments: String = call.parameters.iter().map(pass).collect();
        format!(
            "    fun {}({}): {} = {}\n",
            call.method.to_lower_camel_case(),
            listed(&call.parameters, declare),
            call.returned().spell(Kotlin),
            cast(&call.returned(), &format!("call({:?}{arguments})", call.method)),
        )
    };
    let methods: String = calls.iter().map(method).collect();
    format!("\ninternal class Native{name}(handle: Any?) : Handle(handle) {{\n{methods}}}\n")
}

fn record(Record { name, fields }: &Record) -> String {
    let declared = listed(fields, |name, of| format!("val {}", declare(name, of)));
    let names = listed(fields, |name, _| name.to_lower_camel_case());
    let read = listed(fields, |_, of| cast(of, "fields.next()"));
    format!(
        "\ninternal class Native{name}({declared}) : Record {{\n    \
         constructor(fields: Iterator<*>) : this({read})\n    override val fields get() = listOf({names})\n}}\n"
    )
}

fn declare(name: &str, of: &Type) -> String {
    format!("{}: {}", name.to_lower_camel_case(), of.spell(Kotlin))
}

/// From what a call gives, to its declared type.
fn cast(to: &Type, value: &str) -> String {
    match to {
        Type::Plain(..) => match &*to.spell(Kotlin) {
            "Unit" => format!("{value}.let {{}}"),
            "Int" => format!("({value} as Long).toInt()"),
            "Any?" => value.into(),
            other => format!("{value} as {other}"),
        },
        Type::Optional(it) => format!("{value}?.let {{ {} }}", cast(it, "it")),
        Type::List(it) => format!("({value} as List<*>).map {{ {} }}", cast(it, "it")),
        Type::Pending(it) => format!("Pending(NativeOperation({value})) {{ {} }}", cast(it, "it")),
        Type::Handle(name) => format!("Native{name}({value})"),
        Type::Record(name) => format!("Native{name}(({value} as List<*>).iterator())"),
    }
}

fn requests(api: &Api) -> String {
    let class = |handle: &str, generic: &str, object: &str| {
        let calls = api.public_calls(handle).into_iter();
        let methods: String = calls.map(|(name, call)| overloads(name, call, object)).collect();
        let conversions = match handle {
            "Context" => {
                "textOf(body: Any): String

    internal abstract fun targetText(target: Any): String

    internal abstract fun <T : Any> answerLike(row: NativeRow, sent: T): T"
            }
            _ => "textOf(body: T): String",
        };
        format!(
            "
/** The requests of a [{handle}]. Each has an `Async` and a `Blocking` form for Java. */
abstract class {handle}Calls{generic} internal constructor() {{
    internal abstract val handle: Native{handle}

    internal abstract val serializer: ModelSerializer

    internal abstract fun {conversions}

    internal abstract fun answer(row: NativeRow, sent: {sent}?): {object}
{methods}}}
",
            sent = if object == "T" { "T" } else { "Any" },
        )
    };
    format!(
        "\n\nimport deckwatch.internal.*\nimport kotlinx.coroutines.runBlocking\n\
         import java.util.concurrent.CompletableFuture\n{}{}",
        class("Context", "", "KubeObject"),
        class("Resource", "<T : Any>", "T"),
    )
}

/// A context's write answers a model with its like, and a map or JSON text with a `KubeObject`.
fn overloads(name: &str, call: &Call, object: &str) -> String {
    if object == "T" || call.parameters.iter().all(|(_, of)| of.name() != "Body") {
        return methods(name, call, object, "T", "");
    }
    methods(name, call, "T", "T", "<T : Any> ")
        + &methods(name, call, object, "Map<*, *>", "")
        + &methods(name, call, object, "String", "")
}

/// The suspending form, and Java's two. `body` is the type of a body, and `generic` declares it.
fn methods(name: &str, call: &Call, object: &str, body: &str, generic: &str) -> String {
    let parameters = listed(&call.parameters, |name, of| match of.name() {
        "Body" => format!("{name}: {body}"),
        "Patch" | "Target" | "StatusBody" => format!("{name}: Any"),
        "EventLevel" => format!("{name}: EventLevel = EventLevel.NORMAL"),
        options if options.ends_with("Options") => format!("{name}: {options} = {options}()"),
        "Duration" => format!("{name}: java.time.Duration"),
        _ if of.is_optional_text() => format!("{} = null", declare(name, of)),
        _ => declare(name, of),
    });
    let arguments = listed(&call.parameters, |name, of| match of.name() {
        "Body" => format!("textOf({name})"),
        "Patch" => format!("patchText({name}, serializer)"),
        "Target" => format!("targetText({name})"),
        "StatusBody" => format!("statusBody({name}, serializer)"),
        "EventLevel" => format!("{name}.text"),
        "Duration" => format!("{name}.inSeconds()"),
        options if options.ends_with("Options") => format!("encode({name})"),
        _ => name.to_lower_camel_case(),
    });
    let same = listed(&call.parameters, |name, _| name.to_lower_camel_case());
    let sent =
        call.parameters.iter().find(|(_, of)| of.name() == "Body").map_or("null", |it| &it.0);
    let convert = match &call.answer {
        Type::List(_) => ".map { answer(it, null) }".into(),
        Type::Optional(_) => "?.let { answer(it, null) }".into(),
        _ if !generic.is_empty() => format!(".let {{ answerLike(it, {sent}) }}"),
        it if it.name() == "Object" => format!(".let {{ answer(it, {sent}) }}"),
        _ => String::new(),
    };
    let answer = call.answer.spell(Kotlin).replace("NativeRow", object);
    let (promised, promise) =
        if answer == "Unit" { ("Void?", "promiseEnd") } else { (&*answer, "promise") };
    let overloads = if parameters.contains('=') { "    @JvmOverloads\n" } else { "" };
    let doc = block_comment(&call.doc, "    ");
    let name = name.to_lower_camel_case();
    let method = call.method.to_lower_camel_case();
    format!(
        "
{doc}    @JvmSynthetic
    suspend fun {generic}{name}({parameters}): {answer} =
        handle.{method}({arguments}).await(){convert}

{doc}{overloads}    fun {generic}{name}Async({parameters}): CompletableFuture<{promised}> =
        {promise} {{ {name}({same}) }}

{doc}{overloads}    @Throws(InterruptedException::class)
    fun {generic}{name}Blocking({parameters}): {answer} =
        runBlocking {{ {name}({same}) }}
"
    )
}
