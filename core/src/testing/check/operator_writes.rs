//! Notes each write of the operator's, and lets the fault happen at one.

use std::sync::atomic::Ordering;
use std::sync::{Arc, Weak};

use futures::FutureExt;
use futures::future::BoxFuture;
use serde_json::Value;

use super::FindingKind;
use super::faults::{Fault, Mishap};
use super::journal::{WriteId, owner_uids};
use super::report::Problem;
use super::state::identity;
use super::trial::{Ending, Flow, LEASES, Trial};
use crate::fake::{Interceptor, Performed, Write};

pub(super) const EVENTS: [&str; 2] = ["events", "events.events.k8s.io"];
/// One write that changes something this often in one step is a loop.
const MAX_REPEATS: usize = 200;
/// An operator may rightly go round in circles for as long as its view is stale, so that is cut short.
const MAX_REPEATS_WHILE_HELD: usize = 4;

pub(super) struct OperatorWrites {
    pub trial: Weak<Trial>,
    pub incarnation: usize,
}

enum Reply {
    True,
    Status(u16),
    Never,
}

impl Interceptor for OperatorWrites {
    fn intercept<'a>(
        &'a self,
        write: Write,
        perform: BoxFuture<'a, Performed>,
    ) -> BoxFuture<'a, Result<(), u16>> {
        async move {
            let reply = match self.trial.upgrade() {
                Some(trial) => {
                    trial.guard(trial.pass_on(self.incarnation, write, perform)).await.ok()
                }
                None => None,
            };
            match reply.unwrap_or(Reply::Never) {
                Reply::True => Ok(()),
                Reply::Status(code) => Err(code),
                // An error would run the handler's own recovery, which a crash does not.
                Reply::Never => std::future::pending().await,
            }
        }
        .boxed()
    }
}

impl Trial {
    async fn pass_on(
        self: &Arc<Self>,
        incarnation: usize,
        write: Write,
        perform: BoxFuture<'_, Performed>,
    ) -> Flow<Reply> {
        let is_election = write.resource == LEASES && write.verb != "apply";
        let is_bookkeeping = is_election || EVENTS.contains(&&*write.resource);
        let is_watched = self.plan.program.invariant.is_some() && !is_bookkeeping;
        let _writing = if is_watched { Some(self.writing.lock().await) } else { None };
        if incarnation != self.incarnation.load(Ordering::SeqCst) {
            return Ok(Reply::Never);
        }
        if is_bookkeeping {
            perform.await;
            return Ok(Reply::True);
        }
        let stored = self.server().object(&write.resource, &write.key);
        let object = stored
            .map_or_else(|| vec![write.resource.clone(), write.key.clone()], |it| identity(&it));
        let id = WriteId { verb: write.in_words(), object };
        let named = format!("{} {}", id.verb, id.object.join(" "));
        let mishap = self.mishap_at(&id);
        match mishap {
            Some(Mishap::CrashBefore) => {
                return Ok(self.crash(format!("The operator crashes before: {named}")));
            }
            Some(Mishap::Refusal) => {
                self.fire(format!("The server answers 500 to: {named}"));
                return Ok(Reply::Status(500));
            }
            _ => {}
        }
        let performed = perform.await;
        let times = self.journal.lock().note_write(id, &performed, |body| self.has_owner(body));
        if times == 0 {
            return Ok(Reply::True);
        } else if times >= MAX_REPEATS {
            let message =
                format!("it never comes to rest: `{named}` has changed something {times} times");
            return Err(Ending::Found(Problem::new(FindingKind::Restless, message)));
        } else if times >= MAX_REPEATS_WHILE_HELD {
            self.release();
        }
        self.check_invariant().await?;
        Ok(match mishap {
            Some(Mishap::CrashAfter) => self.crash("The operator crashes, and starts again".into()),
            Some(Mishap::LostReply) => {
                self.fire("Its reply is lost, so the operator sees a 504");
                Reply::Status(504)
            }
            _ => Reply::True,
        })
    }

    fn mishap_at(&self, id: &WriteId) -> Option<Mishap> {
        let Some(Fault::AtWrite { step, write, earlier, mishap }) = &self.conditions.fault else {
            return None;
        };
        let masks = &self.conditions.reference.as_ref()?.masks;
        let is_it = |it: &WriteId| it.verb == write.verb && masks.path(&it.object) == write.object;
        let journal = &mut *self.journal.lock();
        let is_due = journal.index() == *step
            && journal.step().writes.iter().filter(|it| is_it(it)).count() == *earlier;
        (is_due && is_it(id) && !self.has_fired()).then_some(*mishap)
    }

    /// Whether it needs no owner, or has one that is not on its way out.
    fn has_owner(&self, body: &Value) -> bool {
        let owners = owner_uids(body);
        owners.is_empty()
            || self
                .server()
                .objects()
                .iter()
                .any(|it| owners.contains(&it.uid()) && !it.is_terminating())
    }

    fn crash(self: &Arc<Self>, what: String) -> Reply {
        self.fire(what);
        let restarting = self.restarts.track("the operator is restarting".to_owned());
        let stopped = self.stop_operator();
        let this = self.clone();
        self.plan.runtime.detach(async move {
            stopped.await;
            _ = this.guard(this.start_operator(None)).await;
            drop(restarting);
        });
        Reply::Never
    }
}
