//! The addon of the npm package. It translates values and wakes Node; the core decides.
//!
//! Objects, options and errors cross as JSON text, and durations as seconds. `lib/native.ts`
//! declares the same classes for TypeScript.

mod calls;
mod cluster;
mod context;
mod controller;
mod integers;
mod leadership;
mod logs;
mod operation;
mod queue;
mod resource;
mod selectors;
mod sources;
mod testing;
mod text;
mod watch;
mod webhooks;

pub use self::{cluster::*, logs::*, selectors::*, sources::*, testing::*, watch::*, webhooks::*};

use deckwatch::host::{Document, in_camel_case};

/// Runs a call into the core. An error's document becomes the message of what is thrown.
fn throwing<T>(call: impl FnOnce() -> deckwatch::Result<T>) -> napi::Result<T> {
    call().map_err(|error| napi::Error::from_reason(in_camel_case(error).to_document()))
}
