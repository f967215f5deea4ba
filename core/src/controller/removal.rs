//! Deletes or changes a child only in the very state in which it was judged.

use std::sync::Arc;

use super::Watched;
use crate::client::{Kind, Request, RequestOptions, Verb};
use crate::object::Object;
use crate::{ErrorKind, Result};

/// How often a child is judged while others keep changing it.
const TRIES: usize = 5;

pub(super) enum Verdict {
    Done,
    /// In this state, it is not ours.
    Spared(Object),
    /// It is gone, or on its way.
    Gone,
}

/// Calls `write` if `is_ours`. It must fail with a conflict unless the child is still as it is given.
pub(super) async fn write_if<Written: Future<Output = Result<()>>>(
    watch: &Watched,
    cached: &Object,
    is_ours: impl Fn(&Object) -> bool,
    write: impl Fn(Object) -> Written,
) -> Result<Verdict> {
    let mut known = watch.shows_authors().then(|| cached.clone());
    let mut tries = 1..TRIES;
    loop {
        let child = match known.take() {
            None => watch.fetch(cached.key(), true).await?,
            known => known,
        };
        let Some(child) = child.filter(|it| it.uid() == cached.uid() && !it.is_terminating())
        else {
            return Ok(Verdict::Gone);
        };
        if !is_ours(&child) {
            return Ok(Verdict::Spared(child));
        }
        match write(child).await {
            Ok(()) => return Ok(Verdict::Done),
            Err(error) if error.is_absence() => return Ok(Verdict::Gone),
            Err(error) if error.kind() == ErrorKind::Conflict && tries.next().is_some() => {}
            Err(error) => return Err(error),
        }
    }
}

/// The request that deletes this state of `child`, and no other.
pub(super) fn deletion(kind: &Arc<Kind>, child: &Object) -> Result<Request> {
    let options = RequestOptions {
        uid: Some(child.uid().to_owned()),
        resource_version: Some(child.resource_version().to_owned()),
        ..RequestOptions::default()
    };
    Request::new((Verb::Delete, kind.clone()), Some(child.key()), String::new(), options, "")
}
