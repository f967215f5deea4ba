//! A serving certificate that follows its files.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use parking_lot::Mutex;
use rustls::ServerConfig;
use rustls::server::{ClientHello, NoServerSessionStorage, ResolvesServerCert};
use rustls::sign::CertifiedKey;

use crate::client::{crypto_provider, parse_certificate, read_file};
use crate::{Error, ErrorKind, Result};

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

    pub(super) fn into_config(self: Arc<Self>) -> Result<ServerConfig> {
        let builder = ServerConfig::builder_with_provider(crypto_provider())
            .with_safe_default_protocol_versions();
        let builder = builder.map_err(|cause| {
            Error::new(ErrorKind::Internal, format!("cannot set up TLS: {cause}"))
        })?;
        let mut config = builder.with_no_client_auth().with_cert_resolver(self);
        config.alpn_protocols = vec![b"http/1.1".to_vec()];
        // A resumed session would go on under a replaced certificate.
        config.session_storage = Arc::new(NoServerSessionStorage {});
        Ok(config)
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

impl fmt::Debug for Certificate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Certificate({})", self.paths[0].display())
    }
}
