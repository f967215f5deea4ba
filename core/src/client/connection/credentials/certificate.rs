//! Reads certificates and their keys from PEM. No error quotes a key.

use std::sync::Arc;

use rustls::crypto::ring::sign::any_supported_type;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::sign::CertifiedKey;
use sec1::EcPrivateKey;
use sec1::der::asn1::{AnyRef, BitStringRef};
use sec1::der::{Decode, Encode, Reader, SliceReader};
use sec1::pkcs8::PrivateKeyInfo;

use crate::{Error, Result};

/// Parses a PEM chain and its key. The parsers' own errors are dropped: they can quote the key.
///
/// `role` is `client` or `serving`.
pub(crate) fn parse(role: &str, chain: &[u8], key: &[u8]) -> Result<Arc<CertifiedKey>> {
    let chain: Vec<_> = CertificateDer::pem_slice_iter(chain).map_while(|der| der.ok()).collect();
    let leaf =
        chain.first().ok_or_else(|| Error::config(format!("the {role} certificate is not PEM")))?;
    let key = PrivateKeyDer::from_pem_slice(key).map_err(|_| {
        Error::config(format!("the {role} key is not an unencrypted PEM private key"))
    })?;

    // kubectl goes by the content, and some tools write the wrong label.
    let load = |der: &[u8]| any_supported_type(&PrivateKeyDer::try_from(der).ok()?).ok();
    let der = key.secret_der();
    // rustls' own comparison cannot parse an X.509 v1 certificate, which the server accepts.
    let certified = webpki::anchor_from_trusted_cert(leaf)
        .map_err(|_| Error::config(format!("the {role} certificate is not valid X.509")))?
        .subject_public_key_info;
    let key =
        load(der).or_else(|| load(&with_public_point(der, &certified)?)).ok_or_else(|| {
            Error::config(format!("the {role} key is not supported"))
                .advice("use RSA of 2048 to 4096 bits, ECDSA P-256 or P-384, or Ed25519")
        })?;

    if key.public_key().is_some_and(|public| !public.ends_with(&certified)) {
        return Err(Error::config(format!("the {role} key does not match the {role} certificate")));
    }
    Ok(Arc::new(CertifiedKey::new(chain, key)))
}

/// Rewrites an EC key as SEC1, with the public point from its certificate's `SubjectPublicKeyInfo`.
///
/// The point is optional and Java leaves it out, but ring needs it, and checks it against the key.
fn with_public_point(key: &[u8], certified: &[u8]) -> Option<Vec<u8>> {
    let mut fields = SliceReader::new(certified).ok()?;
    let _algorithm: AnyRef<'_> = fields.decode().ok()?;
    let point: BitStringRef<'_> = fields.decode().ok()?;
    let key = PrivateKeyInfo::from_der(key).map_or(key, |wrapped| wrapped.private_key);
    EcPrivateKey { public_key: point.as_bytes(), ..EcPrivateKey::from_der(key).ok()? }.to_der().ok()
}
