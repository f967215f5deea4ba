//! A cluster in memory, for testing operators. It needs the `fake` feature.

mod callback;
mod check;
mod rounds;
mod running;
mod settling;
#[cfg(test)]
mod tests;

use std::fmt;
use std::io::Write;
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock, Weak};
use std::time::Duration;

use futures::future::BoxFuture;
use parking_lot::Mutex;
use serde_json::{Value, json};
use tempfile::NamedTempFile;

pub(crate) use self::callback::Callback;
pub(crate) use self::check::Program;
pub use self::check::{Check, Finding, FindingKind, Report};
use self::running::Operator;
pub use self::running::Running;
pub use crate::controller::LastFailure;
pub use crate::facade::{CheckOptions, FakeOptions, RunningOptions};
use crate::facade::{Cluster, ConnectOptions, Options, ServiceNetwork, WeakCluster};
use crate::fake::{self, Caller, FakeServer};
pub use crate::fake::{Fault, Manifests, RecordedRequest};
use crate::runtime::{Audience, Runtime, Task, WeakList};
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
    /// Whoever connects to `url`.
    caller: Arc<Caller>,
    running: Mutex<Option<(Task, NamedTempFile)>>,
    clusters: Mutex<Vec<WeakCluster>>,
    operators: Mutex<WeakList<Operator>>,
    director: OnceLock<Box<dyn Director>>,
}

/// Takes over what a scenario asks of its fake.
trait Director: Send + Sync {
    fn settle(&self, allows_failures: bool) -> BoxFuture<'static, Result<()>>;
    fn advance(&self, time: Duration) -> BoxFuture<'static, Result<()>>;
    fn load(&self, manifests: Manifests) -> BoxFuture<'static, Result<()>>;
}

impl FakeCluster {
    /// Starts one that holds nothing but the usual namespaces. It is ready when this returns.
    pub fn start() -> Result<Self> {
        Self::start_with(FakeOptions::default())
    }

    /// As [`Self::start`], with options.
    pub fn start_with(options: FakeOptions) -> Result<Self> {
        let runtime = Runtime::current()?.afresh(Audience::LogAndTest);
        Self::serving(FakeServer::new(options.workloads), runtime)
    }

