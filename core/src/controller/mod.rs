//! The reconcile loop: which keys need work, when it may begin, and what it may write.

mod consistency;
mod context;
mod finalizers;
mod functions;
mod inputs;
mod owners;
mod recorder;
mod shift;
mod tap;
mod territory;

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;

pub use self::context::{Context, address};
pub use self::functions::{Filter, Handler, HandlerError, Mapper, Next};
pub(crate) use self::inputs::Input;
pub use self::inputs::{Relation, Trigger};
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
}

/// What lasts from one term of leadership to the next.
pub(crate) struct Engine {
    /// Also the field manager of its writes.
    pub name: String,
    pub client: Arc<Client>,
    pub queue: Arc<SharedQueue>,
    pub workers: usize,
    pub timeout: Option<Duration>,
    pub resync: Option<Duration>,
    pub setup: Mutex<Setup>,
    pub recorder: recorder::Recorder,
    pub ledger: consistency::Ledger,
}
