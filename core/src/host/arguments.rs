//! Reads a call's arguments as the types that its declaration names.

use std::any::Any;
use std::borrow::Cow;
use std::sync::Arc;
use std::time::Duration;

use super::value::{Target, Value};
use crate::controller::EventLevel;
use crate::facade::{Options, duration};
use crate::object::Object;
use crate::{Error, Result, json};

/// How one host spells things.
pub struct Dialect {
    /// Whether its options are in camel case, with durations in milliseconds.
    pub camel_case: bool,
    /// The text that it is given for an object.
    pub text_of: fn(&Object) -> Cow<'_, str>,
}

impl Dialect {
    /// Options in snake case, and objects as the server wrote them.
    pub const PLAIN: Self = Self { camel_case: false, text_of: Object::json };
}

pub(super) struct Arguments<'a> {
    values: std::vec::IntoIter<Value>,
    dialect: &'a Dialect,
}

impl<'a> Arguments<'a> {
    pub(super) fn new(values: Vec<Value>, dialect: &'a Dialect) -> Self {
        Self { values: values.into_iter(), dialect }
    }

    /// The fields of a record.
    pub(super) fn within(value: Value, dialect: &'a Dialect) -> Option<Self> {
        let (Value::List(fields) | Value::Record(fields)) = value else { return None };
        Some(Self::new(fields, dialect))
    }

    pub(super) fn take<T: Argument>(&mut self, name: &str) -> Result<T> {
        T::read(self.values.next().unwrap_or(Value::Null), self.dialect).unwrap_or_else(|| {
            Err(Error::invalid(format!("`{name}` has the wrong type: {} is needed", T::NEEDED)))
        })
    }
}

pub(super) trait Argument: Sized {
    const NEEDED: &str;

    /// `None` if the value has another type.
    fn read(value: Value, dialect: &Dialect) -> Option<Result<Self>>;
}

/// A time-out. One that has already passed allows one look.
pub(super) struct Timeout(pub Duration);

/// A key or an index's value, which a host may give as a number or a boolean.
pub(super) struct Scalar(pub String);

/// A program and its arguments.
pub(super) struct Command(pub Vec<String>);

/// What a program reads, which a host may give as text.
pub(super) struct Input(pub Vec<u8>);

/// An object that the host was given, and now hands back.
pub(super) enum Shown {
    Object(Object),
    Text { key: String, text: Vec<u8>, text_of: fn(&Object) -> Cow<'_, str> },
}

macro_rules! argument {
    ($($type:ty, $needed:literal: $($pattern:pat $(if $guard:expr)? => $read:expr),+;)*) => {$(
        impl Argument for $type {
            const NEEDED: &str = $needed;

            fn read(value: Value, _: &Dialect) -> Option<Result<Self>> {
                match value {
                    $($pattern $(if $guard)? => Some($read),)+
                    _ => None,
                }
            }
        }
    )*};
}

// JavaScript has one type of number.
argument! {
    bool, "a boolean": Value::Bool(it) => Ok(it);
    String, "a string": Value::Text(it) => Ok(it);
    bytes::Bytes, "a sequence of bytes": Value::Bytes(it) => Ok(it.into());
    i64, "a whole number": Value::Int(it) => Ok(it),
        Value::Float(it) if it.fract() == 0.0 => Ok(it as i64);
    u64, "a whole number": Value::Int(it @ 0..) => Ok(it.cast_unsigned()),
        Value::Float(it @ 0.0..) if it.fract() == 0.0 => Ok(it as u64);
    Input, "a string or a sequence of bytes": Value::Bytes(it) => Ok(Input(it)),
        Value::Text(it) => Ok(Input(it.into()));
    EventLevel, "a string": Value::Text(it) => it.parse();
    Scalar, "a string, a number or a boolean": Value::Text(it) => Ok(Scalar(it)),
        Value::Bool(it) => Ok(Scalar(it.to_string())),
        Value::Int(it) => Ok(Scalar(it.to_string())),
        Value::Float(it) => Ok(Scalar(serde_json::Value::from(it).to_string())),
        Value::Other(it) => Ok(Scalar(json::string(&it).map(String::from).unwrap_or(it)));
}

/// Seconds, which Python may give as a `timedelta`.
impl Argument for f64 {
    const NEEDED: &str = "a number";

    fn read(value: Value, _: &Dialect) -> Option<Result<Self>> {
        match value {
            Value::Float(it) => Some(Ok(it)),
            Value::Int(it) => Some(Ok(it as Self)),
            Value::Other(it) => json::seconds_in(&serde_json::from_str(&it).ok()?).map(Ok),
            _ => None,
        }
    }
}

impl Argument for Duration {
    const NEEDED: &str = f64::NEEDED;

    fn read(value: Value, dialect: &Dialect) -> Option<Result<Self>> {
        Some(f64::read(value, dialect)?.and_then(duration))
    }
}

impl Argument for Timeout {
    const NEEDED: &str = f64::NEEDED;

    fn read(value: Value, dialect: &Dialect) -> Option<Result<Self>> {
        Some(f64::read(value, dialect)?.and_then(|it| duration(it.clamp(0.0, f64::MAX))).map(Self))
    }
}

impl Argument for Command {
    const NEEDED: &str = "a list of strings";

    fn read(value: Value, dialect: &Dialect) -> Option<Result<Self>> {
        if matches!(value, Value::Text(_)) {
            let error = Error::invalid("the command is one string, and no shell splits it");
            return Some(Err(error.advice(r#"give a list, such as ["ls", "-l"]"#)));
        }
        Some(Vec::read(value, dialect)?.map(Self))
    }
}

impl Argument for Shown {
    const NEEDED: &str = "an object";

    fn read(value: Value, dialect: &Dialect) -> Option<Result<Self>> {
        if let Value::Object(object) = value {
            return Some(Ok(Self::Object(object)));
        }
        let mut row = Arguments::within(value, dialect)?.values;
        let Value::Text(key) = row.next()? else { return None };
        let text = match row.next()? {
            Value::Text(text) => text.into_bytes(),
            Value::Bytes(text) => text,
            _ => return None,
        };
        Some(Ok(Self::Text { key, text, text_of: dialect.text_of }))
    }
}

impl<T: Options> Argument for T {
    const NEEDED: &str = "a mapping";

    fn read(value: Value, dialect: &Dialect) -> Option<Result<Self>> {
        let (Value::Text(document) | Value::Other(document)) = value else { return None };
        Some(if dialect.camel_case {
            T::from_camel_case(&document)
        } else {
            T::from_json(&document)
        })
    }
}

impl<T: Argument> Argument for Option<T> {
    const NEEDED: &str = T::NEEDED;

    fn read(value: Value, dialect: &Dialect) -> Option<Result<Self>> {
        match value {
            Value::Null => Some(Ok(None)),
            value => Some(T::read(value, dialect)?.map(Some)),
        }
    }
}

impl<T: Argument> Argument for Vec<T> {
    const NEEDED: &str = "a list of another type";

    fn read(value: Value, dialect: &Dialect) -> Option<Result<Self>> {
        Arguments::within(value, dialect)?.values.map(|item| T::read(item, dialect)).collect()
    }
}

impl<T: Target> Argument for Arc<T> {
    const NEEDED: &str = "a handle of another type";

    fn read(value: Value, _: &Dialect) -> Option<Result<Self>> {
        let Value::Handle(handle) = value else { return None };
        (handle.0 as Arc<dyn Any + Send + Sync>).downcast().ok().map(Ok)
    }
}
