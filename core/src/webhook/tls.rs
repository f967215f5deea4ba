//! The server's side of TLS.

use std::path::Path;
use std::sync::Arc;

use rustls::ServerConfig;
use rustls::server::{NoServerSessionStorage, ResolvesServerCert, WebPkiClientVerifier};

use super::authority::roots;
use crate::client::read_file;
use crate::runtime::crypto_provider;
use crate::{Error, ErrorKind, Result};

/// With `client_ca`, a caller needs a certificate from a CA in that file.
pub(crate) fn tls_config(
    certificate: Arc<dyn ResolvesServerCert>,
    client_ca: Option<&Path>,
) -> Result<ServerConfig> {
    let builder = ServerConfig::builder_with_provider(crypto_provider())
        .with_safe_default_protocol_versions()
        .map_err(|cause| Error::new(ErrorKind::Internal, format!("cannot set up TLS: {cause}")))?;
    let callers = match client_ca {
        None => WebPkiClientVerifier::no_client_auth(),
        Some(path) => {
            let roots = roots(&read_file("the webhooks' client CA", path)?);
            WebPkiClientVerifier::builder_with_provider(roots, crypto_provider()).build().map_err(
                |_| Error::config(format!("the client CA {} has no certificate", path.display())),
            )?
        }
    };
    let mut config = builder.with_client_cert_verifier(callers).with_cert_resolver(certificate);
    config.alpn_protocols = vec![b"http/1.1".to_vec()];
    // A resumed session would go on under a replaced certificate.
    config.session_storage = Arc::new(NoServerSessionStorage {});
    Ok(config)
}
