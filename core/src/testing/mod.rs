//! A cluster in memory, for testing operators. It needs the `fake` feature.

mod settling;
#[cfg(test)]
mod tests;

use std::fmt;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use serde_json::json;
use tempfile::NamedTempFile;

use crate::facade::{Cluster, ConnectOptions, Options, WeakCluster};
use crate::fake::{self, FakeServer};
pub use crate::fake::{Fault, Manifests, RecordedRequest};
use crate::runtime::{Runtime, Task};
use crate::{Error, ErrorKind, Result};

/// An API server on loopback that any client can talk to, with faults and time under a test's
/// control. Clones are the same handle, and it stops when the last of them and of its clusters is dropped.
#[derive(Clone)]
pub struct FakeCluster(Arc<FakeClusterInner>);

struct FakeClusterInner {
    server: Arc<FakeServer>,
    runtime: Runtime,
    url: String,
    kubeconfig: PathBuf,
    running: Mutex<Option<(Task, NamedTempFile)>>,
    clusters: Mutex<Vec<WeakCluster>>,
}

impl FakeCluster {
    /// Starts one that holds nothing but the usual namespaces. It is ready when this returns.
    pub fn start() -> Result<Self> {
        let failed = |cause| {
            Error::new(ErrorKind::Unavailable, format!("cannot start the fake cluster: {cause}"))
        };
        let runtime = Runtime::current()?;
        let server = FakeServer::new();
        let listener = runtime.listen_on_loopback().map_err(failed)?;
        let url = format!("http://{}", listener.local_addr().map_err(failed)?);
        let config = json!({
            "apiVersion": "v1", "kind": "Config", "current-context": "fake",
            "clusters": [{ "name": "fake", "cluster": { "server": url } }],
            "users": [{ "name": "fake", "user": {} }],
            "contexts": [{ "name": "fake", "context": { "cluster": "fake", "user": "fake", "namespace": "default" } }],
        });
        let mut file = NamedTempFile::with_prefix("deckwatch-kubeconfig-").map_err(failed)?;
        file.write_all(config.to_string().as_bytes()).map_err(failed)?;
        let kubeconfig = file.path().to_owned();
        let task = runtime.spawn(fake::serve(listener, server.clone()));
        let running = Mutex::new(Some((task, file)));
        Ok(Self(Arc::new(FakeClusterInner {
            server,
            runtime,
            url,
            kubeconfig,
            running,
            clusters: Mutex::default(),
        })))
    }

    /// Where it listens.
    pub fn url(&self) -> &str {
        &self.0.url
    }

    /// A kubeconfig file for it, which lasts until it is closed.
    pub fn kubeconfig(&self) -> &Path {
        &self.0.kubeconfig
    }

    /// A cluster that [`Self::advance`] and [`Self::settle`] have a hold on.
    pub fn connect(&self, options: ConnectOptions) -> Result<Cluster> {
        self.check_open()?;
        let cluster = Cluster::connect_on(
            self.0.runtime.clone(),
            options.kubeconfig(self.kubeconfig()),
            Box::new(self.clone()),
        )?;
        self.0.clusters.lock().push(cluster.downgrade());
        Ok(cluster)
    }

    /// Stores all of the objects, each with its status and over any of that name, or else none.
    pub fn load(&self, manifests: Manifests) -> Result<()> {
        self.check_open()?;
        self.0.server.load(manifests)
    }

    /// Cuts all watches and refuses new ones until [`Self::reconnect`]. Other requests still work.
    pub fn disconnect(&self) {
        self.0.server.cut_watches();
    }

    /// Lets watches resume at once. If their history has expired, they must list again.
    pub fn reconnect(&self, expire_history: bool) {
        self.0.server.restore_watches(expire_history);
        self.0.runtime.clock.retry_now.notify_waiters();
    }

    /// Makes the next requests with this verb, on this kind, fail before they have any effect.
    pub fn fail(&self, verb: &str, kind: &str, fault: Fault) -> Result<()> {
        self.0.server.fail(verb, kind, fault)
    }

    /// The requests for resources so far, oldest first.
    pub fn requests(&self) -> Vec<RecordedRequest> {
        self.0.server.requests(false)
    }

    /// As [`Self::requests`], and forgets them.
    pub fn take_requests(&self) -> Vec<RecordedRequest> {
        self.0.server.requests(true)
    }

    /// Waits until its clusters' watches are current, their events delivered and their queues idle.
    ///
    /// After `timeout`, 10 s by default, it fails with what is still busy.
    pub async fn settle(&self, timeout: Option<Duration>) -> Result<()> {
        self.check_open()?;
        let this = self.0.clone();
        self.0.runtime.run(async move { this.settle(timeout).await }).await
    }

    /// Skips time for requeues, backoff and resyncs. It settles at each one that falls due.
    pub async fn advance(&self, time: Duration) -> Result<()> {
        self.check_open()?;
        self.0.runtime.run(self.0.clone().advance(time)).await
    }

    /// Closes its clusters and stops. Closing twice is harmless.
    pub fn close(&self) {
        self.0.clusters().iter().for_each(Cluster::close);
        self.0.running.lock().take();
    }

    pub(crate) fn server(&self) -> &FakeServer {
        &self.0.server
    }

    fn check_open(&self) -> Result<()> {
        self.0.running.lock().as_ref().map(drop).ok_or_else(|| Error::closed("the fake cluster"))
    }
}

impl fmt::Debug for FakeCluster {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "FakeCluster({})", self.url())
    }
}

impl Options for Fault {}

impl Fault {
    /// The next `times` requests get this HTTP status.
    pub fn new(status: u16, times: u32) -> Self {
        Self { status, times, ..Self::default() }
    }

    /// Only requests for the object of this name fail.
    #[must_use]
    pub fn name(self, name: impl Into<String>) -> Self {
        Self { name: Some(name.into()), ..self }
    }

    /// Only requests for this subresource fail.
    #[must_use]
    pub fn subresource(self, name: impl Into<String>) -> Self {
        Self { subresource: Some(name.into()), ..self }
    }
}
