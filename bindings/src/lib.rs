//! The core for Kotlin and C#, through uniffi. It translates values; the core decides.
//!
//! `Interop/Wire.cs` reads and writes the same forms, and relies on the order of these variants.

use std::fmt;
use std::sync::Arc;

use deckwatch::host::{self, Dialect, Handle, Value};
use deckwatch::{Error, Object};

uniffi::setup_scaffolding!();

#[derive(uniffi::Enum)]
enum NativeValue {
    Absent,
    Flag(bool),
    Whole(i64),
    Fraction(f64),
    Text(String),
    Bytes(Vec<u8>),
    Items(Vec<NativeValue>),
    Held(Arc<NativeHandle>),
    Row(NativeRow),
    Event(NativeEvent),
}

#[derive(uniffi::Object)]
struct NativeHandle(Handle);

#[derive(uniffi::Record)]
struct NativeRow {
    key: String,
    body: String,
}

#[derive(uniffi::Record)]
struct NativeEvent {
    kind: String,
    row: Option<NativeRow>,
    /// What was last heard of the object.
    previous: Option<String>,
    initial: bool,
    missed: bool,
}

/// Its message is the error's document.
#[derive(Debug, uniffi::Error)]
#[uniffi(flat_error)]
enum NativeError {
    Failed(Error),
}

impl fmt::Display for NativeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self::Failed(error) = self;
        f.write_str(&host::error_document(error))
    }
}

/// `request` is a handle, or nothing for the library; the name of its method; and the arguments.
#[uniffi::export]
fn dispatch(request: Vec<NativeValue>) -> Result<NativeValue, NativeError> {
    let mut request = request.into_iter().map(inbound);
    let handle = if let Some(Value::Handle(it)) = request.next() { it } else { Handle::library() };
    let method = if let Some(Value::Text(it)) = request.next() { it } else { String::new() };
    handle
        .call(&method, request.collect(), &Dialect::PLAIN)
        .map(outbound)
        .map_err(NativeError::Failed)
}

fn inbound(value: NativeValue) -> Value {
    match value {
        NativeValue::Absent | NativeValue::Event(_) => Value::Null,
        NativeValue::Flag(it) => Value::Bool(it),
        NativeValue::Whole(it) => Value::Int(it),
        NativeValue::Fraction(it) => Value::Float(it),
        NativeValue::Text(it) => Value::Text(it),
        NativeValue::Bytes(it) => Value::Bytes(it),
        NativeValue::Items(all) => Value::List(all.into_iter().map(inbound).collect()),
        NativeValue::Held(it) => Value::Handle(it.0.clone()),
        NativeValue::Row(it) => Value::Record(vec![it.key.into(), it.body.into()]),
    }
}

fn outbound(value: Value) -> NativeValue {
    match value {
        Value::Null => NativeValue::Absent,
        Value::Bool(it) => NativeValue::Flag(it),
        Value::Int(it) => NativeValue::Whole(it),
        Value::Float(it) => NativeValue::Fraction(it),
        Value::Text(it) | Value::Other(it) => NativeValue::Text(it),
        Value::Bytes(it) => NativeValue::Bytes(it),
        Value::List(all) | Value::Record(all) => {
            NativeValue::Items(all.into_iter().map(outbound).collect())
        }
        Value::Handle(it) => NativeValue::Held(Arc::new(NativeHandle(it))),
        Value::Object(it) => NativeValue::Row(row(&it)),
        Value::Event(it) => NativeValue::Event(NativeEvent {
            kind: it.kind().as_str().to_owned(),
            row: it.object().map(row),
            previous: host::previous(&it).map(|it| it.json().into_owned()),
            initial: it.is_initial(),
            missed: it.is_missed(),
        }),
    }
}

fn row(object: &Object) -> NativeRow {
    NativeRow { key: object.key().to_owned(), body: object.json().into_owned() }
}
