//! An interface for each handle, and the public requests.

use std::collections::BTreeSet;

use anyhow::Result;
use heck::ToLowerCamelCase;

use crate::api::description::{Api, options_name};
use crate::api::handles::Language::TypeScript;
use crate::api::handles::{Call, Handle, Type, listed};
use crate::api::{Files, NOTICE, block_comment};

pub fn files(api: &Api) -> Result<Files> {
    Ok(vec![
        ("node/lib/handles.ts", declarations(api)),
        ("node/lib/request-calls.ts", requests(api)),
    ])
}

fn declarations(api: &Api) -> String {
    let mut text = format!(
        "// {NOTICE}\n/* eslint-disable */\n\nimport type {{ EventFields, Maybe, Row }} from \"./native\";\n"
    );
    for Handle { name, calls } in &api.handles {
        let generic = if name == "Operation" { "<T = unknown>" } else { "" };
        text += &format!("\n// prettier-ignore\nexport interface {name}{generic} {{\n");
        for call in calls {
            let doc =
                if call.doc.is_empty() { String::new() } else { block_comment(&call.doc, "  ") };
            let method = call.method.to_lower_camel_case();
            let parameters = listed(&call.parameters, declare);
            text +=
                &format!("{doc}  {method}({parameters}): {};\n", call.returned().spell(TypeScript));
        }
        text += "}\n";
    }
    for record in &api.records {
        let fields = listed(&record.fields, declare);
        text += &format!("\n// prettier-ignore\nexport type {} = [{fields}];\n", record.name);
    }
    let calls = api.handles.iter().flat_map(|it| &it.calls);
    let methods: BTreeSet<_> = calls.map(|it| &it.method).collect();
    let entry = |it: &&String| format!("  {}: {it:?},\n", it.to_lower_camel_case());
    let entries: String = methods.iter().map(entry).collect();
    text + &format!(
        "\n/** Each method's name in the core. */\nexport const METHODS = {{\n{entries}}};\n"
    )
}

fn declare(name: &str, of: &Type) -> String {
    format!("{}: {}", name.to_lower_camel_case(), of.spell(TypeScript))
}

/// A resource may have a model, which each answer is read as.
const READ: &str = "  /** @internal */
  protected abstract read(row: Maybe<Row>, call: string, options: object): unknown;
";

fn requests(api: &Api) -> String {
    let class = |handle: &str, generic: &str| {
        // How such an argument is written depends on the call's options.
        let is_by_hand =
            |(_, of): &(String, Type)| matches!(of.name(), "StatusBody" | "EventLevel");
        let calls = api.plain_calls(handle).into_iter();
        let calls = calls.filter(|(_, call)| !call.parameters.iter().any(is_by_hand));
        let methods: String = calls.map(|(name, call)| method(handle, name, call)).collect();
        let read = if handle == "Resource" { READ } else { "" };
        format!(
            "
// prettier-ignore
export abstract class {handle}Calls{generic} {{
  /** @internal */
  protected abstract readonly native: core.{handle};
  /** @internal */
  protected abstract textOf(body: unknown): string;
{read}{methods}}}
"
        )
    };
    format!(
        r#"// {NOTICE}

import type * as core from "./handles";
import type {{ BodyOf, Given, KubernetesObject, Plain }} from "./json";
import type {{ Maybe, Row }} from "./native";
import type * as types from "./options";
import {{ checked }} from "./options";
import {{ objectIn, request }} from "./requests";
{}{}"#,
        class("Context", ""),
        class("Resource", "<Read, Written, Patch>"),
    )
}

fn method(handle: &str, name: &str, call: &Call) -> String {
    let is_typed = handle == "Resource";
    let all = call.parameters.iter().filter(|(_, of)| !of.name().ends_with("Options"));
    // JavaScript names arguments in its object of options.
    let (named, given): (Vec<_>, Vec<_>) = all.cloned().partition(|(_, of)| of.is_optional_text());
    let parameters = listed(&given, |name, of| match of.name() {
        "Body" if is_typed => format!("{name}: Written"),
        "Patch" if is_typed => format!("{name}: Patch"),
        "Body" => format!("{name}: BodyOf<Given<R>>"),
        "Patch" | "Target" => format!("{name}: object"),
        "Duration" => format!("{name}Ms: number"),
        _ => declare(name, of),
    });
    let arguments = listed(&call.parameters, |name, of| match of.name() {
        "Body" | "Patch" | "Target" => format!("this.textOf({name})"),
        options if options.ends_with("Options") => "rest".into(),
        "Duration" => format!("{name}Ms / 1000"),
        _ if of.is_optional_text() => format!("options.{name}"),
        _ => name.to_lower_camel_case(),
    });
    let (options, checked) = match call.options() {
        Some(it) => (options_name(handle, name, it), "options".into()),
        None => {
            let names: String = named.iter().map(|(name, _)| format!(", {name:?}")).collect();
            let more: String =
                named.iter().map(|(name, _)| format!(" & {{ {name}?: string }}")).collect();
            (format!("Abortable{more}"), format!("checked(options, \"signal\"{names})"))
        }
    };
    let object = if is_typed { "Read" } else { "Plain<R>" };
    let (answer, has_objects) = match &call.answer {
        Type::List(_) => (format!("{object}[]"), true),
        Type::Optional(_) => (format!("{object} | undefined"), true),
        it if it.name() == "Object" => (object.into(), true),
        it => (it.spell(TypeScript), false),
    };
    let rest = if call.options().is_some() { "rest" } else { "" };
    let sent = format!(
        "request({checked}, ({rest}) => this.native.{}({arguments}))",
        call.method.to_lower_camel_case()
    );
    let read = |row: &str| match is_typed {
        true => format!("this.read({row}, {name:?}, options)"),
        false => format!("objectIn({row})"),
    };
    let body = match &call.answer {
        Type::List(_) => format!("return (await {sent}).map((row) => {}) as {answer}", read("row")),
        _ if has_objects => format!("return {} as {answer}", read(&format!("await {sent}"))),
        _ if answer == "void" => format!("await {sent}"),
        _ => format!("return await {sent}"),
    };
    format!(
        "\n{}  async {}{}({parameters}{}options: types.{options} = {{}}): Promise<{answer}> {{\n    {body};\n  }}\n",
        block_comment(&call.doc, "  "),
        name.to_lower_camel_case(),
        if is_typed || !has_objects { "" } else { "<R = KubernetesObject>" },
        if given.is_empty() { "" } else { ", " },
    )
}
