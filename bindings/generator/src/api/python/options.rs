//! A `TypedDict` for the keyword arguments of each call, and the subclasses of `Error`.

use anyhow::Result;
use heck::ToSnakeCase;

use crate::api::description::{Api, Field, Value};
use crate::api::{Files, NOTICE, comment};

pub fn files(api: &Api) -> Result<Files> {
    Ok(vec![
        ("python/deckwatch/_options.py", options(api)?),
        ("python/deckwatch/_errors.py", errors(api)),
    ])
}

fn options(api: &Api) -> Result<String> {
    let source = api.options("SourceOptions")?;
    // The first two of `connect` are also positional.
    let mut types = vec![
        ("ConnectOptions", api.options("ConnectOptions")?.without(&["kubeconfig", "context"])),
        ("CacheOptions", source.without(&["timeout"])),
        ("PollOptions", source.fields.clone()),
        ("WebhookOptions", api.options("WebhookOptions")?.without(&["cert", "key", "client_ca"])),
    ];
    let divided = ["ConnectOptions", "RequestOptions", "SourceOptions", "WebhookOptions"];
    let whole = api.options.iter().filter(|it| !divided.contains(&&*it.name));
    types.extend(whole.map(|it| (&*it.name, it.fields.clone())));

    let of_calls = api.request_options()?;
    types.extend(of_calls.iter().map(|(name, fields)| (&**name, fields.clone())));

    let mut text = format!(
        "\"\"\"{NOTICE}\"\"\"\n\nfrom collections.abc import Mapping, Sequence\nfrom datetime import timedelta\n\
         from typing import Literal, TypeAlias, TypedDict\n\nfrom ._native import Selector\n\n\
         Selection: TypeAlias = str | Mapping[str, str] | Selector\nSeconds: TypeAlias = float | timedelta\n"
    );
    for (name, fields) in types {
        text += &format!("\n\nclass {name}(TypedDict, total=False):\n");
        text += if fields.is_empty() { "    pass\n" } else { "" };
        for field in &fields {
            text += &format!(
                "    {}: {} | None\n{}",
                field.name,
                type_of(api, field),
                docstring(&field.doc)
            );
        }
    }
    Ok(text)
}

fn type_of(api: &Api, field: &Field) -> String {
    match &field.value {
        Value::Bool => "bool".into(),
        Value::Integer(_) => "int".into(),
        Value::WholeSeconds => "int | timedelta".into(),
        Value::Float => "float".into(),
        Value::Duration => "Seconds".into(),
        Value::Text | Value::Path => "str".into(),
        Value::Texts => "Sequence[str]".into(),
        Value::Pairs => "Mapping[str, str]".into(),
        Value::Selection => "Selection".into(),
        Value::Named(name) => {
            api.literals(name).map_or(name.clone(), |it| format!("Literal[{}]", it.join(", ")))
        }
    }
}

fn errors(api: &Api) -> String {
    let mut text =
        format!("\"\"\"{NOTICE}\"\"\"\n\nimport builtins\n\nfrom ._error import Error\n");
    for (name, doc) in &api.errors.variants {
        let (also, members) = match &**name {
            "Invalid" => (
                ", ValueError",
                "    original: Exception | None = None\n".to_owned()
                    + &docstring(
                        "What a `decode` function raised. It may quote the object, so it is not chained.",
                    ),
            ),
            "Timeout" => (", builtins.TimeoutError", String::new()),
            _ => ("", String::new()),
        };
        let doc = docstring(doc);
        let kind = name.to_snake_case();
        text +=
            &format!("\n\nclass {name}Error(Error{also}):\n{doc}\n    kind = {kind:?}\n{members}");
    }
    text
}

pub fn docstring(text: &str) -> String {
    comment(&text.replace('\\', "\\\\").replace('"', "\\\""), "    ", ["\"\"\"", "", "\"\"\""])
}
