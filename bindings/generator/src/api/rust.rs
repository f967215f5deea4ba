//! The setters of the crate's options, which of them JavaScript gives in milliseconds, and the
//! dispatch of calls.

use std::collections::BTreeSet;

use anyhow::Result;

use super::description::{Api, Field, Value};
use super::handles::{Call, Handle, Record, listed};
use super::{Files, NOTICE};

pub fn files(api: &Api) -> Result<Files> {
    let fields = api.options.iter().flat_map(|it| &it.fields);
    let durations: BTreeSet<_> = fields.filter(|it| it.is_duration()).map(|it| &it.name).collect();
    let durations: String = durations.iter().map(|it| format!("    {it:?},\n")).collect();
    let mut text = format!(
        "//! {NOTICE}\n\nuse std::path::PathBuf;\nuse std::time::Duration;\n\nuse super::Selection;\n\n\
         pub(super) const DURATIONS: &[&str] = &[\n{durations}];\n"
    );
    for options in &api.options {
        let setters: Vec<_> =
            options.fields.iter().filter(|it| !it.is_required()).map(setter).collect();
        text += &format!("\nimpl super::{} {{\n{}}}\n", options.name, setters.join("\n"));
    }
    Ok(vec![
        ("core/src/facade/options/generated.rs", text),
        ("core/src/host/dispatch.rs", dispatch(api)),
    ])
}

fn setter(field: &Field) -> String {
    let name = &*field.rust_name;
    let assign = |taken: &str, value: &str| {
        let value = if field.is_option { format!("Some({value})") } else { value.into() };
        (name, format!("value: {taken}"), format!(" = {value}"))
    };
    let held = if field.is_option { ".get_or_insert_default()" } else { "" };
    let (method, parameters, change) = match &field.value {
        Value::Bool => assign("bool", "value"),
        Value::Integer(taken) => assign(taken, "value"),
        Value::Float => assign("f64", "value"),
        Value::Text => assign("impl Into<String>", "value.into()"),
        Value::Path => assign("impl Into<PathBuf>", "value.into()"),
        Value::Duration => assign("Duration", "value"),
        Value::WholeSeconds => assign("u32", "value"),
        Value::Selection => assign("impl ToString", "Selection::Text(value.to_string())"),
        Value::Named(taken) => assign(&format!("super::{taken}"), "value"),
        Value::Texts => (name, "one: impl Into<String>".into(), format!("{held}.push(one.into())")),
        Value::Pairs => (
            // `indexes` is set by `index`.
            name.strip_suffix("es").unwrap_or(name),
            "name: impl Into<String>, value: impl Into<String>".into(),
            format!("{held}.insert(name.into(), value.into())"),
        ),
    };
    let adds = if matches!(field.value, Value::Texts | Value::Pairs) {
        " Each call adds one."
    } else {
        ""
    };
    let doc = field.whole_doc();
    format!(
        "    /// {doc}{adds}\n    #[must_use]\n    pub fn {method}(mut self, {parameters}) -> Self {{\n        \
         self.{name}{change};\n        self\n    }}\n"
    )
}

fn dispatch(api: &Api) -> String {
    let handles: String = api.handles.iter().map(target).collect();
    let records: String = api.records.iter().map(|it| conversion(api, it)).collect();
    format!(
        "//! {NOTICE}

#![allow(unused_variables, unreachable_code, clippy::all)]

use std::sync::Arc;

use super::api;
use super::arguments::{{Argument, Arguments, Dialect}};
use super::operation::Pending;
use super::value::{{Target, Value}};
use crate::{{Error, Result}};
{handles}{records}"
    )
}

fn target(Handle { name, calls }: &Handle) -> String {
    let arm = |call @ Call { method, parameters, .. }: &Call| {
        let take = |(name, _): &(String, _)| format!("let r#{name} = given.take({name:?})?; ");
        let taken: String = parameters.iter().map(take).collect();
        let made = format!("self.{method}({})", listed(parameters, |name, _| format!("r#{name}")));
        let value = match (call.is_async, call.can_fail) {
            (true, true) => format!("Pending::new(async move {{ {made}.await }})"),
            (true, false) => format!("Pending::new(async move {{ Ok({made}.await) }})"),
            (false, true) => format!("{made}?"),
            (false, false) => made,
        };
        format!("            {method:?} => {{ {taken}{value}.into() }}\n")
    };
    let arms: String = calls.iter().map(arm).collect();
    format!(
        "
impl Target for api::{name} {{
    fn call(self: Arc<Self>, method: &str, given: &mut Arguments<'_>) -> Result<Value> {{
        Ok(match method {{
{arms}            _ => return Err(Error::invalid(format!(\"a {name} has no call {{method}}\"))),
        }})
    }}
}}
"
    )
}

/// A record is either an argument or a result.
fn conversion(api: &Api, Record { name, fields }: &Record) -> String {
    let mut parameters = api.handles.iter().flat_map(|it| &it.calls).flat_map(|it| &it.parameters);
    if !parameters.any(|(_, it)| it.name() == name) {
        let fields = listed(fields, |name, _| format!("it.{name}.into()"));
        return format!(
            "\nimpl From<api::{name}> for Value {{\n    \
             fn from(it: api::{name}) -> Self {{ Self::Record(vec![{fields}]) }}\n}}\n"
        );
    }
    let fields = listed(fields, |name, _| format!("{name}: given.take({name:?})?"));
    format!(
        "
impl Argument for api::{name} {{
    const NEEDED: &str = \"a {name}\";

    fn read(value: Value, dialect: &Dialect) -> Option<Result<Self>> {{
        Arguments::within(value, dialect).map(|mut given| Ok(Self {{ {fields} }}))
    }}
}}
"
    )
}
