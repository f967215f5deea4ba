//! Options of a server of webhooks.

use std::path::PathBuf;
use std::time::Duration;

use serde::Deserialize;

use super::{Options, positive, seconds};
use crate::webhook::Certificate;
use crate::{Error, Result};

/// How webhooks are served.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct WebhookOptions {
    /// Required: the PEM file of the certificate chain. It is read again when it changes.
    cert: Option<PathBuf>,
    /// Required: the PEM file of its key.
    key: Option<PathBuf>,
    /// The `host:port` to listen on: `:9443`, on every interface, by default.
    pub(crate) address: String,
    /// How long a handler may take: 9 s by default, and always less than the API server waits.
    #[serde(deserialize_with = "seconds")]
    pub(super) timeout: Duration,
}

impl Default for WebhookOptions {
    fn default() -> Self {
        Self { cert: None, key: None, address: ":9443".into(), timeout: Duration::from_secs(9) }
    }
}

impl Options for WebhookOptions {}

impl WebhookOptions {
    /// With the PEM files of the certificate chain and of its key.
    pub fn new(cert: impl Into<PathBuf>, key: impl Into<PathBuf>) -> Self {
        Self { cert: Some(cert.into()), key: Some(key.into()), ..Self::default() }
    }

    pub(crate) fn checked_timeout(&self) -> Result<Duration> {
        positive("timeout", self.timeout)
    }

    pub(crate) fn certificate(&self) -> Result<Certificate> {
        let missing = || Error::invalid("webhooks need the options `cert` and `key`");
        let (cert, key) = self.cert.clone().zip(self.key.clone()).ok_or_else(missing)?;
        Certificate::load(cert, key)
    }
}
