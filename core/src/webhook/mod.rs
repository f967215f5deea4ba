//! A TLS server for admission and conversion webhooks.
//!
//! - A handler that fails or runs out of time refuses the request, before the API server gives up.
//! - What a handler raised goes to the log, and never to whoever asked.
//! - A renewed certificate serves from the next handshake. While its files are bad, the last good one does.

mod authority;
mod bundles;
mod certificate;
mod conversion;
mod finalizers;
mod keeper;
mod renewal;
mod review;
mod server;
mod service_name;
mod tls;

pub(crate) use self::bundles::BundleHolder;
pub(crate) use self::certificate::Certificate;
pub use self::conversion::Converter;
pub(crate) use self::finalizers::IsOwnFinalizer;
pub(crate) use self::keeper::Keeper;
pub(crate) use self::review::Role;
pub use self::review::{Admission, GroupVersionKind, GroupVersionResource, Reviewer, Verdict};
#[cfg(feature = "host")]
pub(crate) use self::server::SERVING_PATH;
pub(crate) use self::server::{Handler, Route, Routes, Server, ServerSettings};
pub(crate) use self::service_name::ServiceName;
pub(crate) use self::tls::tls_config;
