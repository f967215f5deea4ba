//! The reconcile loop: which keys need work, when it may begin, and what it may write.

mod address;
mod applying;
mod children;
mod claims;
mod consistency;
mod context;
mod finalizers;
mod functions;
mod inputs;
mod managers;
mod owners;
mod recorder;
mod shift;
mod status;
mod strays;
mod tap;
mod territory;
mod writes;

use std::sync::Arc;
use std::time::Duration;

use foldhash::HashMap;
use parking_lot::Mutex;

pub(crate) use self::claims::{Claims, label_of};
pub use self::context::Context;
pub use self::functions::{Filter, Handler, HandlerError, Mapper, Next};
pub(crate) use self::inputs::Input;
pub use self::inputs::{Relation, Trigger};
pub(crate) use self::managers::Managers;
pub use self::recorder::EventLevel;
pub(crate) use self::shift::Shift;
pub(crate) use self::tap::{Tap, Watched};
pub(crate) use self::territory::Territory;
use crate::client::Client;
use crate::queue::SharedQueue;

/// What a controller is told before it runs.
#[derive(Clone, Default)]
pub(crate) struct Setup {
    /// The first is the primary watch.
    pub inputs: Vec<Input>,
    pub reconcile: Option<Handler>,
    pub finalizers: Vec<(String, Handler)>,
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
pub(crate) struct Engine {
    pub name: String,
    pub managers: Managers,
    pub client: Arc<Client>,
    pub queue: Arc<SharedQueue>,
    pub workers: usize,
    pub timeout: Option<Duration>,
    pub resync: Option<Duration>,
    pub setup: Mutex<Setup>,
    pub recorder: recorder::Recorder,
    pub children: Mutex<HashMap<Arc<str>, children::Children>>,
    pub ledger: consistency::Ledger,
}
