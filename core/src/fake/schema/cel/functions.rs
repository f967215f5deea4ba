//! The functions that a rule may call: the library's, and those that it lacks or reads otherwise.
//!
//! <https://kubernetes.io/docs/reference/using-api/cel/#cel-options-language-features-and-libraries>

use std::sync::{Arc, LazyLock};

use kube_cel::KubeCelExt;
use kube_cel::cel::extractors::This;
use kube_cel::cel::{Context, ExecutionError, ResolveResult, Value};

use crate::fake::schema::formats::Url;
use crate::fake::schema::patterns;

type Text = Arc<String>;

pub(super) fn context() -> &'static Context<'static> {
    static CONTEXT: LazyLock<Context<'static>> = LazyLock::new(|| {
        let mut context = Context::default().with_all();
        context.add_function("size", size);
        context.add_function("matches", matches);
        context.add_function("type", type_of);
        for name in ["bool", "int", "double", "string", "list", "map"] {
            context.add_variable_from_value(name, name);
        }
        // The library's URLs would bring two dozen crates. Here one stays text.
        context.add_function("isURL", |text: Text| Url::parse(&text).is_some());
        context.add_function("url", |text: Text| of_url(&text, |_| &text));
        context.add_function("getScheme", |This(it): This<Text>| of_url(&it, |url| url.scheme));
        context.add_function("getHost", |This(it): This<Text>| of_url(&it, |url| url.host));
        context.add_function("getHostname", |This(it): This<Text>| of_url(&it, |url| url.hostname));
        context.add_function("getPort", |This(it): This<Text>| of_url(&it, |url| url.port));
        context
    });
    &CONTEXT
}

/// The library counts a string's bytes.
fn size(This(value): This<Value>) -> ResolveResult {
    let size = match value {
        Value::String(text) => text.chars().count(),
        Value::Bytes(bytes) => bytes.len(),
        Value::List(items) => items.len(),
        Value::Map(members) => members.map.len(),
        _ => return Err(ExecutionError::NoSuchOverload),
    };
    Ok(Value::Int(size as i64))
}

/// The library compiles the pattern at each call, and not as Go reads it.
fn matches(This(text): This<Text>, pattern: Text) -> ResolveResult {
    let pattern = patterns::compiled(&pattern).ok_or(ExecutionError::NoSuchOverload)?;
    Ok(Value::Bool(pattern.is_match(&text)))
}

/// A type is its name, which is enough for `type(self) == string`.
fn type_of(value: Value) -> ResolveResult {
    Ok(Value::from(match value {
        Value::Bool(_) => "bool",
        Value::Int(_) => "int",
        Value::Float(_) => "double",
        Value::String(_) => "string",
        Value::List(_) => "list",
        Value::Map(_) => "map",
        _ => return Err(ExecutionError::NoSuchOverload),
    }))
}

fn of_url<'a>(text: &'a str, part: impl Fn(Url<'a>) -> &'a str) -> ResolveResult {
    Url::parse(text).map(|url| part(url).into()).ok_or(ExecutionError::NoSuchOverload)
}
