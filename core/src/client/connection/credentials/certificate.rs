//! Client certificates and their keys.

use std::sync::Arc;

use rustls::crypto::ring::sign::any_supported_type;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::sign::CertifiedKey;

use crate::{Error, Result};

/// Parses a PEM chain and its key. The parsers' own errors are dropped: they can quote the key.
pub(super) fn parse(chain: &[u8], key: &[u8]) -> Result<Arc<CertifiedKey>> {
    let chain: Vec<_> = CertificateDer::pem_slice_iter(chain).map_while(|der| der.ok()).collect();
    let leaf = chain.first().ok_or_else(|| Error::config("the client certificate is not PEM"))?;
    let key = PrivateKeyDer::from_pem_slice(key)
        .map_err(|_| Error::config("the client key is not an unencrypted PEM private key"))?;

    // kubectl goes by the content, and some tools write the wrong label.
    let key = PrivateKeyDer::try_from(key.secret_der()).ok();
    let key = key.and_then(|key| any_supported_type(&key).ok()).ok_or_else(|| {
        Error::config("the client key is not supported")
            .advice("use RSA of 2048 to 4096 bits, ECDSA P-256 or P-384, or Ed25519")
    })?;

    // rustls' own comparison cannot parse an X.509 v1 certificate, which the server accepts.
    if let Some(public) = key.public_key()
        && !leaf.windows(public.len()).any(|window| window == public.as_ref())
    {
        return Err(Error::config("the client key does not match the client certificate"));
    }
    Ok(Arc::new(CertifiedKey::new(chain, key)))
}
