//! An operator at work on a fake.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

use super::settling::{CALM_LOOKS, PATIENCE, PAUSE};
use super::{Callback, FakeCluster, LastFailure, RunningOptions, listen};
use crate::controller::HandlerError;
use crate::facade::{Cluster, ConnectOptions, Launch};
use crate::fake::Caller;
use crate::runtime::{BusyWith, Runtime, Task};
use crate::{Error, ErrorKind, Result};

/// A program that has watches, and no run after this long, is taken to work without one.
pub(super) const RUN_WITHIN: Duration = Duration::from_secs(1);
/// How long a cancelled `operate` may take to end.
const END_WITHIN: Duration = Duration::from_secs(5);
const MAX_TOLD: usize = 5;

/// An operator that runs until it is stopped or dropped. See [`FakeCluster::running`].
pub struct Running(pub(crate) Arc<Operator>);

/// One call of `operate`, with a cluster and a listener of its own.
pub(crate) struct Operator {
    pub cluster: Cluster,
    pub(super) caller: Arc<Caller>,
    launch: Arc<Launch>,
    listener: Mutex<Option<Task>>,
    cancellation: CancellationToken,
    ended: CancellationToken,
    /// What `operate` raised before it was asked to stop.
    raised: Mutex<Option<String>>,
    is_death_told: AtomicBool,
}

impl FakeCluster {
    /// Calls `operate` with a cluster of its own, and returns once its run has synced and started.
    pub async fn running<Run>(
        &self,
        operate: impl Fn(Cluster) -> Run + Send + Sync + 'static,
        options: RunningOptions,
    ) -> Result<Running>
    where
        Run: Future<Output = Result<(), HandlerError>> + Send + 'static,
    {
        let running = self.launch(&Callback::new(operate), options)?;
        running.started().await?;
        Ok(running)
    }

    pub(crate) fn launch(
        &self,
        operate: &Callback<Cluster>,
        options: RunningOptions,
    ) -> Result<Running> {
        let operator = Operator::new(self, Caller::named(options.user), false)?;
        operator.call(operate);
        Ok(Running(operator))
    }
}

impl Running {
    /// The cluster that `operate` was given.
    pub fn cluster(&self) -> &Cluster {
        &self.0.cluster
    }

    pub(crate) async fn started(&self) -> Result<()> {
        let operator = self.0.clone();
        self.0.runtime().run(async move { operator.started(RUN_WITHIN, PATIENCE).await }).await?;
        refuse(self.0.untold_death().as_slice())
    }

    /// Drains its runs, as SIGTERM does. It fails if the operator had died, unless that was reported.
    pub async fn stop(&self) -> Result<()> {
        let operator = self.0.clone();
        let stopping = async move {
            let death = operator.untold_death();
            operator.stop(None).await;
            refuse(death.as_slice())
        };
        self.0.runtime().run(stopping).await
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.0.close();
    }
}

impl fmt::Debug for Running {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Running({:?})", self.0.cluster)
    }
}

impl Operator {
    pub(super) fn new(
        fake: &FakeCluster,
        caller: Arc<Caller>,
        is_checked: bool,
    ) -> Result<Arc<Self>> {
        let runtime = fake.0.runtime.with_own_activity(fake.0.runtime.activity.audience);
        let (url, listener) = listen(&runtime, &fake.0.server, &caller)?;
        let mut config = kube::Config::new(url.parse().expect("a loopback address makes a URL"));
        if let Some(user) = &caller.user {
            config.default_namespace = home_of(user)?.into();
        }
        let mut options = ConnectOptions::default().kube_config(config);
        if is_checked {
            options = options.qps(0.0);
        }
        let cluster = fake.connect_on(runtime, options)?;
        let launch = Arc::new(Launch { is_only_replica: is_checked, ..Launch::default() });
        cluster.launched_by(launch.clone());
        let operator = Arc::new(Self {
            cluster,
            caller,
            launch,
            listener: Mutex::new(Some(listener)),
            cancellation: CancellationToken::new(),
            ended: CancellationToken::new(),
            raised: Mutex::default(),
            is_death_told: false.into(),
        });
        fake.0.operators.lock().push(&operator);
        Ok(operator)
    }

