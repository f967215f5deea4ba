//! A protocol for each handle, and the public requests, async and blocking.

use anyhow::Result;

use super::options::docstring;
use crate::api::description::{Api, PUBLIC_HANDLES, options_name};
use crate::api::handles::Language::Python;
use crate::api::handles::{Call, Handle, Type, listed};
use crate::api::{Files, NOTICE};

const HEAD: &str =
    "# fmt: off\n# ruff: noqa\n\nfrom __future__ import annotations\n\nimport builtins";
const KIND: &str = "kind: str | type";

pub fn files(api: &Api) -> Result<Files> {
    Ok(vec![
        ("python/deckwatch/_core.py", declarations(api)),
        ("python/deckwatch/_requests.py", requests(api)),
    ])
}

fn declarations(api: &Api) -> String {
    let mut text = format!(
        r#""""{NOTICE}"""

{HEAD}
from collections.abc import Mapping, Sequence
from typing import Protocol, TypeAlias, TypeVar

from ._native import LIBRARY, Object, RawEvent
from ._options import Seconds

T_co = TypeVar("T_co", covariant=True)
library: Library = LIBRARY
"#
    );
    for Handle { name, calls } in &api.handles {
        let generic = if name == "Operation" { "[T_co]" } else { "" };
        text += &format!("\n\nclass {name}(Protocol{generic}):\n    \"\"\"A handle.\"\"\"\n");
        for call in calls {
            let parameters = listed(&call.parameters, declare);
            let head = format!("{}(self, {parameters}, /)", call.method).replace(", , /", "");
            let doc = if call.doc.is_empty() { "    ...\n".into() } else { docstring(&call.doc) };
            let doc = textwrap::indent(&doc, "    ");
            text += &format!("    def {head} -> {}:\n{doc}", call.returned().spell(Python));
        }
    }
    for record in &api.records {
        let fields = listed(&record.fields, |_, it| it.spell(Python));
        let names = listed(&record.fields, |name, _| name.into());
        text += &format!("\n\n{}: TypeAlias = \"tuple[{fields}]\"  # {names}\n", record.name);
    }
    text
}

fn declare(name: &str, of: &Type) -> String {
    format!("{name}: {}", of.spell(Python))
}

fn requests(api: &Api) -> String {
    let mut text = format!(
        r#""""{NOTICE}"""

# mypy: disable-error-code="overload-overlap"
{HEAD}
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal, overload

from . import _core, _options
from ._answers import M, T, Typed, read_as
from ._bodies import body_text, patch_text, status_body
from ._kinds import kind_name
from ._native import Object
from ._options import Seconds
from ._waiting import block, wait

if TYPE_CHECKING:
    from typing_extensions import Unpack
"#
    );
    for handle in PUBLIC_HANDLES {
        for (form, define, finish) in
            [("Async", "async def", "await wait"), ("Blocking", "def", "block")]
        {
            let own = if handle == "Resource" { "T" } else { "Object" };
            text += &format!(
                "\n\nclass {form}{handle}Calls(Typed[{own}]):\n    _native: _core.{handle}\n"
            );
            if handle == "Context" {
                text += "\n    def _text_of(self, body: object) -> str:\n        raise NotImplementedError\n";
            }
            for (name, call) in api.plain_calls(handle) {
                let (parameters, arguments) = signature(handle, name, call);
                let sent = format!("{finish}(self._native.{}({arguments}))", call.method);
                let Typing { overloads, answer, result } = typing(own, call, &parameters, sent);
                for (parameters, answer) in overloads {
                    text += &format!(
                        "\n    @overload\n    {define} {name}(self, {parameters}) -> {answer}: ...\n"
                    );
                }
                text += &format!(
                    "\n    {define} {name}(self, {parameters}) -> {answer}:\n{}        return {result}\n",
                    textwrap::indent(&docstring(&call.doc), "    "),
                );
            }
        }
    }
    text
}

/// How a call's answer becomes a model.
struct Typing {
    /// The parameters and the answer of each.
    overloads: Vec<(String, String)>,
    answer: String,
    result: String,
}

/// `own` is what the handle gives where no argument brings a model.
fn typing(own: &str, call: &Call, parameters: &str, sent: String) -> Typing {
    let answer = call.answer.spell(Python);
    let overloaded = |declared: &str, plain: &str, modelled: &str, result| {
        let form =
            |given, model| (parameters.replace(declared, given), answer.replace("Object", model));
        Typing {
            overloads: vec![form(plain, own), form(modelled, "M")],
            answer: "Any".into(),
            result,
        }
    };
    let given =
        ["body", "patch"].into_iter().find(|it| parameters.contains(&format!("{it}: object")));
    match given {
        Some(name) if answer == "Object" => overloaded(
            &format!("{name}: object"),
            &format!("{name}: Mapping[str, Any] | Object | builtins.list[Any]"),
            &format!("{name}: M"),
            format!("self._written({name}, {sent})"),
        ),
        _ if parameters.contains(KIND) && answer.contains("Object") => {
            overloaded(KIND, "kind: str", "kind: type[M]", format!("read_as(kind, {sent})"))
        }
        _ if own == "T" && answer == "Object" => Typing {
            overloads: Vec::new(),
            answer: own.into(),
            result: format!("self._read({sent})"),
        },
        _ if own == "T" && answer.ends_with("list[Object]") => Typing {
            overloads: Vec::new(),
            answer: answer.replace("Object", own),
            result: format!("[self._read(it) for it in {sent}]"),
        },
        _ => Typing { overloads: Vec::new(), answer, result: sent },
    }
}

/// What a public method takes, and what it passes on.
fn signature(handle: &str, public_name: &str, call: &Call) -> (String, String) {
    let parameters = listed(&call.parameters, |name, of| match of.name() {
        "Body" | "Patch" | "Target" | "StatusBody" => format!("{name}: object"),
        "EventLevel" => format!(r#"{name}: Literal["Normal", "Warning"] = "Normal""#),
        options if options.ends_with("Options") => {
            format!("**{name}: Unpack[_options.{}]", options_name(handle, public_name, options))
        }
        "String" if name == "kind" => KIND.into(),
        _ if of.is_optional_text() => format!("{} = None", declare(name, of)),
        _ => declare(name, of),
    });
    let arguments = listed(&call.parameters, |name, of| match of.name() {
        "Body" if handle == "Context" => format!("self._text_of({name})"),
        "Body" | "Target" => format!("body_text({name})"),
        "Patch" => format!("patch_text({name})"),
        "StatusBody" => format!("status_body({name})"),
        "String" if name == "kind" => "kind_name(kind)".into(),
        _ => name.into(),
    });
    (parameters, arguments)
}
