//! What the operator's author has judged harmless.

use super::FindingKind;
use super::state::{ANY_ITEM, field_of};

/// Each is a kind of finding; a field, as in `status.ports[*].node`; a kind, as in `secrets:`; or both, as in
/// `secrets:data.token`.
pub(super) struct Ignore(pub Vec<String>);

impl Ignore {
    pub(super) fn has_kind(&self, kind: FindingKind) -> bool {
        self.0.iter().any(|it| it == kind.as_str())
    }

    pub(super) fn has_path(&self, path: &[String]) -> bool {
        if self.0.is_empty() {
            return false;
        }
        let is_item = |part: &&String| part.starts_with('[');
        let any_item =
            path.iter().map(|it| if is_item(&it) { ANY_ITEM.into() } else { it.clone() });
        let no_item = path.iter().filter(|it| !is_item(it)).cloned();
        let spellings =
            [path.to_vec(), any_item.collect(), no_item.collect()].map(|it| field_of(&it));
        let is_below = |start: &str| {
            let mut rests = spellings.iter().filter_map(|it| it.strip_prefix(start));
            rests.any(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
        };
        self.0.iter().any(|entry| {
            match entry.strip_prefix(&path[0]).and_then(|it| it.strip_prefix(':')) {
                Some(field) => field.is_empty() || is_below(field),
                None => !entry.is_empty() && is_below(entry.strip_prefix('.').unwrap_or(entry)),
            }
        })
    }
}
