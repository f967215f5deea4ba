//! The handle on a controller.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use super::service::{Reservation, RunPlan, Service};
use super::{Cluster, Watch, WatchOptions};
use crate::controller::{
    Claims, ControllerState, Filter, Handler, Input, Need, Relation, Setup, Trigger, label_of,
};
use crate::runtime::LONGEST;
use crate::selector::Selector;
use crate::sharing::WatchTarget;
use crate::{Error, Result};

/// Calls a handler for each object of a primary watch, whenever it or a related object changes.
///
/// - Nothing is called until all its watches have synced, nor for an absent object.
/// - One key is with one worker at a time, and a change meanwhile causes exactly one more call.
/// - A failure is retried with backoff.
///
/// It is set up first, and then given to [`Cluster::run`](crate::Cluster::run). Clones are the same
/// handle.
#[derive(Clone)]
pub struct Controller {
    pub(super) state: Arc<ControllerState>,
    pub(super) running: Arc<AtomicBool>,
}

impl Controller {
    /// Sets what is called for each object that is not terminating.
    pub fn reconcile(&self, handler: Handler) -> Result<&Self> {
        self.set_up(|setup| match setup.reconcile {
            Some(_) => Err(Error::invalid("it already has a reconcile function")),
            None => {
                setup.reconcile = Some(handler);
                Ok(())
            }
        })
    }

    /// Stores the finalizer `name` on each object before its first reconcile. Once the object is
    /// terminating, `handler` is called until it is done, and then the finalizer is removed.
    pub fn finalize(&self, name: &str, handler: Handler) -> Result<&Self> {
        self.set_up(|setup| {
            if Selector::from_labels([(name, "")]).is_err() {
                return Err(Error::invalid(format!(
                    "{name:?} is not a finalizer like \"example.com/cleanup\""
                )));
            }
            if setup.finalizers.iter().any(|(known, _)| known == name) {
                return Err(Error::invalid(format!("it already has the finalizer {name:?}")));
            }
            check_kubernetes(setup, "finalizers")?;
            setup.finalizers.push((name.to_owned(), handler));
            Ok(())
        })
    }

    /// Calls `handler` for each object once in every `period`, whether or not it fails.
    ///
    /// The first calls are spread over the period. A call takes a worker, and never overlaps its
    /// key's reconcile.
    pub fn every(&self, period: Duration, handler: Handler) -> Result<&Self> {
        self.set_up(|setup| {
            if period < Duration::from_millis(1) {
                return Err(Error::invalid("a timer's period must be at least 1 ms"));
            }
            setup.timers.push((period.min(LONGEST), handler));
            Ok(())
        })
    }

    /// Runs `handler` for each object, for as long as that is there and this replica works on it.
    ///
    /// It holds no worker, and starts again with backoff after a failure. It is cancelled, and has
    /// ended, before any finalizer's handler runs.
    pub fn daemon(&self, handler: Handler) -> Result<&Self> {
        self.set_up(|setup| {
            setup.daemons.push(handler);
            Ok(())
        })
    }

    /// Reconciles the owner of any object of `watch` that changes.
    pub fn owns(&self, watch: &Watch) -> Result<&Self> {
        self.watches(watch, Relation::Owned, None)
    }

    /// Reconciles the primary objects that an object of `watch` leads to, before or after any
    /// change that passes `when`.
    pub fn watches(
        &self,
        watch: &Watch,
        relation: Relation,
        when: Option<Filter>,
    ) -> Result<&Self> {
        self.set_up(|setup| {
            match &relation {
                Relation::Index(index) => drop(setup.inputs[0].watch.view.index_position(index)?),
                Relation::Owned => check_kubernetes(setup, "owned objects")?,
                Relation::Mapped(_) => {}
            }
            setup.inputs.push(Input {
                watch: watch.watched(),
                relation: Some(relation),
                trigger: Trigger::Change,
                when,
            });
            Ok(())
        })
    }

    /// Declares a right that no watch or `owns` implies, for the generated manifests.
    ///
    /// `resource` is a kind with an optional subresource, as in `pods/exec`. The right holds in
    /// `namespace`, in all for `*`, and by default wherever the primaries are.
    pub fn needs(&self, resource: &str, verbs: &[&str], namespace: Option<&str>) -> Result<&Self> {
        self.set_up(|setup| {
            setup.needs.push(Need::new(resource, verbs, namespace)?);
            Ok(())
        })
    }

