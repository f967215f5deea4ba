//! Leaves out an apply or a status that would change nothing.
//!
//! A cache may always be a little behind. So it counts as proof only if it shows all that this
//! controller wrote to the object, and any change that it has yet to show will wake the key.

use std::hash::{Hash, Hasher};

use super::applied_fields::AppliedFields;
use super::managers::Role;
use super::patched_fields::PatchedFields;
use super::status::{self, StatusInput};
use super::stored_values::Storage;
use super::{Context, HandlerKind, Watched};
use crate::client::Request;
use crate::object::Object;
use crate::store::{Coverage, HealthState};

/// What a request that can be left out is for.
#[derive(Clone, Copy)]
pub(super) enum Intent {
    Apply(Role),
    Status(StatusInput),
}

/// How a request compares with an object.
enum Likeness {
    Same,
    /// With a hash of the request, and of the stored state of its fields.
    Different(u64),
}

/// What the caches hold of a request's object before it is sent.
pub(super) struct Baseline<'a> {
    context: &'a Context,
    request: &'a Request,
    intent: Intent,
    witnesses: Vec<Witness>,
}

/// A watch that holds whole objects in the request's version.
struct Witness {
    watch: usize,
    /// Whether it was live, and showed all the controller's writes to the object.
    is_current: bool,
    cached: Option<Object>,
}

impl Context {
    pub(super) fn baseline<'a>(&'a self, request: &'a Request, intent: Intent) -> Baseline<'a> {
        let key = request.key().filter(|_| self.may_skip(request));
        let witness = |(at, watch): (usize, &Watched)| {
            let key = key.as_deref()?;
            let is_comparable = watch.view.projection().is_whole()
                && watch.holds_kind(&request.kind)
                && watch.kind()?.version == request.kind.version;
            is_comparable.then(|| {
                // Asked first, so that what is read next is at least that new.
                let is_current = watch.view.health_of_served().state == HealthState::Live
                    && watch.view.coverage(key.split_once('/').map(|it| it.0)) == Coverage::Served
                    && self.0.state.scheduler.lock().shows_writes(at, key);
                Witness { watch: at, is_current, cached: watch.view.get(key).ok().flatten() }
            })
        };
        let witnesses = self.0.watches.iter().enumerate().filter_map(witness).collect();
        Baseline { context: self, request, intent, witnesses }
    }

    fn may_skip(&self, request: &Request) -> bool {
        let asks_the_server = request.options.dry_run == Some(true)
            || request.metadata("uid").or(request.metadata("resourceVersion")).is_some();
        // No wake-up calls a finished clean-up again, or has a daemon make its child again.
        let is_last_chance = self.0.primary.is_terminating()
            || self.0.handler == HandlerKind::Daemon && !self.is_primary(request);
        request.is_on_the_object()
            && request.options.patch_type.is_none()
            && !asks_the_server
            && !is_last_chance
            && !self.has_lost_primary()
    }

    pub(super) fn is_woken_by(&self, watch: usize, object: &Object) -> bool {
        let input = self.0.state.setup.lock().inputs[watch].clone();
        let kind = self.0.watches[watch].kind();
        kind.is_some_and(|it| input.always_wakes(self.key(), object, &it, &self.0.watches[0]))
    }
}

impl Baseline<'_> {
    /// The cached object, if it proves that the request would change nothing.
    pub(super) fn unchanged(&self) -> Option<Object> {
        let Self { context, request, .. } = self;
        let mut current = self.witnesses.iter().filter(|it| it.is_current);
        let cached = current.find_map(|Witness { watch, cached, .. }| {
            cached.as_ref().filter(|it| context.is_woken_by(*watch, it))
        })?;
        if context.is_primary(request) && cached.uid() != context.0.primary.uid() {
            return None;
        }
        // Unpacked, as it is read several times from here on.
        let cached = cached.with_body(cached.json().into_owned());
        match self.compare(&cached)? {
            Likeness::Same => Some(cached),
            Likeness::Different(it) => context.0.rewrites.has(cached.uid(), it).then_some(cached),
        }
    }

    /// Takes the server's answer. The request is not sent again while its fields stay like that.
    pub(super) fn note(&self, stored: &Object) {
        let Self { context, .. } = self;
        let will_show = |witness: &Witness| {
            context.0.watches[witness.watch].selects(stored) != Some(false)
                && context.is_woken_by(witness.watch, stored)
                && self.is_final(witness, stored)
        };
        if self.witnesses.iter().any(will_show)
            && let Some(Likeness::Different(digest)) = self.compare(stored)
        {
            context.0.rewrites.add(stored.uid(), digest);
        }
    }

    /// Whether a repeat of the request would leave `stored` as it is. An apply that takes the last
    /// item out of a map or a list drops that too, and only its repeat stores an empty one.
    fn is_final(&self, witness: &Witness, stored: &Object) -> bool {
        let Intent::Apply(role) = self.intent else { return true };
        let removed_nothing = |before: &Object| {
            let texts = [before, stored].map(Object::json);
            let [old, new] = texts.each_ref().map(|it| AppliedFields::of(it, self.request, role));
            old.is_none_or(|old| new.is_some_and(|new| new.include(&old)))
                && self.context.0.state.managers.handover(before, self.request, role).is_none()
        };
        let is_new = stored.generation().is_none_or(|it| it == 1);
        witness.is_current && witness.cached.as_ref().map_or(is_new, removed_nothing)
    }

    fn compare(&self, object: &Object) -> Option<Likeness> {
        let Self { context, request, intent, .. } = *self;
        let stored = object.json();
        let storage = Storage::of(&request.kind);
        let mut hasher = context.0.rewrites.hasher();
        match intent {
            Intent::Apply(role) => {
                let fields = AppliedFields::of(&stored, request, role)?;
                if fields.match_body(request.whole_body().trim_ascii(), storage) {
                    return Some(Likeness::Same);
                }
                fields.hash_into(&mut hasher);
            }
            Intent::Status(meaning) => {
                let patch = status::bind(request, object, meaning, context.timestamp())?;
                let fields = PatchedFields::of(&stored, &patch.body);
                if fields.are_stored(storage) {
                    return Some(Likeness::Same);
                }
                fields.hash_into(&mut hasher);
                (meaning as u8).hash(&mut hasher);
            }
        }
        let options = &request.options;
        (&request.body, &request.kind.version, &options.field_manager).hash(&mut hasher);
        (&options.subresource, options.field_validation.map(|it| it as u8)).hash(&mut hasher);
        Some(Likeness::Different(hasher.finish()))
    }
}
