//! The one way in for every binding. It is no part of the public API.
//!
//! A binding converts its arguments to [`Value`]s, names a method of a [`Handle`], and converts the
//! result. The methods are declared in `api`, from which `make bindings` writes the dispatch and each
//! language's typed declarations.
//!
//! No call panics, and no thread of the core ever enters a host. A call that has to wait returns an
//! operation, which the host polls.

mod api;
mod arguments;
mod calls;
mod command;
#[rustfmt::skip]
mod dispatch;
mod documents;
mod durations;
mod function;
mod liveness;
mod logs;
mod operation;
pub mod selectors;
mod value;

use std::borrow::Cow;
use std::panic::{AssertUnwindSafe, catch_unwind};

pub use self::arguments::Dialect;
pub use self::logs::{after_fork, fork_depth};
pub use self::value::{Handle, Value};
pub use crate::facade::Selection;
use crate::object::Object;
use crate::store::Event;
use crate::{Error, Result};

/// The keys of a JSON object, each with the text of its value. Anything else has none.
pub fn members(object: &str) -> impl Iterator<Item = (Cow<'_, str>, &str)> {
    crate::json::members(object).map(|member| (member.key(), member.value))
}

/// The text of `object` from the value of a top-level field to its end. `text` is the whole of it.
pub fn field_onwards<'a>(object: &Object, text: &'a str, name: &str) -> Option<&'a str> {
    object.field_onwards(text, name)
}

/// Whether one is a clone of the other.
pub fn is_same(one: &Object, other: &Object) -> bool {
    one.is(other)
}

/// What the subscriber last heard of the object, before a modification or a deletion.
pub fn previous(event: &Event) -> Option<&Object> {
    event.previous()
}

/// The error as JSON text.
pub fn error_document(error: &Error) -> String {
    documents::Document::to_document(error)
}

fn catching<T>(call: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(call)).map_err(|panic| Error::from_panic(&*panic))?
}
