//! Which parts of its objects a cache keeps.

use crate::json::{self, FieldPath};
use crate::object::{Object, OwnerMark, PRUNED_MARK};
use crate::{Error, Result};

/// The fields that caches and controllers work from, which no pruning removes.
const ESSENTIAL: [&[&str]; 11] = [
    &["apiVersion"],
    &["kind"],
    &["metadata", "name"],
    &["metadata", "namespace"],
    &["metadata", "uid"],
    &["metadata", "resourceVersion"],
    &["metadata", "generation"],
    &["metadata", "labels"],
    &["metadata", "ownerReferences"],
    &["metadata", "deletionTimestamp"],
    &["metadata", "finalizers"],
];

fn essential() -> impl Iterator<Item = FieldPath> {
    ESSENTIAL.into_iter().map(FieldPath::of_keys)
}

/// All that lies under `keep` (everything, if `None`) and not under `drop`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Projection {
    keep: Option<Vec<FieldPath>>,
    drop: Vec<FieldPath>,
}

impl Projection {
    pub(crate) fn parse(keep: Option<&[String]>, drop: &[String], metadata: bool) -> Result<Self> {
        let mut kept = keep.map(parse_paths).transpose()?;
        let dropped = parse_paths(drop)?;
        for (text, path) in drop.iter().zip(&dropped) {
            if essential().any(|needed| needed.overlaps(path)) {
                let message = format!("cannot drop {text:?}: caches and controllers depend on it");
                return Err(Error::invalid(message));
            }
        }
        if metadata {
            let paths = kept.get_or_insert_with(|| vec![FieldPath::of_keys(&["metadata"])]);
            if !paths.iter().all(Self::is_metadata) {
                return Err(Error::invalid("metadata_only cannot keep a field outside metadata"));
            }
        }
        let keep = kept.map(|paths| outermost(paths.into_iter().chain(essential())));
        Ok(Self { keep, drop: outermost(dropped) })
    }

    /// Whether a metadata-only reply from the server has this field.
    pub(crate) fn is_metadata(path: &FieldPath) -> bool {
        ["apiVersion", "kind", "metadata"].iter().any(|top| FieldPath::of_keys(&[top]).holds(path))
    }

    pub(crate) fn is_whole(&self) -> bool {
        self.keep.is_none() && self.drop.is_empty()
    }

    pub(crate) fn needs_only_metadata(&self) -> bool {
        self.keep.as_ref().is_some_and(|paths| paths.iter().all(Self::is_metadata))
    }

    /// This projection, widened to hold `path` too.
    pub(crate) fn with(mut self, path: &FieldPath) -> Self {
        let path = path.over_all_positions();
        self.drop.retain(|dropped| !dropped.overlaps(&path));
        self.keep = self.keep.map(|kept| outermost(kept.into_iter().chain([path])));
        self
    }

    /// Whether it holds all that `other` does.
    pub(crate) fn covers(&self, other: &Self) -> bool {
        let kept = |path| self.keep.iter().flatten().any(|ours| ours.holds(path));
        (self.keep.is_none() || other.keep.as_ref().is_some_and(|paths| paths.iter().all(kept)))
            && self.drop.iter().all(|path| other.lacks(path))
    }

    /// A projection that covers both.
    pub(crate) fn join(&self, other: &Self) -> Self {
        let both = self.keep.clone().zip(other.keep.clone());
        let dropped = self.drop.iter().chain(&other.drop);
        Self {
            keep: both.map(|(ours, theirs)| outermost(ours.into_iter().chain(theirs))),
            drop: outermost(dropped.filter(|it| self.lacks(it) && other.lacks(it)).cloned()),
        }
    }

    /// Whether it holds nothing of what lies at `path`.
    fn lacks(&self, path: &FieldPath) -> bool {
        self.drop.iter().any(|dropped| dropped.holds(path))
            || self.keep.as_ref().is_some_and(|kept| !kept.iter().any(|it| it.overlaps(path)))
    }

    /// What of `document` it holds, with no mark.
    pub(crate) fn kept_of(&self, document: &str) -> String {
        json::prune(document, self.keep.as_deref(), &self.drop)
    }

    pub(crate) fn apply(&self, object: Object) -> Object {
        if self.is_whole() {
            return object;
        }
        let mut text = OwnerMark::carry_over(&object, self.kept_of(&object.json()));
        if json::member(&text, PRUNED_MARK).is_none() {
            text.pop();
            text.extend([if text.len() > 1 { ",\"" } else { "\"" }, PRUNED_MARK, "\":true}"]);
        }
        object.with_body(text)
    }
}

fn parse_paths(texts: &[String]) -> Result<Vec<FieldPath>> {
    let parse = |text: &String| {
        let path: FieldPath = text.parse()?;
        if path != path.over_all_positions() {
            let message =
                format!("bad field path {text:?}: keep and drop take [*], not a position");
            return Err(Error::invalid(message));
        }
        Ok(path)
    };
    texts.iter().map(parse).collect()
}

/// The paths that no other holds, sorted, so that equal projections compare equal.
fn outermost(paths: impl IntoIterator<Item = FieldPath>) -> Vec<FieldPath> {
    let mut paths: Vec<_> = paths.into_iter().collect();
    paths.sort();
    paths.dedup_by(|inner, outer| outer.holds(inner));
    paths
}
