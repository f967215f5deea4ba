//! Options of a server of webhooks.

use std::path::PathBuf;
use std::time::Duration;

use serde::Deserialize;

use super::{Options, positive, seconds, setters};
use crate::webhook::Certificate;
use crate::{Error, Result};

/// Options for [`Webhooks::new`](crate::Webhooks::new).
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct WebhookOptions {
    cert: Option<PathBuf>,
    key: Option<PathBuf>,
    pub(crate) address: String,
    #[serde(deserialize_with = "seconds")]
    timeout: Duration,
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

    /// The `host:port` to listen on: `:9443`, on every interface, by default.
    #[must_use]
    pub fn address(self, address: impl Into<String>) -> Self {
        Self { address: address.into(), ..self }
    }

    setters! {
        /// How long a handler may take: 9 s by default, and always less than the API server waits.
        timeout: Duration;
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
