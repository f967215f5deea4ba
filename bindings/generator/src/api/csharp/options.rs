//! A record for each set of options; enums; and exceptions.

use anyhow::Result;
use heck::ToUpperCamelCase;

use crate::api::description::{Api, Enum, Field, Value};
use crate::api::{Files, NOTICE, comment};

pub fn files(api: &Api) -> Result<Files> {
    let choices: String = api.choices.iter().map(enumeration).collect();
    Ok(vec![
        (
            "bindings/csharp/Deckwatch/Options.cs",
            format!(
                "// {NOTICE}\n\nusing System.Text.Json.Serialization;\n\nnamespace Deckwatch;\n{}{choices}",
                records(api)?
            ),
        ),
        (
            "bindings/csharp/Deckwatch/Exceptions.cs",
            format!("// {NOTICE}\n\nnamespace Deckwatch;\n{}", exceptions(&api.errors)),
        ),
    ])
}

fn records(api: &Api) -> Result<String> {
    let record = |doc: &str, head: &str, members: Vec<String>| {
        format!("\n{}public {head}\n{{\n{}}}\n", summary(doc, ""), members.join("\n"))
    };
    let cache = api.options("SourceOptions")?.without(&["timeout"]);
    let on_invalid = ours(
        "Hears once of each object that does not fit the model, and is therefore left out.",
        "Action<KubeObject, InvalidException>? OnInvalid",
    );
    let members = cache.iter().map(property).chain([on_invalid]).collect();
    let mut text = record("What a cache keeps.", "abstract record CacheOptions", members);

    for options in &api.options {
        let name = &*options.name;
        let has_cache = matches!(name, "WatchOptions" | "SourceOptions");
        let is_inherited =
            |field: &Field| has_cache && cache.iter().any(|it| it.name == field.name);
        let mut members = Vec::new();
        for field in options.fields.iter().filter(|it| !is_inherited(it)) {
            if (name, &*field.name) == ("WatchOptions", "namespace") {
                members.push(ours("One namespace to watch. By default, all.", "string? Namespace"));
                let declaration = "IReadOnlyList<string>? Namespaces";
                members.push(member(
                    &field.doc,
                    "    [JsonPropertyName(\"namespace\")]\n",
                    declaration,
                ));
            } else {
                members.push(property(field));
            }
        }
        if name == "ConnectOptions" {
            members.push(ours(
                "Converters, names and contracts for every model that this cluster reads or writes.",
                "System.Text.Json.JsonSerializerOptions? Serializer",
            ));
        }
        if name == "RunOptions" {
            members.push(ours("Whether SIGTERM and SIGINT end the run.", "bool Signals"));
        }
        let base = if has_cache { " : CacheOptions" } else { "" };
        let doc = format!("{} Null means the default.", options.doc);
        text += &record(&doc, &format!("sealed record {name}{base}"), members);
    }
    Ok(text)
}

fn property(field: &Field) -> String {
    let value = match &field.value {
        Value::Bool => "bool",
        Value::Integer(_) if field.is_size() => "long",
        Value::Integer(_) => "int",
        Value::Float => "double",
        Value::Text | Value::Path | Value::Selection => "string",
        Value::Duration | Value::WholeSeconds => "TimeSpan",
        Value::Texts => "IReadOnlyList<string>",
        Value::Pairs => "IReadOnlyDictionary<string, string>",
        Value::Named(name) => name,
    };
    let value = if field.is_required() { format!("required {value}") } else { format!("{value}?") };
    member(&field.whole_doc(), "", &format!("{value} {}", field.name.to_upper_camel_case()))
}

/// One that the binding itself reads.
fn ours(doc: &str, declaration: &str) -> String {
    member(doc, "    [JsonIgnore]\n", declaration)
}

fn member(doc: &str, attribute: &str, declaration: &str) -> String {
    format!("{}{attribute}    public {declaration} {{ get; init; }}\n", summary(doc, "    "))
}

fn enumeration(choice: &Enum) -> String {
    let entry = |(name, doc): &(String, String)| format!("{}    {name},\n", summary(doc, "    "));
    let entries: String = choice.variants.iter().map(entry).collect();
    format!("\n{}public enum {}\n{{\n{entries}}}\n", summary(&choice.doc, ""), choice.name)
}

fn exceptions(kinds: &Enum) -> String {
    let mut text = enumeration(kinds);
    let mut arms = String::new();
    for (name, doc) in &kinds.variants {
        // `System` has a `TimeoutException`.
        let class = format!("{}Exception", if name == "Timeout" { "Deadline" } else { name });
        let original = match &**name {
            "Invalid" => format!(
                "\n{}    public Exception? Original {{ get; internal init; }}\n",
                summary(
                    "What a decoder threw. It may quote the object, so it is not the inner exception.",
                    "    "
                )
            ),
            _ => String::new(),
        };
        let doc = summary(doc, "");
        text += &format!(
            "\n{doc}public sealed class {class} : DeckwatchException\n{{\n    \
             internal {class}(Failure failure) : base(failure) {{ }}\n{original}}}\n"
        );
        arms += &format!("        ErrorKind.{name} => new {class}(this),\n");
    }
    text + &format!(
        "\ninternal sealed partial record Failure\n{{\n    public DeckwatchException ToException() => Kind switch\n    {{\n\
         {arms}        _ => new InternalException(this),\n    }};\n}}\n"
    )
}

pub fn summary(text: &str, indent: &str) -> String {
    let escaped = text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    let mark = |(at, part): (usize, &str)| {
        if at % 2 == 1 { format!("<c>{part}</c>") } else { part.into() }
    };
    let marked: String = escaped.split('`').enumerate().map(mark).collect();
    comment(&marked, indent, ["/// <summary>", "/// ", "</summary>"])
}
