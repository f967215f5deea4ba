//! Every call that a binding can make, declared once.
//!
//! `make bindings` reads these files. A struct whose fields are all `pub` is a record. Any other is a
//! handle, and each `pub fn` of it is a call; an `async fn` returns an operation. The `async fn`s
//! of [`Context`] and [`Resource`] also become public methods in every language, with their doc text,
//! unless they are `doc(hidden)`.

mod check;
mod cluster;
mod command;
mod context;
mod controller;
mod definitions;
mod functions;
mod groups;
mod library;
mod listing;
mod monitoring;
mod pods;
mod queue;
mod resource;
mod testing;
mod waiting;
mod watch;

pub(super) use self::{
    check::*, cluster::*, command::*, context::*, controller::*, functions::*, groups::*,
    library::*, listing::*, monitoring::*, pods::*, queue::*, resource::*, testing::*, waiting::*,
    watch::*,
};

/// JSON text. A binding converts its models by the rules for each of these.
type Body = String;
type Patch = String;
type Target = String;
