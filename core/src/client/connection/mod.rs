//! Reaching one API server as one user: kubeconfig, credentials and transport.

mod config;
mod credentials;
mod file;
#[cfg(test)]
mod tests;
mod transport;
mod url;

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use bytes::Bytes;
use http::header::{AUTHORIZATION, USER_AGENT};
use http::{HeaderValue, Request, Response, StatusCode};

pub(crate) use self::config::from_kube::GivenConfig;
use self::config::{Environment, Settings};
use self::credentials::Credential;
pub(crate) use self::credentials::parse_certificate;
pub(crate) use self::file::read as read_file;
pub(crate) use self::transport::ResponseBody;
use self::transport::Transport;
use crate::{Error, Result};

pub(super) const AGENT: &str = concat!("deckwatch/", env!("CARGO_PKG_VERSION"));

/// Why a request got no response.
#[derive(Debug)]
pub(crate) struct SendError {
    pub error: Error,
    /// False only if the request certainly never reached the server.
    pub maybe_sent: bool,
}

impl SendError {
    pub(super) fn unsent(error: Error) -> Self {
        Self { error, maybe_sent: false }
    }

    pub(super) fn sent(error: Error) -> Self {
        Self { error, maybe_sent: true }
    }
}

impl fmt::Display for SendError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.error.fmt(f)
    }
}

impl std::error::Error for SendError {}

/// An authenticated way to one API server. Clones share credentials and TCP connections.
///
/// It connects on first use and again after any failure, and follows no redirect. The server sees
/// a request twice only if it did not process it, or answered 401 and the credential has changed.
#[derive(Clone)]
pub(crate) struct Connection {
    settings: Arc<Settings>,
    transport: Arc<Transport>,
}

impl Connection {
    /// Loads and checks the configuration, with no network traffic and no runtime.
    ///
    /// Without a `kubeconfig` it reads `KUBECONFIG`, else `~/.kube/config`, else the pod's
    /// service account.
    pub(crate) fn open(kubeconfig: Option<&Path>, context: Option<&str>) -> Result<Self> {
        config::load(kubeconfig, context, &Environment::of_process()).map(Self::new)
    }

    pub(crate) fn open_given(config: &GivenConfig) -> Result<Self> {
        config.settings().map(Self::new)
    }

    fn new(settings: Settings) -> Self {
        let transport = Arc::new(Transport::new(settings.route.clone()));
        Self { settings: Arc::new(settings), transport }
    }

    /// The server's URL, without credentials.
    pub(crate) fn server(&self) -> &str {
        self.settings.route.server.as_str()
    }

    /// The context's namespace, or the service account's, or `default`.
    pub(crate) fn namespace(&self) -> &str {
        &self.settings.namespace
    }

    /// Ends a credential plugin that is running.
    pub(crate) fn close(&self) {
        self.settings.credentials.close();
    }

    /// The same credentials on a TCP connection of its own, which other traffic cannot delay.
    pub(crate) fn separate(&self) -> Self {
        let transport = Arc::new(Transport::new(self.settings.route.clone()));
        Self { settings: self.settings.clone(), transport }
    }

    /// Sends a request whose URI is a path and query. Any HTTP status is `Ok`.
    ///
    /// The caller applies deadlines, and may drop the future at any moment.
    pub(crate) async fn send(
        &self,
        request: Request<Bytes>,
    ) -> Result<Response<ResponseBody>, SendError> {
        let credentials = &self.settings.credentials;
        let credential = credentials.current().await.map_err(SendError::unsent)?;
        let response = self.send_as(&credential, request.clone()).await?;
        if response.status() != StatusCode::UNAUTHORIZED {
            return Ok(response);
        }
        match credentials.replace(&credential).await.map_err(SendError::sent)? {
            Some(renewed) => {
                drop(response);
                let second = self.send_as(&renewed, request).await;
                second.map_err(|failure| SendError::sent(failure.error))
            }
            None => Ok(response),
        }
    }

    async fn send_as(
        &self,
        credential: &Credential,
        mut request: Request<Bytes>,
    ) -> Result<Response<ResponseBody>, SendError> {
        let headers = request.headers_mut();
        headers.entry(USER_AGENT).or_insert(HeaderValue::from_static(AGENT));
        if let Some(authorization) = &credential.authorization {
            headers.insert(AUTHORIZATION, authorization.clone());
        }
        headers.extend(self.settings.headers.clone());
        self.transport.send(request, credential).await
    }
}

impl fmt::Debug for Connection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Connection").field("server", &self.server()).finish_non_exhaustive()
    }
}
