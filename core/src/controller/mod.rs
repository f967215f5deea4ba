//! The reconcile loop: which keys need work, when it may begin, and what it may write.

mod address;
mod applied_fields;
mod applying;
mod authorship;
mod calling;
mod children;
mod claims;
mod collecting;
mod conditions;
mod consistency;
mod context;
mod correlator;
mod daemons;
mod departed;
mod event_reader;
mod failures;
mod far_children;
mod far_owners;
mod finalizers;
mod functions;
mod inputs;
mod kstatus;
mod last_failures;
pub(crate) mod lifecycle;
mod managers;
mod needs;
mod owned_shards;
mod owned_watches;
mod owners;
mod patched_fields;
mod pruning;
mod recorder;
mod removal;
mod rewrites;
mod run;
pub(crate) mod scheduler;
mod skipping;
mod spans;
mod status;
mod stored_values;
mod strays;
mod turn;
mod writes;

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use foldhash::HashMap;
use parking_lot::Mutex;
use tokio::task::JoinSet;

pub(crate) use self::claims::{Claims, label_of};
pub use self::conditions::Condition;
pub(crate) use self::conditions::check_type;
pub(crate) use self::context::HandlerKind;
pub use self::context::{Cause, Context};
pub(crate) use self::daemons::Daemons;
pub(crate) use self::event_reader::{EventReader, Watched};
pub(crate) use self::failures::Failure;
pub use self::failures::{Permanent, Retry};
pub use self::functions::{Filter, Handler, HandlerError, Mapper, Next};
pub(crate) use self::inputs::Input;
pub use self::inputs::{Relation, Trigger};
pub use self::last_failures::LastFailure;
pub(crate) use self::last_failures::LastFailures;
pub(crate) use self::managers::Managers;
pub(crate) use self::needs::Need;
pub(crate) use self::owned_shards::OwnedShards;
pub(crate) use self::pruning::Identity;
pub use self::recorder::EventLevel;
pub(crate) use self::run::ControllerRun;
use self::scheduler::Scheduler;
pub(crate) use self::spans::{Raised, SpanRecord};
use crate::Result;
use crate::client::Client;
use crate::object::Object;
use crate::queue::{CauseType, Priority, SharedQueue, WorkQueue};
use crate::runtime::until;
use crate::selector::Selector;

/// What a controller is told before it runs.
#[derive(Clone, Default)]
pub(crate) struct Setup {
    /// The first is the primary watch.
    pub inputs: Vec<Input>,
    pub reconcile: Option<Handler>,
    pub finalizers: Vec<(String, Handler)>,
    pub timers: Vec<(Duration, Handler)>,
    pub daemons: Vec<Handler>,
    pub needs: Vec<Need>,
    /// Those of the run that it is in.
    pub claims: Arc<Claims>,
}

impl Setup {
    /// All that must have synced before it works.
    pub(crate) fn watches(&self) -> Vec<Watched> {
        self.inputs.iter().map(|it| &it.watch).chain(&self.claims.watches).cloned().collect()
    }
}

/// What lasts from one term of leadership to the next.
pub(crate) struct ControllerState {
    pub name: String,
    pub managers: Managers,
    pub identity: Identity,
    pub client: Arc<Client>,
    pub queue: Arc<SharedQueue>,
    pub timeout: Option<Duration>,
    pub resync: Option<Duration>,
    /// The type of the condition that it keeps.
    pub ready: Option<String>,
    pub setup: Mutex<Setup>,
    pub daemons: Arc<Daemons>,
    /// Until when each namespace is taken to refuse our Events.
    pub event_refusals: Mutex<HashMap<String, Instant>>,
    pub last_failures: LastFailures,
    pub has_warned_of_result: AtomicBool,
    pub correlator: Mutex<correlator::Correlator>,
    pub children: Mutex<HashMap<Arc<str>, children::Children>>,
    /// It is locked before the queue.
    pub scheduler: Mutex<Scheduler>,
    /// The running reconciles, timers and daemons. One may outlive its term, but not its run.
    pub turns: Mutex<JoinSet<()>>,
}

impl ControllerState {
    pub(crate) fn consult<T>(
        &self,
        ask: impl FnOnce(&mut Scheduler, &mut WorkQueue, Instant) -> T,
    ) -> T {
        let mut scheduler = self.scheduler.lock();
        self.queue.with(|queue, now| ask(&mut scheduler, queue, now))
    }

    /// As [`Self::consult`], for a change that may give the scheduler something to do.
    pub(crate) fn schedule<T>(
        &self,
        change: impl FnOnce(&mut Scheduler, &mut WorkQueue, Instant) -> T,
    ) -> T {
        let result = self.consult(change);
        self.queue.changed.notify_waiters();
        result
    }

    /// What the primary watch holds.
    pub(crate) fn primaries(&self) -> Result<Vec<Object>> {
        let view = self.setup.lock().inputs[0].watch.view.clone();
        view.list(None, &Selector::default())
    }

    pub(crate) fn add_everything(&self) -> Result<()> {
        let objects = self.primaries()?;
        self.queue.add_for(objects.iter().map(Object::key), Priority::Routine, CauseType::Resync);
        Ok(())
    }

    /// Gives up whatever a run has left, even one that was cut short.
    pub(crate) fn end_run(&self) {
        self.setup.lock().claims = Arc::default();
        self.schedule(|it, _, _| it.handle_abort());
        self.last_failures.clear();
        drop(std::mem::take(&mut *self.turns.lock()));
    }

    /// Waits while handlers of earlier terms take up every worker.
    pub(crate) async fn await_free_worker(&self) {
        let is_free = || self.consult(|it, _, _| it.has_free_worker());
        if !is_free() {
            tracing::warn!(
                "controller {:?} has no worker until a cancelled handler ends, so this replica stands aside",
                self.name
            );
        }
        until(&self.queue.changed, || is_free().then_some(())).await;
    }
}
