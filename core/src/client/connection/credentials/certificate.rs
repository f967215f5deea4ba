//! Certificates and their keys.

use std::sync::Arc;

use rustls::crypto::ring::sign::any_supported_type;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::sign::CertifiedKey;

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
    let key = load(der).or_else(|| load(&with_public_point(der, leaf)?)).ok_or_else(|| {
        Error::config(format!("the {role} key is not supported"))
            .advice("use RSA of 2048 to 4096 bits, ECDSA P-256 or P-384, or Ed25519")
    })?;

    // rustls' own comparison cannot parse an X.509 v1 certificate, which the server accepts.
    if let Some(public) = key.public_key()
        && !leaf.windows(public.len()).any(|window| window == public.as_ref())
    {
        return Err(Error::config(format!("the {role} key does not match the {role} certificate")));
    }
    Ok(Arc::new(CertifiedKey::new(chain, key)))
}

/// Rewrites an EC key as SEC1 with the public point of `certificate`.
///
/// The point is optional and Java leaves it out, but ring needs it, and checks it against the key.
fn with_public_point(key: &[u8], certificate: &[u8]) -> Option<Vec<u8>> {
    fn field<'a>(der: &'a [u8], header: &[u8], length: u8) -> Option<&'a [u8]> {
        let start = der.windows(header.len()).position(|window| window == header)?;
        der.get(start..start + header.len() + usize::from(length))
    }
    [32, 48].into_iter().find_map(|size: u8| {
        // Version 1 and an octet string; then a bit string that holds an uncompressed point.
        let scalar = field(key, &[0x02, 1, 1, 0x04, size], size)?;
        let point = field(certificate, &[0x03, 2 * size + 2, 0, 4], 2 * size)?;
        let body = [scalar, &[0xA1, 2 * size + 4], point].concat();
        let length = u8::try_from(body.len()).ok()?;
        let header: &[u8] = if length < 0x80 { &[0x30, length] } else { &[0x30, 0x81, length] };
        Some([header, &body].concat())
    })
}
