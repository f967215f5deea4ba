//! The native half of the Python package. It translates values and wakes Python; the core decides.
//!
//! No thread of the core ever takes the GIL, so the interpreter may exit at any moment.

mod calls;
mod cluster;
mod context;
mod controller;
mod decode;
mod encode;
mod error;
mod event;
mod guard;
mod leadership;
mod logs;
mod object;
mod operation;
mod queue;
mod resource;
mod selector;
mod sources;
mod testing;
mod upcall;
mod watch;
mod webhooks;

#[pyo3::pymodule]
mod _native {
    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::{
        calls::Calls,
        cluster::Cluster,
        context::Context,
        controller::Controller,
        encode::dumps,
        event::RawEvent,
        guard::after_fork,
        leadership::Leadership,
        logs::{logs_ready, take_logs},
        object::{DecodeCache, Object},
        operation::{Notifier, Operation},
        queue::{Queue, Work},
        resource::{Modification, Resource, check_typed_patch, format_duration, parse_duration},
        selector::{Query, Selector},
        sources::{Feed, poll},
        testing::FakeCluster,
        watch::{Subscription, Watch},
        webhooks::Webhooks,
    };

    #[pymodule_init]
    fn init(module: &Bound<'_, PyModule>) -> PyResult<()> {
        crate::logs::install();
        module.add("VERSION", env!("CARGO_PKG_VERSION"))
    }
}
