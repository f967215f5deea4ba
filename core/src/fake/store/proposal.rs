//! A write in steps, between which webhooks have their say.

use std::sync::Arc;

use serde_json::Value;

use super::admission::{decode, normalize};
use super::{ObjectRef, Store, WriteOptions, WriteVerb, is_terminating};
use crate::fake::go_types::Decoder;
use crate::fake::status::ApiResult;
use crate::fake::versions;

/// What a write asks for, before the server sets its own fields and validates it.
pub(in crate::fake) struct Proposal {
    pub target: ObjectRef,
    pub old: Option<Value>,
    pub new: Value,
    pub replaces: bool,
    pub is_untidy: bool,
}

impl Store {
    /// The object as stored, and whether it is new.
    pub(in crate::fake) fn write(
        &mut self,
        target: ObjectRef,
        write: WriteVerb,
        body: Value,
        options: &WriteOptions,
    ) -> ApiResult<(Value, bool)> {
        let proposal =
            self.propose(self.get(&target), target, write, body, options, &mut Vec::new())?;
        self.save(proposal, options)
    }

    pub(in crate::fake) fn save(
        &mut self,
        Proposal { target, old, new, replaces, is_untidy }: Proposal,
        options: &WriteOptions,
    ) -> ApiResult<(Value, bool)> {
        let stored = match &old {
            Some(old) => self.update(&target, old, new, replaces, is_untidy, options)?,
            None => self.create(&target, new, options)?,
        };
        Ok((stored, old.is_none()))
    }

    /// Stores what a dry run gave, and returns its version. `None` if `read` has since changed.
    pub(in crate::fake) fn save_over(
        &mut self,
        read: Option<&Arc<Value>>,
        target: &ObjectRef,
        new: Value,
    ) -> ApiResult<Option<Value>> {
        let key = target.key();
        if self.objects.get(&key) != read {
            return Ok(None);
        }
        let new = versions::stored(new, &target.kind);
        let version = new["metadata"]["resourceVersion"].clone();
        match read {
            None => self.check_room(target)?,
            Some(old) if **old == new => return Ok(Some(version)),
            Some(_) => {}
        }
        let goes = is_terminating(&new) && self.can_go(&key, &new);
        let stored = self.commit(key, (!goes).then_some(new));
        Ok(Some(stored.map_or(version, |it| it["metadata"]["resourceVersion"].clone())))
    }
}

/// Prunes what a webhook has returned, and gives it its defaults.
pub(in crate::fake) fn conform(object: &mut Value, target: &ObjectRef) -> ApiResult<()> {
    decode(object, &target.kind, &mut Decoder::default())?;
    normalize(object, target, false).map(drop)
}
