//! Applies a child without touching an object that is somebody else's.
//!
//! Every apply either can only create, or can only update the uid that was judged. So the guard
//! holds with no watch, with a stale one, and when two primaries race for a name.

use serde_json::{Value, json};

use super::Context;
use super::managers::{Managers, Role};
use super::owners::{self, OwnerRelation};
use super::skipping::Intent;
use super::writes::is_uid_mismatch;
use crate::client::{PatchType, Request};
use crate::object::{Object, is_older};
use crate::{Error, ErrorKind, Result, json};

const TRIES: usize = 8;
/// No stored object has this version, so an apply that names it can only create.
const NO_VERSION: &str = "1";

/// What an apply does with an object that exists.
enum ApplyDecision {
    Keep,
    Take,
    /// A finalizer writes to it, and it outlives the primary.
    LeaveOrphaned,
}

impl Context {
    pub(super) async fn apply_child(
        &self,
        request: Request,
        adopt: bool,
        is_named: bool,
    ) -> Result<Object> {
        let baseline = self.baseline(&request, Intent::Apply(Role::Child));
        if let Some(child) = baseline.unchanged()
            && self.can_rely_on(&child, &request)
            && self.handover(&child, &request, Role::Child).is_none()
        {
            return Ok(self.remember(&request, child));
        }
        let mut seen = self.last_seen(&request).filter(|it| self.can_rely_on(it, &request));
        // The body's own preconditions would take the place of ours.
        let has_preconditions =
            request.metadata("uid").or(request.metadata("resourceVersion")).is_some();
        let mut is_current =
            has_preconditions || seen.is_none() && self.last_seen(&request).is_some();
        if is_current {
            seen = self.inspect(&request).await?;
        }
        let mut tries = 1..TRIES;
        loop {
            let outcome = match &seen {
                None => self.create_child(&request).await,
                Some(object) => {
                    match self.check_claim(object, &request, adopt, is_named).await? {
                        // A cache may predate an orphaning, which this apply would undo.
                        ApplyDecision::Keep => {
                            self.update_child(&request, object, !is_current).await
                        }
                        ApplyDecision::Take => self.update_child(&request, object, true).await,
                        ApplyDecision::LeaveOrphaned => {
                            let unowned = owners::without_owner(&request, self.0.primary.uid());
                            self.update_child(&unowned, object, true).await
                        }
                    }
                }
            };
            let may_retry = tries.next().is_some();
            match outcome {
                Ok(child)
                    if may_retry && self.handover(&child, &request, Role::Child).is_some() =>
                {
                    seen = Some(child)
                }
                Ok(child) => {
                    baseline.note(&child);
                    return Ok(self.remember(&request, child));
                }
                // What a former manager holds may clash with this, and a pruned cache hides that.
                Err(error) if may_retry && is_clash(&error) && !is_current && seen.is_some() => {
                    seen = self.inspect(&request).await?;
                    let handover = |it| self.handover(it, &request, Role::Child);
                    if seen.as_ref().and_then(handover).is_none() && !may_be_stale(&error) {
                        return Err(error);
                    }
                }
                Err(error) if may_retry && may_be_stale(&error) => {
                    let current = self.inspect(&request).await?;
                    let version = |it: &Option<Object>| {
                        it.as_ref().map(|it| it.resource_version().to_owned())
                    };
                    if is_current && version(&current) == version(&seen) {
                        return Err(error);
                    }
                    seen = current;
                }
                Err(error) => return Err(error),
            }
            is_current = true;
        }
    }

    /// An apply to the primary, or to an object that it does not own.
    pub(super) async fn apply_other(&self, request: Request, uid: Option<&str>) -> Result<Object> {
        let handover = |object: &Object| {
            let is_child = self.tie(object, &request).is_ok_and(|it| it == OwnerRelation::Ours);
            let entries =
                self.handover(object, &request, if is_child { Role::Child } else { Role::Other });
            entries.filter(|_| !self.0.state.managers.replaced.is_empty())
        };
        let baseline = self.baseline(&request, Intent::Apply(Role::Other));
        if let Some(object) = baseline.unchanged()
            && uid.is_none_or(|uid| uid == object.uid())
            && handover(&object).is_none()
        {
            return Ok(object);
        }
        let mut outcome = self.update(&request, uid).await;
        for _ in 1..TRIES {
            let stored = match &outcome {
                Ok(applied) => Some(applied.clone()),
                Err(error) if is_clash(error) && !self.0.state.managers.replaced.is_empty() => {
                    self.inspect(&request).await?.filter(|it| uid.is_none_or(|uid| uid == it.uid()))
                }
                Err(_) => None,
            };
            let Some((entries, stored)) = stored.as_ref().and_then(handover).zip(stored) else {
                break;
            };
            match self.patch_metadata(&request, &stored, json!({ "managedFields": entries })).await
            {
                Err(error) if error.kind() != ErrorKind::Conflict => return Err(error),
                _ => outcome = self.update(&request, uid).await,
            }
        }
        outcome.inspect(|it| baseline.note(it))
    }

    /// The newest state of the object that a cache or an earlier apply has shown.
    fn last_seen(&self, request: &Request) -> Option<Object> {
        let key = request.key()?;
        let watches = self.0.watches.iter().filter(|it| it.holds_kind(&request.kind));
        let cached = watches.filter_map(|it| it.view.get(&key).ok().flatten());
        let all = cached.chain(self.0.children.lock().get(request));
        all.reduce(|a, b| if is_older(a.resource_version(), b.resource_version()) { b } else { a })
    }

