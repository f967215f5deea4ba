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
use super::{Context, HandlerKind};
use crate::client::Request;
use crate::object::Object;
use crate::store::HealthState;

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

impl Context {
    /// The cached object, if it proves that `request` would change nothing.
    pub(super) fn unchanged_by(&self, request: &Request, intent: Intent) -> Option<Object> {
        let key = request.key()?;
        let cached = self.witnesses(request).find_map(|at| {
            let view = &self.0.watches[at].view;
            // Asked first, so that what is read next is at least that new.
            let is_current = view.health().state == HealthState::Live
                && self.0.state.scheduler.lock().shows_writes(at, &key);
            is_current.then(|| view.get(&key).ok()?)?.filter(|it| self.is_woken_by(at, it))
        })?;
        if self.is_primary(request) && cached.uid() != self.0.primary.uid() {
            return None;
        }
        // It is read several times from here on.
        let cached = cached.with_body(cached.json().into_owned());
        match self.compare(request, intent, &cached)? {
            Likeness::Same => Some(cached),
            Likeness::Different(it) => self.0.rewrites.has(cached.uid(), it).then_some(cached),
        }
    }

    /// Takes the answer to `request`, which is not sent again while its fields stay as they are now.
    pub(super) fn note_stored(&self, request: &Request, intent: Intent, stored: &Object) {
        let will_show = |at: usize| {
            self.0.watches[at].selects(stored) != Some(false) && self.is_woken_by(at, stored)
        };
        if self.witnesses(request).any(will_show)
            && let Some(Likeness::Different(digest)) = self.compare(request, intent, stored)
        {
            self.0.rewrites.add(stored.uid(), digest);
        }
    }

    /// The watches that could prove `request` needless: they hold whole objects in its version.
    fn witnesses(&self, request: &Request) -> impl Iterator<Item = usize> {
        let may_skip = self.may_skip(request);
        let watches = self.0.watches.iter().enumerate().filter(move |(_, watch)| {
            may_skip
                && watch.view.projection().is_whole()
                && watch.holds_kind(&request.kind)
                && watch.kind().is_some_and(|it| it.version == request.kind.version)
        });
        watches.map(|(at, _)| at)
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

    fn is_woken_by(&self, watch: usize, object: &Object) -> bool {
        let input = self.0.state.setup.lock().inputs[watch].clone();
        input.always_wakes(self.key(), object, &self.0.watches[0])
    }

    fn compare(&self, request: &Request, intent: Intent, object: &Object) -> Option<Likeness> {
        let stored = object.json();
        let storage = Storage::of(&request.kind);
        let mut hasher = self.0.rewrites.hasher();
        match intent {
            Intent::Apply(role) => {
                let fields = AppliedFields::of(&stored, request, role)?;
                if fields.match_body(request.whole_body().trim_ascii(), storage) {
                    return Some(Likeness::Same);
                }
                fields.hash_into(&mut hasher);
            }
            Intent::Status(meaning) => {
                let patch = status::bind(request, object, meaning)?;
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
