//! Which server certificates to believe.

use std::sync::Arc;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::crypto::{WebPkiSupportedAlgorithms, verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{CertificateError, DigitallySignedStruct, RootCertStore, SignatureScheme};

use crate::{Error, Result};

#[derive(Clone)]
pub(crate) enum Trust {
    /// `insecure-skip-tls-verify`.
    Anyone,
    System,
    Only(Vec<CertificateDer<'static>>),
}

impl Trust {
    /// Trusts the certificates of a PEM bundle. Like kubectl, it needs one of them to be sound.
    pub fn authority(pem: &[u8]) -> Result<Self> {
        let certificates: Vec<_> = CertificateDer::pem_slice_iter(pem).flatten().collect();
        if roots(&certificates).is_empty() {
            return Err(Error::config("the certificate authority holds no valid PEM certificate"));
        }
        Ok(Self::Only(certificates))
    }

    /// This trust, widened by the system's authorities.
    pub(super) fn or_system(&self) -> Self {
        match self {
            Self::Only(own) => Self::Only([own.clone(), system()].concat()),
            other => other.clone(),
        }
    }

    pub(super) fn verifier(
        &self,
        algorithms: WebPkiSupportedAlgorithms,
    ) -> Arc<dyn ServerCertVerifier> {
        let trusted = match self {
            Self::Anyone => Vec::new(),
            Self::Only(own) => own.clone(),
            Self::System => system(),
        };
        let insecure = matches!(self, Self::Anyone);
        Arc::new(Verifier { insecure, roots: roots(&trusted), trusted, algorithms })
    }
}

fn system() -> Vec<CertificateDer<'static>> {
    let found = rustls_native_certs::load_native_certs();
    for error in &found.errors {
        tracing::warn!("cannot load some of the system's certificate authorities: {error}");
    }
    found.certs
}

fn roots(certificates: &[CertificateDer<'static>]) -> RootCertStore {
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(certificates.iter().cloned());
    roots
}

/// rustls' usual checks, except that a certificate may vouch for itself, as in Go.
#[derive(Debug)]
struct Verifier {
    insecure: bool,
    trusted: Vec<CertificateDer<'static>>,
    roots: RootCertStore,
    algorithms: WebPkiSupportedAlgorithms,
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        leaf: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        _ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        if self.insecure {
            return Ok(ServerCertVerified::assertion());
        }
        let parsed = ParsedCertificate::try_from(leaf)?;
        let (roots, algorithms) = (&self.roots, self.algorithms.all);
        match verify_server_cert_signed_by_trust_anchor(
            &parsed,
            roots,
            intermediates,
            now,
            algorithms,
        ) {
            Err(error) if is_about_issuer(&error) && self.trusted.contains(leaf) => {}
            verdict => verdict?,
        }
        verify_server_name(&parsed, name)?;
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        leaf: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        if self.insecure {
            return Ok(HandshakeSignatureValid::assertion());
        }
        verify_tls12_signature(message, leaf, signature, &self.algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        leaf: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        if self.insecure {
            return Ok(HandshakeSignatureValid::assertion());
        }
        verify_tls13_signature(message, leaf, signature, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}

/// The dates are checked before any of these can arise. `Other` is a CA's certificate used by a
/// server, which is what `openssl req -x509` makes.
fn is_about_issuer(error: &rustls::Error) -> bool {
    use CertificateError::{BadSignature, Other, UnknownIssuer};
    matches!(error, rustls::Error::InvalidCertificate(UnknownIssuer | BadSignature | Other(_)))
}
