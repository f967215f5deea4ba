//! Makes and checks a serving certificate with a CA of its own.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use rcgen::{
    BasicConstraints, CertificateParams, CertifiedIssuer, DnType, ExtendedKeyUsagePurpose, IsCa,
    KeyPair, KeyUsagePurpose,
};
use rustls::client::WebPkiServerVerifier;
use rustls::client::danger::ServerCertVerifier;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::sign::CertifiedKey;
use rustls::{CertificateError, RootCertStore};

use crate::client::parse_certificate;
use crate::runtime::crypto_provider;
use crate::{Error, ErrorKind, Result};

/// How far an API server's clock may be behind ours.
const CLOCK_SKEW: Duration = Duration::from_secs(3600);

/// All in PEM. It has no `Debug`, so that the key cannot reach a log.
#[derive(Clone, PartialEq)]
pub(super) struct Issued {
    pub ca: String,
    pub cert: String,
    pub key: String,
}

impl Issued {
    /// The CA signs this one certificate, and then its key is dropped.
    pub(super) fn new(host: &str, lifetime: Duration) -> Result<Self> {
        Self::sign(host, lifetime).map_err(|cause| {
            Error::new(ErrorKind::Internal, format!("cannot make a certificate: {cause}"))
        })
    }

    fn sign(host: &str, lifetime: Duration) -> Result<Self, rcgen::Error> {
        let now = SystemTime::now();
        let params = |hosts: Vec<String>, name: String| {
            let mut params = CertificateParams::new(hosts)?;
            params.distinguished_name.push(DnType::CommonName, name);
            params.not_before = (now - CLOCK_SKEW).into();
            params.not_after = (now + lifetime).into();
            Ok::<_, rcgen::Error>(params)
        };
        // A bundle holds two CAs during a renewal, and verifiers find one by its name.
        let mut ca = params(vec![], format!("deckwatch CA {:016x}", fastrand::u64(..)))?;
        ca.is_ca = IsCa::Ca(BasicConstraints::Constrained(0));
        ca.key_usages = vec![KeyUsagePurpose::KeyCertSign];
        let ca = CertifiedIssuer::self_signed(ca, KeyPair::generate()?)?;

        let mut leaf = params(vec![host.into()], "deckwatch webhooks".into())?;
        leaf.key_usages = vec![KeyUsagePurpose::DigitalSignature];
        leaf.extended_key_usages = vec![ExtendedKeyUsagePurpose::ServerAuth];
        leaf.use_authority_key_identifier_extension = true;
        let key = KeyPair::generate()?;
        let cert = leaf.signed_by(&key, &ca)?;
        Ok(Self { ca: ca.pem(), cert: cert.pem(), key: key.serialize_pem() })
    }

    /// `None` if a caller who trusts the CA would refuse it now.
    pub(super) fn usable(&self, host: &str) -> Option<Arc<CertifiedKey>> {
        let key = parse_certificate("serving", self.cert.as_bytes(), self.key.as_bytes()).ok()?;
        let verifier = WebPkiServerVerifier::builder_with_provider(
            roots(self.ca.as_bytes()),
            crypto_provider(),
        );
        let verifier = verifier.build().ok()?;
        let host = ServerName::try_from(host).ok()?;
        match verifier.verify_server_cert(key.cert.first()?, &[], &host, &[], UnixTime::now()) {
            // A replica whose clock is behind must not replace what the others serve.
            Ok(_)
            | Err(rustls::Error::InvalidCertificate(CertificateError::NotValidYetContext {
                ..
            })) => Some(key),
            Err(_) => None,
        }
    }
}

pub(super) fn roots(pem: &[u8]) -> Arc<RootCertStore> {
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(CertificateDer::pem_slice_iter(pem).map_while(Result::ok));
    Arc::new(roots)
}
