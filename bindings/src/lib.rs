//! The core for Kotlin and C#, through uniffi. It translates values; the core decides.
//!
//! Objects, options and errors cross as JSON text, and durations as seconds. Nothing here is async
//! or calls back: a host polls each operation, and keeps one thread of its own waiting at a notifier.

mod calls;
mod cluster;
mod context;
mod controller;
mod leadership;
mod logs;
mod operation;
mod queue;
mod resource;
mod selectors;
mod sources;
mod testing;
mod values;
mod watch;
mod webhooks;

uniffi::setup_scaffolding!();
