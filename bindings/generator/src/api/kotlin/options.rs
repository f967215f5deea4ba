//! A data class for each set of options, with a builder for Java; enums; and exceptions.

use anyhow::Result;
use heck::{ToLowerCamelCase, ToShoutySnakeCase, ToSnakeCase};

use crate::api::description::{Api, Enum, Field, Options, Value};
use crate::api::{Files, NOTICE, block_comment};

const ON_INVALID: &str =
    "Hears once of each object that does not fit the model, and is therefore left out.";
const SERIALIZER: &str =
    "What reads and writes models. By default kotlinx.serialization, else Jackson.";
const IMPORTS: &str = "import deckwatch.internal.Seconds
import kotlinx.serialization.SerialName
import kotlinx.serialization.Serializable
import kotlinx.serialization.Transient
import kotlinx.serialization.UseSerializers
import java.time.Duration
import java.util.function.BiConsumer
";

struct Property {
    name: String,
    doc: String,
    annotation: &'static str,
    value: String,
    /// `None` if it is required.
    default: Option<&'static str>,
}

pub fn files(api: &Api) -> Result<Files> {
    let head = format!("// {NOTICE}\n@file:Suppress(\"ktlint\")\n");
    let choices: String = api.choices.iter().map(enum_class).collect();
    let options: String = api.options.iter().map(data_class).collect();
    Ok(vec![
        (
            "bindings/kotlin/src/main/kotlin/deckwatch/Options.kt",
            format!(
                "{head}@file:UseSerializers(Seconds::class)\n\npackage deckwatch\n\n{IMPORTS}{options}{choices}"
            ),
        ),
        (
            "bindings/kotlin/src/main/kotlin/deckwatch/Exceptions.kt",
            format!(
                "{head}\npackage deckwatch\n\nimport kotlinx.serialization.SerialName\n{}",
                exceptions(&api.errors)
            ),
        ),
    ])
}

/// The core's fields, and those that the binding itself reads. Their order is the constructor's.
fn properties(options: &Options) -> Vec<Property> {
    let ours = |name: &str, doc: &str, value: &str, default| Property {
        name: name.into(),
        doc: doc.into(),
        annotation: "@Transient ",
        value: value.into(),
        default: Some(default),
    };
    let mut all = Vec::new();
    for field in &options.fields {
        all.push(property(field));
        match (&*options.name, &*field.name) {
            ("WatchOptions", "namespace") => {
                all.pop();
                all.push(ours(
                    "namespace",
                    "One namespace to watch. By default, all.",
                    "String",
                    "null",
                ));
                let annotation = "@SerialName(\"namespace\") ";
                all.push(Property { name: "namespaces".into(), annotation, ..property(field) });
            }
            ("WatchOptions", "shard_by") | ("SourceOptions", "timeout") => {
                all.push(ours(
                    "onInvalid",
                    ON_INVALID,
                    "BiConsumer<KubeObject, InvalidException>",
                    "null",
                ));
            }
            ("ConnectOptions", "name") => {
                all.push(ours("serializer", SERIALIZER, "ModelSerializer", "null"));
            }
            ("RunOptions", "drain_timeout") => {
                all.push(ours(
                    "signals",
                    "Whether SIGTERM and SIGINT end the run, which then returns.",
                    "Boolean",
                    "false",
                ));
            }
            _ => {}
        }
    }
    all
}

fn property(field: &Field) -> Property {
    let value = match &field.value {
        Value::Bool => "Boolean",
        Value::Integer(_) if field.is_size() => "Long",
        Value::Integer(_) => "Int",
        Value::Float => "Double",
        Value::Text | Value::Path | Value::Selection => "String",
        Value::Duration | Value::WholeSeconds => "Duration",
        Value::Texts => "List<String>",
        Value::Pairs => "Map<String, String>",
        Value::Named(name) => name,
    };
    Property {
        name: field.name.to_lower_camel_case(),
        doc: field.whole_doc(),
        annotation: "",
        value: value.into(),
        default: (!field.is_required()).then_some("null"),
    }
}

fn data_class(options: &Options) -> String {
    let class = &options.name;
    let mut declared = String::new();
    let mut setters = String::new();
    let mut required = Vec::new();
    for Property { name, doc, annotation, value, default } in properties(options) {
        let rest = match default {
            Some("null") => "? = null".into(),
            Some(other) => format!(" = {other}"),
            None => String::new(),
        };
        declared +=
            &format!("{}    {annotation}var {name}: {value}{rest},\n", block_comment(&doc, "    "));
        if default.is_none() {
            required.push((format!("{name}: {value}"), name));
            continue;
        }
        let doc = block_comment(&doc, "        ");
        setters += &format!(
            "{doc}        fun {name}(value: {value}): Builder = apply {{ options.{name} = value }}\n\n"
        );
    }
    // Java gives the files of a certificate by position.
    let has_files = class == "WebhookOptions";
    let constructor =
        if required.is_empty() && !has_files { "" } else { " @JvmOverloads constructor" };
    let with_files = if has_files {
        "\n        @JvmStatic\n        fun builder(cert: String, key: String): Builder = builder().cert(cert).key(key)\n"
    } else {
        ""
    };
    let (parameters, arguments): (Vec<_>, Vec<_>) = required.into_iter().unzip();
    let [parameters, arguments] = [parameters, arguments].map(|it| it.join(", "));
    let doc = block_comment(&format!("{} Null means the default.", options.doc), "");
    format!(
        "
{doc}@Serializable
data class {class}{constructor}(
{declared}) {{
    /** For Java, which cannot name arguments. */
    class Builder internal constructor(private val options: {class}) {{
{setters}        fun build(): {class} = options.copy()
    }}

    companion object {{
        @JvmStatic
        fun builder({parameters}): Builder = Builder({class}({arguments}))
{with_files}    }}
}}
"
    )
}

fn enum_class(choice: &Enum) -> String {
    let entry = |(name, doc): &(String, String)| {
        let doc = block_comment(doc, "    ");
        format!(
            "{doc}    @SerialName({:?})\n    {},\n",
            name.to_snake_case(),
            name.to_shouty_snake_case()
        )
    };
    let entries: Vec<_> = choice.variants.iter().map(entry).collect();
    format!(
        "\n{}enum class {} {{\n{}}}\n",
        block_comment(&choice.doc, ""),
        choice.name,
        entries.join("\n")
    )
}

fn exceptions(kinds: &Enum) -> String {
    let mut text = enum_class(kinds);
    let mut branches = String::new();
    for (name, doc) in &kinds.variants {
        let body = match &**name {
            "Invalid" => format!(
                " {{\n{}    var original: Exception? = null\n        internal set\n}}",
                block_comment(
                    "What a decoder threw, for `onInvalid`. It may quote the object, so it is not the cause.",
                    "    "
                )
            ),
            _ => String::new(),
        };
        let doc = block_comment(doc, "");
        text += &format!(
            "\n{doc}class {name}Exception internal constructor(failure: Failure) : DeckwatchException(failure){body}\n"
        );
        branches +=
            &format!("    ErrorKind.{} -> {name}Exception(failure)\n", name.to_shouty_snake_case());
    }
    text + &format!(
        "\ninternal fun exceptionOf(failure: Failure): DeckwatchException = when (failure.kind) {{\n{branches}}}\n"
    )
}
