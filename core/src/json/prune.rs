//! Copies the wanted parts of a document.

use super::path::PathSegment;
use super::{FieldPath, elements, members};

/// What `document` holds under `keep` (everything, if `None`) and not under `drop`.
///
/// A parent stays even when it ends up empty. So pruning loosely and then tightly gives the same
/// text as pruning tightly at once, which shared watches rely on.
pub(crate) fn prune(document: &str, keep: Option<&[FieldPath]>, drop: &[FieldPath]) -> String {
    let filter = PathFilter {
        keep: keep.map(|paths| paths.iter().map(FieldPath::steps).collect()),
        drop: drop.iter().map(FieldPath::steps).collect(),
    };
    let mut out = String::new();
    filter.copy(document, &mut out);
    out
}

/// The remainders of the paths that lead through one value.
struct PathFilter<'a> {
    keep: Option<Vec<&'a [PathSegment]>>,
    drop: Vec<&'a [PathSegment]>,
}

impl<'a> PathFilter<'a> {
    /// The filter for `value`, one step down, or `None` if it is left out.
    fn below(&self, value: &str, taken: impl Fn(&PathSegment) -> bool) -> Option<Self> {
        let follow = |paths: &[&'a [PathSegment]]| -> Vec<&'a [PathSegment]> {
            let steps = paths.iter().filter_map(|path| path.split_first());
            steps.filter(|(step, _)| taken(step)).map(|(_, rest)| rest).collect()
        };
        let ends_here = |paths: &[&[PathSegment]]| paths.iter().any(|path| path.is_empty());
        let drop = follow(&self.drop);
        let keep = self.keep.as_deref().map(follow).filter(|paths| !ends_here(paths));
        let reached =
            keep.as_ref().is_none_or(|paths| !paths.is_empty() && value.starts_with(['{', '[']));
        (reached && !ends_here(&drop)).then_some(Self { keep, drop })
    }

    fn copy(&self, value: &str, out: &mut String) {
        let untouched = self.keep.is_none() && self.drop.is_empty();
        if untouched || !value.starts_with(['{', '[']) {
            return out.push_str(value);
        }
        out.push_str(&value[..1]);
        let start = out.len();
        for member in members(value) {
            let key = member.key();
            let named = |step: &PathSegment| matches!(step, PathSegment::Key(name) if *name == key);
            if let Some(filter) = self.below(member.value, named) {
                out.extend([if out.len() > start { "," } else { "" }, member.quoted_key, ":"]);
                filter.copy(member.value, out);
            }
        }
        for element in elements(value) {
            if let Some(filter) = self.below(element, |step| *step == PathSegment::Each) {
                out.push_str(if out.len() > start { "," } else { "" });
                filter.copy(element, out);
            }
        }
        out.push(if value.starts_with('{') { '}' } else { ']' });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn paths(texts: &[&str]) -> Vec<FieldPath> {
        texts.iter().map(|text| text.parse().unwrap()).collect()
    }

    #[test]
    fn keep_and_drop_reach_into_lists() {
        let document = r#"{"a":1,"l":[{"x":1,"y":{"p":1,"q":2}},{"z":3}],"s":"text"}"#;
        let kept = prune(document, Some(&paths(&["l[*].y", "s.inner"])), &paths(&["l[*].y.p"]));
        assert_eq!(kept, r#"{"l":[{"y":{"q":2}},{}]}"#);
        assert_eq!(prune(document, None, &paths(&["l", "s.inner"])), r#"{"a":1,"s":"text"}"#);
    }
}
