//! The `deckwatch` command, for every language: `new`, `run` and `manifests`.

mod arguments;
mod deployment;
mod kinds;
mod logs;
mod manifests;
mod output;
mod rights;
mod scaffold;
mod stand_in;

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use self::arguments::{Action, Language, ManifestsArguments, RunArguments, Target};
use self::logs::Logs;
use self::stand_in::StandIn;
use crate::facade::{Cluster, ConnectOptions, Launch};
use crate::runtime::Runtime;
use crate::testing::FakeCluster;
use crate::{Error, Result};

/// How long `manifests` waits for a program's first run.
const SET_UP_WITHIN: Duration = Duration::from_secs(30);
/// How long a program may go on after its runs. With a drain, it fits a pod's grace period.
const LAST_WORDS: Duration = Duration::from_secs(5);

/// Whether this process runs a command that promises to touch no real cluster.
static USES_FAKE: AtomicBool = AtomicBool::new(false);

/// A program may connect by itself, even as it is loaded.
pub(super) fn check_may_connect() -> Result<()> {
    if USES_FAKE.load(Ordering::SeqCst) {
        return Err(Error::invalid("cannot connect to a cluster under `manifests` or `--fake`")
            .advice("use the cluster that `operate` is given"));
    }
    Ok(())
}

pub(super) struct Invocation {
    language: Language,
    task: Task,
    pub target: Target,
    pub logs: Logs,
    session: OnceLock<Session>,
}

enum Task {
    Exit(i32),
    Run(RunArguments),
    Manifests(ManifestsArguments),
}

struct Session {
    cluster: Cluster,
    launch: Arc<Launch>,
    fake: Option<FakeCluster>,
}

impl Invocation {
    pub(super) fn new(language: &str, words: Vec<String>) -> Result<Self> {
        let language = Language::named(language)?;
        let mut target = Target::default();
        let mut logs = Logs::default();
        let task = match arguments::parse(language, words) {
            Ok(Action::New(new)) => match scaffold::write(&new, language) {
                Ok(next_steps) => output::print(&next_steps).map(|()| Task::Exit(0))?,
                Err(error) => {
                    output::complain(&format!("error: {error}\n"));
                    Task::Exit(1)
                }
            },
            Ok(Action::Run(run)) => {
                target = run.program.clone().unwrap_or_default();
                logs = run.logs;
                Task::Run(run)
            }
            Ok(Action::Manifests(manifests)) => {
                target = manifests.program.clone().unwrap_or_default();
                logs = Logs::errors_only();
                Task::Manifests(manifests)
            }
            Err(usage) => {
                let text = usage.to_string();
                if usage.use_stderr() {
                    output::complain(&text)
                } else {
                    output::print(&text)?
                }
                Task::Exit(usage.exit_code())
            }
        };
        let uses_fake =
            matches!(&task, Task::Manifests(_) | Task::Run(RunArguments { fake: Some(_), .. }));
        USES_FAKE.store(uses_fake, Ordering::SeqCst);
        Ok(Self { language, task, target, logs, session: OnceLock::new() })
    }

    pub(super) fn exit_code(&self) -> Option<i32> {
        if let Task::Exit(code) = self.task { Some(code) } else { None }
    }

    pub(super) fn prints_manifests(&self) -> bool {
        matches!(self.task, Task::Manifests(_))
    }

    pub(super) fn connect(&self) -> Result<Cluster> {
        let mut launch = Launch::default();
        let mut options = ConnectOptions::default();
        let mut fake = None;
        match &self.task {
            Task::Exit(_) => return Err(Error::closed("the command")),
            Task::Run(run) => {
                launch.serve = run.serve.clone().into();
                launch.requires_lease = run.require_lease;
                launch.shutdown_delay = Duration::from_secs(run.shutdown_delay.into());
                options = run.kubeconfig.iter().fold(options, ConnectOptions::kubeconfig);
                options = run.context.iter().fold(options, ConnectOptions::context);
                if let Some(files) = &run.fake {
                    let started = StandIn::start(files, &mut launch)?;
                    options = options.kubeconfig(started.kubeconfig());
                    output::print(&format!("{}\n", started.kubeconfig().display()))?;
                    let path = started.kubeconfig().display();
                    tracing::info!("the cluster is a fake; try kubectl --kubeconfig {path} get ns");
                    fake = Some(started);
                }
            }
            Task::Manifests(manifests) => {
                launch.only_describes = true;
                let started = StandIn::start(&manifests.crd, &mut launch)?;
                let url = started.url().parse().map_err(|_| Error::closed("the fake cluster"))?;
                let mut config = kube::Config::new(url);
                config.default_namespace.clone_from(&manifests.namespace);
                options = options.kube_config(config);
                fake = Some(started);
            }
        }
        let network = fake.clone().map(|it| Box::new(it) as _);
        let cluster = Cluster::connect_on(Runtime::current()?, options, network)?;
        if fake.is_some() {
            cluster.describe();
        }
        let launch = Arc::new(launch);
        cluster.launched_by(launch.clone());
        Ok(self.session.get_or_init(|| Session { cluster, launch, fake }).cluster.clone())
    }

    pub(super) fn stop(&self) {
        tracing::info!("stopping; a second signal ends the process at once");
        self.session.get().inspect(|it| it.launch.stop.cancel());
    }

    pub(super) async fn overdue(&self) -> Result<()> {
        let launch = self.session()?.launch.clone();
        let waiting = async move {
            if launch.only_describes {
                _ = tokio::time::timeout(SET_UP_WITHIN, launch.begun.cancelled()).await;
            } else {
                launch.stop.cancelled().await;
            }
            launch.runs.closed().await;
            if launch.begun.is_cancelled() {
                tokio::time::sleep(LAST_WORDS).await;
            }
            Ok(())
        };
        Runtime::current()?.run(waiting).await
    }

    pub(super) fn finish(&self) -> Result<()> {
        let Session { cluster, launch, fake } = self.session()?;
        let (Task::Manifests(arguments), Some(fake)) = (&self.task, fake) else { return Ok(()) };
        if !launch.begun.is_cancelled() {
            return Err(Error::invalid("the program did not call `cluster.run`").advice(
                "it must get there with no answer from a real cluster, and within 30 seconds",
            ));
        }
        let usage = std::mem::take(&mut *launch.usage.lock());
        let definitions = cluster.definitions()?;
        let objects = manifests::objects(arguments, self.language, &usage, definitions, fake)?;
        output::print(&manifests::as_yaml(&objects)?)
    }

    pub(super) fn close(&self) {
        if let Some(Session { cluster, fake, .. }) = self.session.get() {
            cluster.close();
            fake.iter().for_each(FakeCluster::close);
        }
    }

    fn session(&self) -> Result<&Session> {
        self.session.get().ok_or_else(|| Error::invalid("the command has no cluster yet"))
    }
}
