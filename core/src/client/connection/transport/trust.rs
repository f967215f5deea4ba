//! Which server certificates to believe.

use std::path::PathBuf;
use std::sync::Arc;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::crypto::{WebPkiSupportedAlgorithms, verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{CertificateError, DigitallySignedStruct, RootCertStore, SignatureScheme};

use crate::client::connection::file;
use crate::{Error, Result};

#[derive(Clone)]
pub(crate) enum Trust {
    /// `insecure-skip-tls-verify`.
    Anyone,
    System,
    Only(Authority),
}

#[derive(Clone)]
pub(crate) struct Authority {
    certificates: Vec<CertificateDer<'static>>,
    file: Option<PathBuf>,
    with_system: bool,
}

impl Trust {
    /// Trusts the certificates of a PEM bundle, and follows the `file` that it came from.
    pub fn authority(pem: &[u8], file: Option<PathBuf>) -> Result<Self> {
        Ok(Self::Only(Authority { certificates: parse(pem)?, file, with_system: false }))
    }

    /// This trust, widened by the system's authorities.
    pub(super) fn or_system(&self) -> Self {
        match self {
            Self::Only(own) => Self::Only(Authority { with_system: true, ..own.clone() }),
            other => other.clone(),
        }
    }

    /// Reads its file again, and says whether that has changed. One in mid-rotation is ignored.
    pub(super) fn reload(&mut self) -> bool {
        let Self::Only(Authority { certificates, file: Some(path), .. }) = self else {
            return false;
        };
        match file::read("certificate authority", path).and_then(|pem| parse(&pem)) {
            Ok(new) => std::mem::replace(certificates, new) != *certificates,
            Err(error) => {
                tracing::warn!("{error}; using the last good one from {}", path.display());
                false
            }
        }
    }

    pub(super) fn verifier(
        &self,
        algorithms: WebPkiSupportedAlgorithms,
    ) -> Arc<dyn ServerCertVerifier> {
        let trusted = match self {
            Self::Anyone => Vec::new(),
            Self::Only(own) if own.with_system => [own.certificates.clone(), system()].concat(),
            Self::Only(own) => own.certificates.clone(),
            Self::System => system(),
        };
        let insecure = matches!(self, Self::Anyone);
        Arc::new(Verifier { insecure, roots: roots(&trusted), trusted, algorithms })
    }
}

/// Like kubectl, it needs one of the certificates to be sound.
fn parse(pem: &[u8]) -> Result<Vec<CertificateDer<'static>>> {
    let certificates: Vec<_> = CertificateDer::pem_slice_iter(pem).flatten().collect();
    if roots(&certificates).is_empty() {
        return Err(Error::config("the certificate authority holds no valid PEM certificate"));
    }
    Ok(certificates)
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
        let roots = &self.roots;
        let algorithms = self.algorithms.all;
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
