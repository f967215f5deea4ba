//! A TLS server for admission webhooks.

mod certificate;
mod review;
mod server;

pub(crate) use self::certificate::Certificate;
pub(crate) use self::review::Role;
pub use self::review::{Admission, Reviewer, Verdict};
pub(crate) use self::server::{Routes, Server};
