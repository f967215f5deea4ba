//! A protocol for each handle, and the public requests, async and blocking.

use anyhow::Result;

use super::options::docstring;
use crate::api::description::{Api, PUBLIC_HANDLES, options_name};
use crate::api::handles::Language::Python;
use crate::api::handles::{Call, Handle, Type, listed};
use crate::api::{Files, NOTICE};

const HEAD: &str =
    "# fmt: off\n# ruff: noqa\n\nfrom __future__ import annotations\n\nimport builtins";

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

{HEAD}
from typing import TYPE_CHECKING, Literal

from . import _core, _options
from ._bodies import body_text, patch_text, status_body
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
            text += &format!("\n\nclass {form}{handle}Calls:\n    _native: _core.{handle}\n");
            if handle == "Context" {
                text += "\n    def _text_of(self, body: object) -> str:\n        raise NotImplementedError\n";
            }
            for (name, call) in api.plain_calls(handle) {
                let (parameters, arguments) = signature(handle, name, call);
                text += &format!(
                    "\n    {define} {name}(self, {parameters}) -> {}:\n{}        \
                     return {finish}(self._native.{}({arguments}))\n",
                    call.answer.spell(Python),
                    textwrap::indent(&docstring(&call.doc), "    "),
                    call.method,
                );
            }
        }
    }
    text
}

/// What a public method takes, and what it passes on.
fn signature(handle: &str, public_name: &str, call: &Call) -> (String, String) {
    let parameters = listed(&call.parameters, |name, of| match of.name() {
        "Body" | "Patch" | "Target" | "StatusBody" => format!("{name}: object"),
        "EventLevel" => format!(r#"{name}: Literal["Normal", "Warning"] = "Normal""#),
        options if options.ends_with("Options") => {
            format!("**{name}: Unpack[_options.{}]", options_name(handle, public_name, options))
        }
        _ if of.is_optional_text() => format!("{} = None", declare(name, of)),
        _ => declare(name, of),
    });
    let arguments = listed(&call.parameters, |name, of| match of.name() {
        "Body" if handle == "Context" => format!("self._text_of({name})"),
        "Body" | "Target" => format!("body_text({name})"),
        "Patch" => format!("patch_text({name})"),
        "StatusBody" => format!("status_body({name})"),
        _ => name.into(),
    });
    (parameters, arguments)
}
