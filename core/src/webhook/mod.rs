//! A TLS server for admission webhooks.
//!
//! - A handler that fails or runs out of time refuses the request, before the API server gives up.
//! - What a handler raised goes to the log, and never to whoever asked.
//! - A renewed certificate serves from the next handshake. While its files are bad, the last good one does.

mod certificate;
mod review;
mod server;

pub(crate) use self::certificate::Certificate;
pub(crate) use self::review::Role;
pub use self::review::{Admission, GroupVersionKind, GroupVersionResource, Reviewer, Verdict};
pub(crate) use self::server::{Routes, Server};