    /// Only the server's word leads to a refusal or an adoption.
    fn can_rely_on(&self, seen: &Object, request: &Request) -> bool {
        let hides_string_data = request.kind.is_secret()
            && seen.is_pruned()
            && json::member_at(&seen.json(), &["metadata", "managedFields"]).is_none();
        !hides_string_data && self.tie(seen, request).is_ok_and(|it| it == OwnerRelation::Ours)
    }

    fn tie(&self, object: &Object, request: &Request) -> Result<OwnerRelation> {
        let tie = owners::tie(object, request, &self.0.primary, &*self.primary_kind()?);
        let is_copy = tie == OwnerRelation::Ours
            && owners::is_far(request, &self.0.primary)
            && self.0.state.managers.has_copied_mark(object);
        Ok(if is_copy { OwnerRelation::Free } else { tie })
    }

    /// It fails unless `object` is the primary's, or may become so.
    async fn check_claim(
        &self,
        object: &Object,
        request: &Request,
        adopt: bool,
        is_named: bool,
    ) -> Result<ApplyDecision> {
        if let Some(uid) = request.metadata("uid").filter(|uid| uid != object.uid()) {
            return Err(self.gone(request, &uid));
        }
        let refusal = |cause: String| Err(request.explain(Error::new(ErrorKind::Conflict, cause)));
        let was_ours = || is_named && self.0.state.managers.has_applied(object, request);
        let tie = self.tie(object, request)?;
        match &tie {
            OwnerRelation::Ours => return Ok(ApplyDecision::Keep),
            OwnerRelation::Foreign(controller) => {
                return refusal(format!(
                    "it exists, and {controller} controls it; choose another name, \
                     since adopt=True takes over only an object with no controller"
                ));
            }
            OwnerRelation::Free if !adopt && !was_ours() => {
                return refusal(format!(
                    "it exists, and is not a child of {}; choose another name, \
                     or pass adopt=True to take it over",
                    self.key()
                ));
            }
            OwnerRelation::Free | OwnerRelation::Predecessor => {}
        }
        // The garbage collector would delete what a primary takes on its way out. Kubernetes checks
        // the same: https://github.com/kubernetes/kubernetes/blob/v1.34.0/pkg/controller/controller_ref_manager.go
        match self.fetch_primary().await? {
            Some(primary) if !primary.is_terminating() => Ok(ApplyDecision::Take),
            Some(_) if self.0.primary.is_terminating() => Ok(if tie == OwnerRelation::Free {
                ApplyDecision::LeaveOrphaned
            } else {
                ApplyDecision::Take
            }),
            _ => Err(self.gone(request, self.0.primary.uid())),
        }
    }

    async fn create_child(&self, request: &Request) -> Result<Object> {
        match request.metadata("uid") {
            Some(uid) => Err(self.gone(request, &uid)),
            None => Object::expected(
                self.write(&request.with_metadata("resourceVersion", NO_VERSION)).await?,
            ),
        }
    }

    async fn update_child(
        &self,
        request: &Request,
        object: &Object,
        mut is_pinned: bool,
    ) -> Result<Object> {
        let mut changes = json!({});
        if let Some(entries) = self.handover(object, request, Role::Child) {
            changes["managedFields"] = entries;
        }
        // The reference may be another manager's, and an object can have only one controller.
        if self.tie(object, request)? == OwnerRelation::Predecessor
            && !owners::is_far(request, &self.0.primary)
            && request.options.dry_run != Some(true)
        {
            changes["ownerReferences"] = owners::with_controller_uid(object, self.0.primary.uid());
        }
        let mut object = object.clone();
        if changes != json!({}) {
            object = self.patch_metadata(request, &object, changes).await?;
            is_pinned = false;
        }
        let mut bound = request.with_metadata("uid", object.uid());
        if is_pinned {
            bound = bound.with_metadata("resourceVersion", object.resource_version());
        }
        bound.keeps_string_data = Managers::can_keep_string_data(&object, request);
        Object::expected(self.write(&bound).await?)
    }

    fn handover(&self, object: &Object, request: &Request, role: Role) -> Option<Value> {
        let lasts = request.options.dry_run != Some(true) && request.is_on_the_object();
        lasts.then(|| self.0.state.managers.handover(object, request, role)).flatten()
    }

    async fn patch_metadata(
        &self,
        request: &Request,
        object: &Object,
        mut metadata: Value,
    ) -> Result<Object> {
        metadata["resourceVersion"] = object.resource_version().into();
        let mut patch =
            request.to_patch(PatchType::Merge, json!({ "metadata": metadata }).to_string());
        // A subresource ignores changes to `managedFields`.
        patch.options.subresource = None;
        Object::expected(self.write(&patch).await?)
    }

    fn remember(&self, request: &Request, child: Object) -> Object {
        if request.options.dry_run != Some(true) {
            let is_watched = self
                .0
                .watches
                .iter()
                .any(|it| it.holds_kind(&request.kind) && it.selects(&child) == Some(true));
            self.0.children.lock().note(request, &child, is_watched);
        }
        child
    }
}

fn may_be_stale(error: &Error) -> bool {
    error.kind() == ErrorKind::Conflict
        || error.status() == Some(404) && error.is_absence()
        || is_uid_mismatch(error)
        || error.fields().iter().any(|field| field == "metadata.ownerReferences")
}

fn is_clash(error: &Error) -> bool {
    error.status() == Some(422)
}
