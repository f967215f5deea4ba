//! A serving certificate that follows its files, or a Secret.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use parking_lot::Mutex;
use rustls::server::{ClientHello, ResolvesServerCert};
use rustls::sign::CertifiedKey;
use tokio::sync::Notify;

use crate::client::{parse_certificate, read_file};
use crate::{Error, Result};

/// The files are read for each handshake, which is rare: the API server keeps its connections.
pub(crate) struct Certificate {
    paths: [PathBuf; 2],
    state: Mutex<Loaded>,
}

struct Loaded {
    /// What the files held when they were last read, whether or not it was good.
    files: Result<[Vec<u8>; 2]>,
    key: Arc<CertifiedKey>,
}

impl Certificate {
    pub(crate) fn load(chain: PathBuf, key: PathBuf) -> Result<Self> {
        let paths = [chain, key];
        let files = read(&paths);
        let key = parse(&paths, &files)?;
        Ok(Self { paths, state: Mutex::new(Loaded { files, key }) })
    }
}

fn read([chain, key]: &[PathBuf; 2]) -> Result<[Vec<u8>; 2]> {
    Ok([read_file("the webhooks' certificate", chain)?, read_file("the webhooks' key", key)?])
}

fn parse(paths: &[PathBuf; 2], files: &Result<[Vec<u8>; 2]>) -> Result<Arc<CertifiedKey>> {
    let [chain, key] = files.as_ref().map_err(Error::clone)?;
    let names = paths.each_ref().map(|it| it.display());
    parse_certificate("serving", chain, key)
        .map_err(|it| it.context(format!("cannot use {} and {}", names[0], names[1])))
}

impl ResolvesServerCert for Certificate {
    fn resolve(&self, _: ClientHello<'_>) -> Option<Arc<CertifiedKey>> {
        let files = read(&self.paths);
        let mut state = self.state.lock();
        if files != state.files {
            match parse(&self.paths, &files) {
                Ok(key) => {
                    tracing::info!(
                        "the webhooks use the new certificate in {}",
                        self.paths[0].display()
                    );
                    state.key = key;
                }
                Err(error) => tracing::warn!("the webhooks keep their old certificate: {error}"),
            }
            state.files = files;
        }
        Some(state.key.clone())
    }
}

/// The certificate that a `Keeper` last read. Handshakes fail until there is one.
#[derive(Default)]
pub(crate) struct SharedCertificate {
    key: Mutex<Option<Arc<CertifiedKey>>>,
    /// Told of each failed handshake, since a `caBundle` may have been removed.
    pub refused: Arc<Notify>,
}

impl SharedCertificate {
    pub(super) fn set(&self, key: Arc<CertifiedKey>) {
        *self.key.lock() = Some(key);
    }
}

impl ResolvesServerCert for SharedCertificate {
    fn resolve(&self, _: ClientHello<'_>) -> Option<Arc<CertifiedKey>> {
        self.key.lock().clone()
    }
}

impl fmt::Debug for SharedCertificate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("SharedCertificate")
    }
}

impl fmt::Debug for Certificate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Certificate({})", self.paths[0].display())
    }
}