    /// Reconciles a key once `after` has passed. It may be called at any time.
    pub fn enqueue(&self, key: &str, after: Duration) -> Result<()> {
        let primary = self.state.setup.lock().inputs[0].watch.clone();
        let only = primary.resolver.as_ref().map(|it| it.wanted.namespaces.as_slice());
        let key = match only {
            _ if key.contains('/') || primary.kind().is_some_and(|it| !it.namespaced) => {
                key.to_owned()
            }
            Some([namespace]) => format!("{namespace}/{key}"),
            _ if primary.kind().is_none() => key.to_owned(),
            _ => {
                return Err(Error::invalid(format!(
                    "cannot enqueue {key:?}: give it as namespace/name"
                )));
            }
        };
        self.state.queue.add_after(&key, after.min(LONGEST))
    }

    /// Its name in logs and metrics.
    pub fn name(&self) -> &str {
        &self.state.name
    }

    /// Readies it for a run. With a selector and finalizers, that needs watches on its claims.
    fn open_claims(&self, cluster: &Cluster, lease: Option<&str>) -> Result<()> {
        let mut setup = self.state.setup.lock();
        let primary = &setup.inputs[0].watch;
        let Some(WatchTarget { kind_name, namespaces, selectors, .. }) =
            primary.resolver.as_ref().map(|it| &it.wanted)
        else {
            return Ok(());
        };
        let lasting = selectors.fields.lasting();
        let namespace_labels = primary.view.namespace_selector().map(|it| &it.labels);
        let can_be_left = selectors.can_be_left() || namespace_labels.is_some();
        let watch_claims = |(finalizer, _): &(String, Handler)| {
            let mut options = WatchOptions::default().labels(label_of(finalizer)).fields(&lasting);
            options =
                namespaces.iter().fold(options.keep("metadata.name"), WatchOptions::namespace);
            options = primary.view.shard_by().into_iter().fold(options, WatchOptions::shard_by);
            options = namespace_labels.into_iter().fold(options, WatchOptions::namespace_labels);
            cluster.open_watch(kind_name, options, true).map(|watch| watch.watched())
        };
        let watches = setup.finalizers.iter().filter(|_| can_be_left).map(watch_claims);
        let claims =
            Claims::new(&self.state.managers, lease, selectors, watches.collect::<Result<_>>()?);
        setup.claims = Arc::new(namespace_labels.into_iter().fold(claims, Claims::in_namespaces));
        Ok(())
    }

    fn set_up(&self, change: impl FnOnce(&mut Setup) -> Result<()>) -> Result<&Self> {
        let mut setup = self.state.setup.lock();
        let changed = if self.running.load(Ordering::SeqCst) {
            Err(Error::invalid("it is running"))
        } else {
            change(&mut setup)
        };
        changed
            .map(|()| self)
            .map_err(|it| it.context(format!("cannot set up controller {:?}", self.name())))
    }
}

impl Service for Controller {
    fn reserve(&self, run: &RunPlan<'_>) -> Result<Box<dyn Reservation>> {
        let mut others = run.others.iter().filter_map(|it| it.controller());
        let setup = self.state.setup.lock();
        let other_handlers = setup.finalizers.len() + setup.timers.len() + setup.daemons.len();
        let cause = if setup.reconcile.is_none() && other_handlers == 0 {
            "it has no reconcile function"
        } else if !Arc::ptr_eq(&self.state.client, &run.cluster.registry()?.client) {
            "it belongs to another cluster"
        } else if others.any(|other| other.name() == self.name()) {
            "another has the same name"
        } else if self.running.swap(true, Ordering::SeqCst) {
            "it is already running"
        } else {
            drop(setup);
            let reserved = Box::new(ReservedController(self.clone()));
            self.open_claims(run.cluster, run.lease)?;
            return Ok(reserved);
        };
        Err(Error::invalid(format!("cannot run controller {:?}: {cause}", self.name())))
    }
}

struct ReservedController(Controller);

impl Reservation for ReservedController {
    fn controller(&self) -> Option<&Controller> {
        Some(&self.0)
    }
}

impl Drop for ReservedController {
    fn drop(&mut self) {
        self.0.state.end_run();
        self.0.running.store(false, Ordering::SeqCst);
    }
}

fn check_kubernetes(setup: &Setup, feature: &str) -> Result<()> {
    let refusal = || Error::invalid(format!("only a Kubernetes kind can have {feature}"));
    setup.inputs[0].watch.resolver.as_ref().map(drop).ok_or_else(refusal)
}

impl fmt::Debug for Controller {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Controller({})", self.name())
    }
}