    fn serving(server: Arc<FakeServer>, runtime: Runtime) -> Result<Self> {
        runtime.clock.move_time_of_day(server.ahead());
        let caller = Caller::named(None);
        let (url, task) = listen(&runtime, &server, &caller)?;
        let config = json!({
            "apiVersion": "v1", "kind": "Config", "current-context": "fake",
            "clusters": [{ "name": "fake", "cluster": { "server": url } }],
            "users": [{ "name": "fake", "user": {} }],
            "contexts": [{ "name": "fake", "context": { "cluster": "fake", "user": "fake", "namespace": "default" } }],
        });
        let mut file = NamedTempFile::with_prefix("deckwatch-kubeconfig-").map_err(cannot_start)?;
        file.write_all(config.to_string().as_bytes()).map_err(cannot_start)?;
        Ok(Self(Arc::new(FakeClusterInner {
            server,
            runtime,
            url,
            kubeconfig: file.path().to_owned(),
            caller,
            running: Mutex::new(Some((task, file))),
            clusters: Mutex::default(),
            operators: Mutex::default(),
            director: OnceLock::new(),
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
        self.connect_on(self.0.runtime.clone(), options.kubeconfig(self.kubeconfig()))
    }

    fn connect_on(&self, runtime: Runtime, mut options: ConnectOptions) -> Result<Cluster> {
        self.check_open()?;
        // No request then follows `synced`, and `check` can tell a watch's listing from a read.
        options.streaming_lists.get_or_insert(true);
        let cluster = Cluster::connect_on(runtime, options, Some(Box::new(self.clone())))?;
        let mut clusters = self.0.clusters.lock();
        clusters.retain(WeakCluster::is_alive);
        clusters.push(cluster.downgrade());
        Ok(cluster)
    }

    /// Stores all of the objects, each with its status and over any of that name, or else none.
    pub fn load(&self, manifests: Manifests) -> Result<()> {
        self.check_open()?;
        self.0.server.load(manifests)
    }

    /// As [`Self::load`], away from the caller's thread. In a [`Check`], it is a step of the scenario.
    pub async fn load_async(&self, manifests: Manifests) -> Result<()> {
        if let Some(director) = self.0.director.get() {
            return self.0.runtime.run(director.load(manifests)).await;
        }
        let this = self.clone();
        self.0.runtime.run_blocking(move || this.load(manifests)).await
    }

    /// The stored objects of a kind, by key. No request is made.
    pub fn objects(&self, kind: &str) -> Result<Vec<Value>> {
        let resource = self.0.server.resource_of(kind)?;
        let objects = self.0.server.objects().into_iter().filter(|it| it.resource == resource);
        Ok(objects.map(|it| Value::clone(&it.body)).collect())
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
    /// After `timeout`, 10 s by default, it fails with what is still busy. It also fails if a run has
    /// died, or a handler's last call failed and is to be tried again.
    pub async fn settle(&self, timeout: Option<Duration>) -> Result<()> {
        self.settle_unless(timeout, false).await
    }

    /// As [`Self::settle`], whatever is in [`Self::failures`].
    pub async fn settle_allowing_failures(&self, timeout: Option<Duration>) -> Result<()> {
        self.settle_unless(timeout, true).await
    }

    pub(crate) async fn settle_unless(
        &self,
        timeout: Option<Duration>,
        allows_failures: bool,
    ) -> Result<()> {
        self.check_open()?;
        if let Some(director) = self.0.director.get() {
            return self.0.runtime.run(director.settle(allows_failures)).await;
        }
        let this = self.0.clone();
        self.0.runtime.run(async move { this.settle(timeout).await }).await?;
        if allows_failures { Ok(()) } else { running::refuse(&self.failures()) }
    }

    /// The runs that have died, and the handlers whose last call failed.
    pub fn failures(&self) -> Vec<LastFailure> {
        let operators = self.0.operators.lock().all();
        let deaths = operators.iter().filter_map(|it| it.own_death());
        deaths.chain(self.0.clusters().iter().flat_map(Cluster::last_failures)).collect()
    }

    /// Skips time for requeues, backoff, resyncs, Leases and timestamps. It settles at each one that falls due.
    pub async fn advance(&self, time: Duration) -> Result<()> {
        self.check_open()?;
        match self.0.director.get() {
            Some(director) => self.0.runtime.run(director.advance(time)).await,
            None => self.0.runtime.run(self.0.clone().advance(time)).await,
        }
    }

    /// Closes its clusters and stops. Closing twice is harmless.
    pub fn close(&self) {
        self.0.clusters().iter().for_each(Cluster::close);
        let operators = self.0.operators.lock().all();
        operators.iter().for_each(|it| it.close());
        self.0.running.lock().take();
    }

    pub(crate) fn server(&self) -> &FakeServer {
        &self.0.server
    }

    fn check_open(&self) -> Result<()> {
        self.0.running.lock().as_ref().map(drop).ok_or_else(|| Error::closed("the fake cluster"))
    }
}

/// The address of a new listener, which answers until the task is dropped.
fn listen(
    runtime: &Runtime,
    server: &Arc<FakeServer>,
    caller: &Arc<Caller>,
) -> Result<(String, Task)> {
    let listener = runtime.listen_on_loopback().map_err(cannot_start)?;
    let url = format!("http://{}", listener.local_addr().map_err(cannot_start)?);
    Ok((url, runtime.spawn(fake::serve(listener, server.clone(), caller.clone()))))
}

fn cannot_start(cause: std::io::Error) -> Error {
    Error::new(ErrorKind::Unavailable, format!("cannot start the fake cluster: {cause}"))
}

impl ServiceNetwork for FakeCluster {
    fn add_endpoint(&self, service: String, address: Weak<SocketAddr>) {
        self.0.server.add_endpoint(service, address);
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
