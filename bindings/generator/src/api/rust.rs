//! The setters of the crate's options, which of them JavaScript gives in milliseconds, and the
//! dispatch of `ctx` calls.

use std::collections::BTreeSet;

use anyhow::Result;

use super::calls::{Answer, Call};
use super::description::{Api, Field, Value};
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
        ("core/src/facade/host/dispatch.rs", dispatch(api)),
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
    let arm = |call: &Call| {
        let method = &call.method;
        let arguments = call
            .list(|_, _| "Argument::take(texts)?".into(), call.has_options.then_some("options"));
        let convert = match call.answer {
            Answer::Nothing => ".map(|()| None)",
            Answer::Object => ".map(Some)",
            Answer::MaybeObject => "",
        };
        format!("            {method:?} => self.{method}({arguments}).await{convert},\n")
    };
    let arms: String = api.calls.iter().map(arm).collect();
    format!(
        "//! {NOTICE}

use super::context_calls::{{Argument, ContextCalls}};
use crate::client::RequestOptions;
use crate::object::Object;
use crate::{{Error, Result}};

impl ContextCalls {{
    /// The one way in for every binding.
    pub async fn call(self, method: &str, arguments: Vec<String>, options: RequestOptions) -> Result<Option<Object>> {{
        let texts = &mut arguments.into_iter();
        match method {{
{arms}            _ => Err(Error::invalid(format!(\"a context has no call {{method}}\"))),
        }}
    }}
}}
"
    )
}