    pub(super) fn call(self: &Arc<Self>, operate: &Callback<Cluster>) {
        let call = operate.call(self.cluster.clone(), &self.cancellation);
        let this = self.clone();
        self.runtime().detach(async move {
            let raised = call.await.err();
            *this.raised.lock() = raised.filter(|_| !this.launch.stop.is_cancelled());
            this.ended.cancel();
        });
    }

    fn runtime(&self) -> &Runtime {
        self.cluster.runtime()
    }

    pub(super) fn has_run(&self) -> bool {
        self.launch.begun.is_cancelled()
    }

    /// Waits until it works, stands by, or has ended.
    pub(super) async fn started(&self, run_within: Duration, timeout: Duration) -> Result<()> {
        let began = Instant::now();
        let mut calm = 0;
        while calm < CALM_LOOKS {
            tokio::time::sleep(PAUSE).await;
            let needs_no_run = began.elapsed() >= run_within && self.cluster.has_watches();
            let mut busy = self.runtime().activity.pending(|it| it == BusyWith::Starting);
            if !(self.has_run() || self.ended.is_cancelled() || needs_no_run) {
                busy.push("`operate` has not called `cluster.run`".into());
            }
            calm = if busy.is_empty() { calm + 1 } else { 0 };
            if calm == 0 && began.elapsed() >= timeout {
                busy.extend(self.cluster.health().error.map(|it| it.to_string()));
                return Err(Error::timeout(format!(
                    "the operator did not start within {timeout:?}: {}",
                    busy.join("; ")
                )));
            }
        }
        Ok(())
    }

    fn run_death(&self) -> Option<LastFailure> {
        self.cluster.last_failures().into_iter().find(|it| it.controller.is_none())
    }

    /// Why it is dead, if it is.
    pub(super) fn death(&self) -> Option<LastFailure> {
        let raised = || self.raised.lock().clone().map(|it| format!("the operator has died: {it}"));
        self.run_death().or_else(|| raised().map(LastFailure::of_run))
    }

    /// Its death, unless its cluster tells of that. Either way, it counts as reported.
    pub(super) fn own_death(&self) -> Option<LastFailure> {
        let death = self.death()?;
        self.is_death_told.store(true, Ordering::SeqCst);
        self.run_death().is_none().then_some(death)
    }

    fn untold_death(&self) -> Option<LastFailure> {
        self.death().filter(|_| !self.is_death_told.swap(true, Ordering::SeqCst))
    }

    /// Ends its runs, for which it waits up to `patience`, and then `operate`.
    pub(super) async fn stop(&self, patience: Option<Duration>) {
        self.begin_stop();
        self.runtime().within(patience, self.launch.runs.closed()).await;
        self.close();
        self.runtime().within(Some(END_WITHIN), self.ended.cancelled()).await;
    }

    pub(super) fn begin_stop(&self) {
        self.launch.stop.cancel();
    }

    pub(super) fn close(&self) {
        self.begin_stop();
        self.cancellation.cancel();
        self.cluster.close();
        self.listener.lock().take();
        self.raised.lock().take();
    }
}

/// A pod's default namespace is that of its ServiceAccount.
fn home_of(user: &str) -> Result<&str> {
    let malformed =
        || Error::bad_option("user", "expected a name, or system:serviceaccount:NAMESPACE:NAME");
    match user.strip_prefix("system:serviceaccount:") {
        Some(account) => account.split_once(':').map(|it| it.0).ok_or_else(malformed),
        None if user.is_empty() => Err(malformed()),
        None => Ok("default"),
    }
}

/// An error with the causes, unless every handler has come to rest.
pub(super) fn refuse(failures: &[LastFailure]) -> Result<()> {
    let mut causes: Vec<_> =
        failures.iter().filter(|it| !it.is_permanent).map(|it| it.message.clone()).collect();
    if causes.len() > MAX_TOLD {
        let more = causes.drain(MAX_TOLD..).count();
        causes.push(format!("and {more} more"));
    }
    if causes.is_empty() { Ok(()) } else { Err(Error::new(ErrorKind::Failing, causes.join("; "))) }
}
