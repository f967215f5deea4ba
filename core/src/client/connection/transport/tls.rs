//! TLS to one peer. Each handshake is a full one, with the authority and the certificate of that
//! moment.

use std::io;
use std::sync::Arc;

use parking_lot::Mutex;
use rustls::ClientConfig;
use rustls::client::Resumption;
use rustls::pki_types::ServerName;
use rustls::sign::{CertifiedKey, SingleCertAndKey};
use tokio::io::BufReader;
use tokio_rustls::TlsConnector;
use tokio_rustls::client::TlsStream;

use super::Trust;
use super::stream::Stream;
use crate::runtime::crypto_provider;
use crate::{Error, ErrorKind, Result};

/// rustls by itself asks the kernel for 4 KB at a time.
const READ_BYTES: usize = 32 << 10;

pub(super) struct Tls {
    name: ServerName<'static>,
    state: Mutex<(Trust, ClientConfig)>,
}

impl Tls {
    pub fn new(name: &str, trust: &Trust) -> Result<Self> {
        let name = ServerName::try_from(name.trim_matches(['[', ']']).to_owned())
            .map_err(|_| Error::config(format!("{name:?} is not a valid TLS server name")))?;
        let provider = crypto_provider();
        let verifier = trust.verifier(provider.signature_verification_algorithms);
        let mut config = ClientConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions()
            .map_err(|cause| {
                Error::new(ErrorKind::Internal, format!("cannot set up TLS: {cause}"))
            })?
            .dangerous()
            .with_custom_certificate_verifier(verifier)
            .with_no_client_auth();
        // A resumed session would keep the identity of a replaced certificate.
        config.resumption = Resumption::disabled();
        Ok(Self { name, state: Mutex::new((trust.clone(), config)) })
    }

    /// With the certificate authority as it is now.
    fn config(&self) -> ClientConfig {
        let (trust, config) = &mut *self.state.lock();
        if trust.reload() {
            let verifier =
                trust.verifier(config.crypto_provider().signature_verification_algorithms);
            config.dangerous().set_certificate_verifier(verifier);
        }
        config.clone()
    }

    pub async fn connect(
        &self,
        stream: Stream,
        certificate: Option<Arc<CertifiedKey>>,
        protocols: &[&str],
    ) -> io::Result<TlsStream<Stream>> {
        let stream: Stream = Box::new(BufReader::with_capacity(READ_BYTES, stream));
        let mut config = self.config();
        config.alpn_protocols = protocols.iter().map(|name| name.as_bytes().to_vec()).collect();
        if let Some(certificate) = certificate {
            config.client_auth_cert_resolver = Arc::new(SingleCertAndKey::from(certificate));
        }
        let handshake = TlsConnector::from(Arc::new(config)).connect(self.name.clone(), stream);
        handshake.await.map_err(|cause| {
            io::Error::new(cause.kind(), format!("TLS handshake failed: {cause}{}", advice(&cause)))
        })
    }
}

fn advice(cause: &io::Error) -> &'static str {
    use rustls::CertificateError::{BadSignature, NotValidForNameContext, UnknownIssuer};
    use rustls::Error::{InvalidCertificate, InvalidMessage};
    match cause.get_ref().and_then(|inner| inner.downcast_ref()) {
        Some(InvalidCertificate(UnknownIssuer | BadSignature)) => {
            "; check the cluster's certificate-authority"
        }
        Some(InvalidCertificate(NotValidForNameContext { .. })) => {
            "; check the cluster's server, or set tls-server-name"
        }
        Some(InvalidMessage(_)) => "; the peer may speak plain HTTP",
        _ => "",
    }
}
