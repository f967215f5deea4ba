//! How to reach a cluster.

use std::path::PathBuf;
use std::time::Duration;

use serde::Deserialize;

use super::{Options, check_manager, positive, seconds};
use crate::client::{Client, Connection, Limiter};
use crate::informer::ListSettings;
use crate::sharing::Sharing;
use crate::{Error, Result};

/// How to reach a cluster.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ConnectOptions {
    /// The kubeconfig's path. By default it is found as kubectl does, else the pod's account is used.
    pub(super) kubeconfig: Option<PathBuf>,
    /// The context to use, in place of the current one.
    pub(super) context: Option<String>,
    #[serde(skip)]
    pub(super) given: Option<crate::client::GivenConfig>,
    /// How watches share requests and memory.
    pub(crate) sharing: Sharing,
    /// Whether to try streaming lists before paged ones: by default, only on a fake.
    pub(crate) streaming_lists: Option<bool>,
    /// Objects per page of a list: 500 by default, and 0 for no paging.
    pub(super) page_size: u32,
    /// Requests per second, beside those of watches and Leases: 100 by default, 0 for no limit.
    pub(super) qps: f64,
    /// How many requests may go ahead of that rate: 200 by default.
    pub(super) burst: u32,
    /// How long the server may stay silent when it owes an answer: 30 s by default.
    #[serde(deserialize_with = "seconds")]
    pub(super) request_timeout: Duration,
    /// How long each watch request lasts: by default 5 to 10 minutes over HTTP/2.
    #[serde(deserialize_with = "seconds")]
    pub(super) watch_timeout: Option<Duration>,
    /// The program's name: the default field manager, and a part of the User-Agent.
    pub(super) name: Option<String>,
}

impl Default for ConnectOptions {
    fn default() -> Self {
        Self {
            kubeconfig: None,
            context: None,
            given: None,
            name: None,
            sharing: Sharing::default(),
            streaming_lists: None,
            page_size: 500,
            qps: 100.0,
            burst: 200,
            request_timeout: Duration::from_secs(30),
            watch_timeout: None,
        }
    }
}

impl Options for ConnectOptions {}

impl ConnectOptions {
    /// The server, credentials and headers of a `kube::Config`, in place of a kubeconfig.
    ///
    /// Its time-outs are not used: see [`Self::request_timeout`].
    #[must_use]
    pub fn kube_config(mut self, config: kube::Config) -> Self {
        self.given = Some(crate::client::GivenConfig(Box::new(config)));
        self
    }

    pub(crate) fn client(&self) -> Result<Client> {
        let timeout = positive("request_timeout", self.request_timeout)?;
        let interval = if self.qps == 0.0 { 0.0 } else { self.qps.recip() };
        let interval =
            super::duration(interval).map_err(|_| Error::bad_option("qps", "it is negative"))?;
        self.name.iter().try_for_each(|name| check_manager("name", name))?;
        let connection = self.connection()?;
        Ok(Client::new(connection, timeout, Limiter::new(interval, self.burst))
            .named(self.name.clone()))
    }

    fn connection(&self) -> Result<Connection> {
        if let Some(config) = &self.given {
            if self.kubeconfig.is_some() || self.context.is_some() {
                return Err(Error::bad_option(
                    "kube_config",
                    "it excludes `kubeconfig` and `context`",
                ));
            }
            return Connection::open_given(config);
        }
        Connection::open(self.kubeconfig.as_deref(), self.context.as_deref())
    }

    pub(crate) fn list_settings(&self) -> Result<ListSettings> {
        let watch_timeout =
            self.watch_timeout.map(|it| positive("watch_timeout", it)).transpose()?;
        Ok(ListSettings {
            streaming: self.streaming_lists.unwrap_or_default(),
            page_size: self.page_size,
            watch_timeout,
        })
    }
}
