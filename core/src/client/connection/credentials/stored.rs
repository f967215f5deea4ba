//! Credentials in the kubeconfig, or in files that it names. A file that turns unreadable leaves
//! the last credential in force.
//! <https://github.com/kubernetes/client-go/blob/v0.34.0/transport/token_source.go>

use std::path::{Path, PathBuf};
use std::sync::Arc;

use http::HeaderValue;
use rustls::sign::CertifiedKey;

use super::{Credential, certificate};
use crate::client::connection::file;
use crate::client::connection::url::authorization;
use crate::{Error, Result};

#[derive(Default)]
pub(crate) struct Stored {
    pub authorization: Option<HeaderValue>,
    /// Wins over `authorization` once it can be read.
    pub token_file: Option<PathBuf>,
    /// A client certificate and its key.
    pub key_pair: Option<(Pem, Pem)>,
}

pub(crate) enum Pem {
    Inline(Vec<u8>),
    File(PathBuf),
}

impl Pem {
    pub fn read(&self, what: &str) -> Result<Vec<u8>> {
        match self {
            Self::Inline(bytes) => Ok(bytes.clone()),
            Self::File(path) => file::read(what, path),
        }
    }
}

impl Stored {
    pub(super) fn has_files(&self) -> bool {
        self.token_file.is_some()
            || matches!(self.key_pair, Some((Pem::File(_), _) | (_, Pem::File(_))))
    }

    pub(super) fn load(&self) -> Result<Credential> {
        let authorization = match (self.token(), &self.authorization) {
            (Err(error), Some(_)) => keep(&error, &self.authorization),
            (token, _) => token?,
        };
        Ok(Credential { authorization, certificate: self.certificate()?, ..Credential::default() })
    }

    /// A file caught in mid-rotation must not take away a credential that may still be good.
    pub(super) fn reload(&self, old: &Credential) -> Credential {
        Credential {
            authorization: self.token().unwrap_or_else(|error| keep(&error, &old.authorization)),
            certificate: self.certificate().unwrap_or_else(|error| keep(&error, &old.certificate)),
            ..Credential::default()
        }
    }

    fn token(&self) -> Result<Option<HeaderValue>> {
        match &self.token_file {
            Some(path) => read_token(path).map(Some),
            None => Ok(self.authorization.clone()),
        }
    }

    fn certificate(&self) -> Result<Option<Arc<CertifiedKey>>> {
        let Some((chain, key)) = &self.key_pair else { return Ok(None) };
        certificate::parse("client", &chain.read("client-certificate")?, &key.read("client-key")?)
            .map(Some)
    }
}

fn read_token(path: &Path) -> Result<HeaderValue> {
    match String::from_utf8_lossy(&file::read("token file", path)?).trim() {
        "" => Err(Error::config("it is empty")),
        token => authorization("Bearer", token),
    }
    .map_err(|error| error.context(format!("token file {}", path.display())))
}

fn keep<T: Clone>(error: &Error, known: &T) -> T {
    tracing::warn!("{error}; using the last known credential");
    known.clone()
}
