//! The native half of the Python package. It translates values and wakes Python; the core decides.
//!
//! No thread of the core ever takes the GIL, so the interpreter may exit at any moment.

mod decode;
mod encode;
mod error;
mod event;
mod fields;
mod handle;
mod object;
mod selector;
mod tree;
mod upcall;
mod value;

#[pyo3::pymodule]
mod _native {
    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::{
        encode::dumps,
        event::{RawEvent, take_event},
        handle::{after_fork, notifier},
        object::Object,
        selector::{Query, Selector},
    };

    #[pymodule_init]
    fn init(module: &Bound<'_, PyModule>) -> PyResult<()> {
        module.add("LIBRARY", crate::handle::Handle::library())?;
        module.add("VERSION", env!("CARGO_PKG_VERSION"))
    }
}
