//! The cryptography behind all TLS here.

use std::sync::Arc;

use rustls::crypto::CryptoProvider;

/// The process-wide default provider belongs to the host.
#[allow(deprecated, reason = "ring lacks post-quantum key exchange, but builds anywhere")]
pub(crate) fn crypto_provider() -> Arc<CryptoProvider> {
    Arc::new(rustls::crypto::ring::default_provider())
}
