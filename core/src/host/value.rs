//! What crosses between a host and the core.

use std::any::Any;
use std::sync::Arc;

use super::api::{Library, Notifier};
use super::arguments::{Arguments, Dialect};
use super::logs::LogQueue;
use super::operation::Wakeups;
use crate::Result;
use crate::facade::in_camel_case;
use crate::object::Object;
use crate::store::Event;

/// An argument or a result.
#[derive(Clone)]
pub enum Value {
    /// Nothing, or what is optional and absent.
    Null,
    /// True or false.
    Bool(bool),
    /// A whole number.
    Int(i64),
    /// Any number. A duration is in seconds.
    Float(f64),
    /// Text, which for options, bodies and reports is JSON.
    Text(String),
    /// Bytes.
    Bytes(Vec<u8>),
    /// Any other value of the host's, as JSON. It passes for options and for keys, never for text.
    Other(String),
    /// An object, which a binding may show without decoding it.
    Object(Object),
    /// An event.
    Event(Event),
    /// Values of one type.
    List(Vec<Value>),
    /// The fields of a struct, in order.
    Record(Vec<Value>),
    /// Something with methods. A stream is one with `ready` and `take`.
    Handle(Handle),
}

/// What a handle leads to. `make bindings` implements it.
pub(super) trait Target: Any + Send + Sync {
    fn call(self: Arc<Self>, method: &str, given: &mut Arguments<'_>) -> Result<Value>;
}

/// A host's reference to something of the core's, which lives until the last one is dropped.
#[derive(Clone)]
pub struct Handle(pub(super) Arc<dyn Target>);

impl Handle {
    /// The first handle, whose methods give all others. From now on log records are kept.
    pub fn library() -> Self {
        LogQueue::install();
        Self(Arc::new(Library))
    }

    /// What operations tell when they can go on. `signal` is called on any thread, and must
    /// neither block nor enter the host.
    pub fn notifier(signal: impl Fn() + Send + Sync + 'static) -> Self {
        Self(Arc::new(Notifier { wakeups: Wakeups::new(signal), signals: None }))
    }

    /// Calls a method by its name in the core. A panic comes back as an error.
    pub fn call(&self, method: &str, arguments: Vec<Value>, dialect: &Dialect) -> Result<Value> {
        let mut given = Arguments::new(arguments, dialect);
        let outcome = super::catching(|| self.0.clone().call(method, &mut given));
        if dialect.camel_case { outcome.map_err(in_camel_case) } else { outcome }
    }
}

macro_rules! into_value {
    ($($type:ty: |$it:pat_param| $value:expr,)*) => {$(
        impl From<$type> for Value {
            fn from($it: $type) -> Self {
                $value
            }
        }
    )*};
}

into_value! {
    (): |()| Self::Null,
    bool: |it| Self::Bool(it),
    i32: |it| Self::Int(it.into()),
    i64: |it| Self::Int(it),
    u32: |it| Self::Int(it.into()),
    u64: |it| Self::Int(it.cast_signed()),
    usize: |it| Self::Int(it as i64),
    f64: |it| Self::Float(it),
    &str: |it| Self::Text(it.to_owned()),
    String: |it| Self::Text(it),
    bytes::Bytes: |it| Self::Bytes(it.into()),
    Object: |it| Self::Object(it),
    Event: |it| Self::Event(it),
}

impl<T: Into<Self>> From<Option<T>> for Value {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, Into::into)
    }
}

impl<T: Into<Self>> From<Vec<T>> for Value {
    fn from(items: Vec<T>) -> Self {
        Self::List(items.into_iter().map(Into::into).collect())
    }
}

impl<T: Target> From<T> for Value {
    fn from(target: T) -> Self {
        Self::Handle(Handle(Arc::new(target)))
    }
}
