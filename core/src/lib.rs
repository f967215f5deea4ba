//! Kubernetes informers and controllers.

mod error;

pub use error::{Error, ErrorKind, Result};
