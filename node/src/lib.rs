//! The addon of the npm package. It translates values and wakes Node; the core decides.

mod integers;
mod text;

use deckwatch::host::{self, Dialect, Value};
use napi::bindgen_prelude::*;
use napi::threadsafe_function::ThreadsafeFunctionCallMode::NonBlocking;
use napi::{Result, sys};
use napi_derive::napi;

use crate::text::{event_fields, text};

const JAVASCRIPT: Dialect = Dialect { camel_case: true, text_of: |object| text(object).into() };

/// `lib/native.ts` gives it a method for each call.
#[napi]
pub struct Handle(host::Handle);

#[napi]
impl Handle {
    /// An error's document is the message of what is thrown.
    #[napi(catch_unwind)]
    pub fn dispatch(&self, method: String, arguments: Vec<Crossing>) -> Result<Crossing> {
        let outcome =
            self.0.call(&method, arguments.into_iter().map(|it| it.0).collect(), &JAVASCRIPT);
        outcome.map(Crossing).map_err(|error| Error::from_reason(host::error_document(&error)))
    }
}

#[napi]
pub fn library() -> Handle {
    Handle(host::Handle::library())
}

/// It does not keep the process alive. Once its thread has ended, a notification does nothing.
#[napi(catch_unwind)]
pub fn notifier(notify: Function<(), ()>) -> Result<Handle> {
    let notify = notify.build_threadsafe_function::<()>().weak::<true>().build()?;
    Ok(Handle(host::Handle::notifier(move || _ = notify.call((), NonBlocking))))
}

pub struct Crossing(Value);

impl FromNapiValue for Crossing {
    unsafe fn from_napi_value(env: sys::napi_env, raw: sys::napi_value) -> Result<Self> {
        // SAFETY: the caller vouches for both, and each conversion checks the value's type.
        Ok(Self(unsafe {
            let value = Unknown::from_napi_value(env, raw)?;
            match value.get_type()? {
                ValueType::Undefined | ValueType::Null => Value::Null,
                ValueType::Boolean => Value::Bool(value.cast()?),
                ValueType::Number => Value::Float(value.cast()?),
                ValueType::String => Value::Text(value.cast()?),
                _ if value.is_array()? => {
                    Value::List(value.cast::<Vec<Self>>()?.into_iter().map(|it| it.0).collect())
                }
                _ if value.is_typedarray()? => Value::Bytes(value.cast::<Uint8Array>()?.to_vec()),
                _ if <&Handle>::validate(env, raw).is_ok() => {
                    Value::Handle(Handle::from_napi_ref(env, raw)?.0.clone())
                }
                // Options come as text, so this passes for nothing.
                _ => Value::Record(Vec::new()),
            }
        }))
    }
}

impl ToNapiValue for Crossing {
    unsafe fn to_napi_value(env: sys::napi_env, Self(value): Self) -> Result<sys::napi_value> {
        // SAFETY: the caller vouches for `env`.
        unsafe {
            match value {
                Value::Null => ToNapiValue::to_napi_value(env, ()),
                Value::Bool(it) => ToNapiValue::to_napi_value(env, it),
                Value::Int(it) => ToNapiValue::to_napi_value(env, it),
                Value::Float(it) => ToNapiValue::to_napi_value(env, it),
                Value::Text(it) | Value::Other(it) => ToNapiValue::to_napi_value(env, it),
                Value::Bytes(it) => ToNapiValue::to_napi_value(env, Buffer::from(it)),
                Value::Object(it) => ToNapiValue::to_napi_value(env, (it.key(), text(&it))),
                Value::Event(it) => ToNapiValue::to_napi_value(env, event_fields(&it)),
                Value::Handle(it) => ToNapiValue::to_napi_value(env, Handle(it)),
                Value::List(all) | Value::Record(all) => {
                    ToNapiValue::to_napi_value(env, Vec::from_iter(all.into_iter().map(Self)))
                }
            }
        }
    }
}
