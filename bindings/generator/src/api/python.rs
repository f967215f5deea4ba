//! A `TypedDict` for the keyword arguments of each call, the subclasses of `Error`, and `ctx` calls.

use anyhow::Result;
use heck::ToSnakeCase;

use super::calls::{Answer, Call, Parameter};
use super::description::{Api, Field, Value};
use super::{Files, NOTICE, comment};

pub fn files(api: &Api) -> Result<Files> {
    Ok(vec![
        ("python/deckwatch/_options.py", options(api)?),
        ("python/deckwatch/_errors.py", errors(api)),
        ("python/deckwatch/_context_calls.py", context(api)),
    ])
}

fn options(api: &Api) -> Result<String> {
    let request = api.options("RequestOptions")?;
    let source = api.options("SourceOptions")?;
    // The first two of `connect` are also positional.
    let mut types = vec![
        ("ConnectOptions", api.options("ConnectOptions")?.without(&["kubeconfig", "context"])),
        ("CacheOptions", source.without(&["timeout"])),
        ("PollOptions", source.fields.clone()),
        ("GetOptions", request.taken_by(&["get"])),
        ("WriteOptions", request.taken_by(&["create"])),
        ("PatchOptions", request.taken_by(&["patch"])),
        ("ApplyOptions", request.taken_by(&["apply"])),
        ("DeleteOptions", request.taken_by(&["delete"])),
        ("WebhookOptions", api.options("WebhookOptions")?.without(&["cert", "key"])),
    ];
    let divided = ["ConnectOptions", "RequestOptions", "SourceOptions", "WebhookOptions"];
    let whole = api.options.iter().filter(|it| !divided.contains(&&*it.name));
    types.extend(whole.map(|it| (&*it.name, it.fields.clone())));

    let of_calls = api.call_options()?;
    types.extend(of_calls.iter().map(|(name, fields)| (&**name, fields.clone())));

    let mut text = format!(
        "\"\"\"{NOTICE}\"\"\"\n\nfrom collections.abc import Mapping, Sequence\n\
         from typing import Literal, TypeAlias, TypedDict\n\nfrom ._native import Selector\n\n\
         Selection: TypeAlias = str | Mapping[str, str] | Selector\n"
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
        Value::Integer(_) | Value::WholeSeconds => "int".into(),
        Value::Float | Value::Duration => "float".into(),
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

fn docstring(text: &str) -> String {
    comment(&text.replace('\\', "\\\\").replace('"', "\\\""), "    ", ["\"\"\"", "", "\"\"\""])
}

fn context(api: &Api) -> String {
    let class = |name: &str, define: &str, finish: &str| {
        let methods: String = api.plain_calls().map(|it| method(it, define, finish)).collect();
        format!("\n\nclass {name}:\n    _native: _native.Context\n{methods}")
    };
    format!(
        r#""""{NOTICE}"""

# fmt: off
# ruff: noqa: E501, F401

from __future__ import annotations

from typing import TYPE_CHECKING, Literal

from . import _native, _options
from ._bodies import body_text, patch_text
from ._native import Object
from ._plain import is_model
from ._waiting import block, wait

if TYPE_CHECKING:
    from typing_extensions import Unpack
{}{}"#,
        class("AsyncCalls", "async def", "await wait"),
        class("BlockingCalls", "def", "block"),
    )
}

fn method(call: &Call, define: &str, finish: &str) -> String {
    let declare = |name: &str, parameter| match parameter {
        Parameter::Text => format!("{name}: str"),
        Parameter::EventLevel => format!(r#"{name}: Literal["Normal", "Warning"] = "Normal""#),
        _ => format!("{name}: object"),
    };
    let pass = |name: &str, parameter| match parameter {
        Parameter::Text | Parameter::EventLevel => name.into(),
        Parameter::Body | Parameter::Target => format!("body_text({name})"),
        Parameter::Patch => format!("patch_text({name})"),
        Parameter::Status => format!(
            r#"_native.dumps({name}, "status"), "model" if is_model({name}) else "mapping""#
        ),
    };
    let keywords = format!("**options: Unpack[_options.{}]", call.options_name());
    let parameters = call.list(declare, call.has_options.then_some(&keywords));
    let arguments = call.list(pass, None);
    let options = if call.has_options { "options" } else { "{}" };
    let answer = match call.answer {
        Answer::Nothing => "None",
        Answer::Object => "Object",
        Answer::MaybeObject => "Object | None",
    };
    let Call { name, method, .. } = call;
    let doc = textwrap::indent(&docstring(&call.doc), "    ");
    format!(
        "
    {define} {name}(self, {parameters}) -> {answer}:
{doc}        operation: _native.Operation[{answer}] = self._native.call({method:?}, [{arguments}], {options})
        return {finish}(operation)
"
    )
}
