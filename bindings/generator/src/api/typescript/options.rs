//! An interface for the options of each call, and the subclasses of `DeckwatchError`.

use anyhow::Result;
use heck::{ToLowerCamelCase, ToSnakeCase};

use crate::api::description::{Api, Field, Value};
use crate::api::{Files, NOTICE, block_comment};

pub fn files(api: &Api) -> Result<Files> {
    Ok(vec![("node/lib/option-types.ts", options(api)?), ("node/lib/errors.ts", errors(api))])
}

fn options(api: &Api) -> Result<String> {
    let request = api.options("RequestOptions")?;
    let mut types = vec![
        ("ClientOptions", api.options("ConnectOptions")?.without(&["kubeconfig", "context"])),
        ("CacheOptions", api.options("SourceOptions")?.without(&["timeout"])),
        ("BackoffOptions", api.options("QueueOptions")?.without(&["buffer_bytes"])),
        ("StatusOptions", request.taken_by(&["ctx.status"])),
        ("OwnedOptions", request.taken_by(&["ctx.create"])),
        ("AdoptOptions", request.taken_by(&["ctx.apply"])),
    ];
    let whole = api.options.iter().filter(|it| it.name != request.name);
    types.extend(whole.map(|it| (&*it.name, it.fields.clone())));

    let of_calls = api.request_options()?;
    types.extend(of_calls.iter().map(|(name, fields)| (&**name, fields.clone())));

    let mut text = format!(
        "// {NOTICE}\n\nimport type {{ Abortable, Closable, Selection, Stoppable }} from \"./options\";\n"
    );
    for (name, fields) in types {
        // What the binding itself reads.
        let base = match name.trim_end_matches("Options") {
            _ if of_calls.iter().any(|(it, _)| it == name) => " extends Abortable",
            "Status" | "List" | "Exec" | "Log" | "Forward" => " extends Abortable",
            "Subscribe" => " extends Closable",
            "Run" => " extends Stoppable",
            _ => "",
        };
        let members: String = fields.iter().map(|it| member(api, it)).collect();
        text += &match members.is_empty() {
            true => format!("\nexport type {name} = Abortable;\n"),
            false => format!("\nexport interface {name}{base} {{\n{members}}}\n"),
        };
    }
    Ok(text)
}

fn member(api: &Api, field: &Field) -> String {
    let value = match &field.value {
        Value::Bool => "boolean".into(),
        Value::Integer(_) | Value::Float | Value::Duration | Value::WholeSeconds => "number".into(),
        Value::Text | Value::Path => "string".into(),
        Value::Texts if field.name == "namespace" => "string | readonly string[]".into(),
        Value::Texts => "readonly string[]".into(),
        Value::Pairs => "Record<string, string>".into(),
        Value::Selection => "Selection".into(),
        Value::Named(name) => api.literals(name).map_or(name.clone(), |it| it.join(" | ")),
    };
    let name = field.name.to_lower_camel_case() + if field.is_duration() { "Ms" } else { "" };
    let doc = block_comment(&field.doc, "  ");
    match field.is_required() {
        true => format!("{doc}  {name}: {value};\n"),
        false => format!("{doc}  {name}?: {value} | undefined;\n"),
    }
}

fn errors(api: &Api) -> String {
    let kinds: String = api.errors.literals().iter().map(|it| format!("\n  | {it}")).collect();
    let mut text = format!(
        "// {NOTICE}\n\nimport {{ DeckwatchError, type ErrorDocument, withDetails }} from \"./error\";\n\n\
         export {{ DeckwatchError }};\n\n{}export type ErrorKind ={kinds};\n",
        block_comment(&api.errors.doc, "")
    );
    let mut classes = String::new();
    for (name, doc) in &api.errors.variants {
        let original = match &**name {
            "Invalid" => {
                block_comment(
                    "What `decode` threw, for `onInvalid`. It may quote the object.",
                    "  ",
                ) + "  declare readonly original?: unknown;\n"
            }
            _ => String::new(),
        };
        let doc = block_comment(doc, "");
        let kind = name.to_snake_case();
        text += &format!(
            "\n{doc}export class {name}Error extends DeckwatchError {{\n{original}  override readonly kind = {kind:?};\n}}\n"
        );
        classes += &format!("  {kind}: {name}Error,\n");
    }
    text + &format!(
        "\nconst CLASSES = {{\n{classes}}};\n\n/** @internal */\n\
         export function errorOf(document: ErrorDocument): DeckwatchError {{\n  \
         return withDetails(new CLASSES[document.kind](document.message), document);\n}}\n"
    )
}
