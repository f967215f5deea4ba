//! Options of a server of webhooks.

use std::path::PathBuf;
use std::time::Duration;

use serde::Deserialize;

use super::{Options, positive, seconds};
use crate::webhook::{Certificate, ServiceName};
use crate::{Error, Result};

const DAY: Duration = Duration::from_secs(24 * 3600);

/// How webhooks are served.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct WebhookOptions {
    /// The PEM file of the certificate chain. It is read again when it changes.
    pub(super) cert: Option<PathBuf>,
    /// The PEM file of its key.
    pub(super) key: Option<PathBuf>,
    /// The `host:port` to listen on: `:9443`, on every interface, by default.
    pub(crate) address: String,
    /// How long a handler may take: 9 s by default, and always less than the API server waits.
    #[serde(deserialize_with = "seconds")]
    pub(crate) timeout: Duration,
    /// The Service that the API server calls: `namespace/name`, or a name in the context's
    /// namespace. With no `cert` and `key`, the replicas make and renew a certificate for it.
    pub(super) service: Option<String>,
    /// The PEM file of the CAs that a caller's certificate must come from. By default, anyone may call.
    pub(crate) client_ca: Option<PathBuf>,
    /// How long a certificate made for `service` is valid: 365 days by default. It is renewed half way.
    #[serde(deserialize_with = "seconds")]
    pub(crate) cert_lifetime: Duration,
}

impl Default for WebhookOptions {
    fn default() -> Self {
        Self {
            cert: None,
            key: None,
            address: ":9443".into(),
            timeout: Duration::from_secs(9),
            service: None,
            client_ca: None,
            cert_lifetime: 365 * DAY,
        }
    }
}

impl Options for WebhookOptions {}

impl WebhookOptions {
    /// With the PEM files of the certificate chain and of its key.
    pub fn new(cert: impl Into<PathBuf>, key: impl Into<PathBuf>) -> Self {
        Self { cert: Some(cert.into()), key: Some(key.into()), ..Self::default() }
    }

    pub(crate) fn check(&self) -> Result<()> {
        positive("timeout", self.timeout)?;
        if !(Duration::from_secs(30)..=3650 * DAY).contains(&self.cert_lifetime) {
            return Err(Error::bad_option("cert_lifetime", "it must be from 30 s to 3650 days"));
        }
        self.service_in("default").map(drop)
    }

    pub(crate) fn service_in(&self, home: &str) -> Result<Option<ServiceName>> {
        self.service.as_ref().map(|it| ServiceName::parse(it, home)).transpose()
    }

    /// `None` if the replicas make their own.
    pub(crate) fn certificate(&self) -> Result<Option<Certificate>> {
        match (&self.cert, &self.key) {
            (Some(cert), Some(key)) => Certificate::load(cert.clone(), key.clone()).map(Some),
            (None, None) if self.service.is_some() => Ok(None),
            _ => Err(Error::invalid(
                "webhooks need both of the options `cert` and `key`, or `service` and neither",
            )),
        }
    }
}
