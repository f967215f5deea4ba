//! Carries the changes made to a partial model over to the whole object.

use std::borrow::Cow;

use foldhash::HashMap;

use super::cursor::Member;
use super::{elements, member, members};

/// The fields by which Kubernetes tells the items of a list apart, most telling first.
const IDENTITIES: [&str; 9] =
    ["uid", "mountPath", "name", "type", "key", "containerPort", "port", "ip", "topologyKey"];

/// `stored` with the changes from `known` to `changed`.
///
/// `known` is what a model makes of `stored`. Whatever it lacks survives, unless it lay in
/// something that was removed. The depth of recursion is that of the model.
pub(crate) fn overlay<'a>(stored: &'a str, known: &str, changed: &'a str) -> Cow<'a, str> {
    let all_are = |opening| [stored, known, changed].iter().all(|it| it.starts_with(opening));
    if known == changed {
        stored.into()
    } else if all_are('{') {
        overlay_members(stored, known, changed).into()
    } else if all_are('[') && elements(stored).count() == elements(known).count() {
        overlay_items(stored, known, changed).into()
    } else {
        changed.into()
    }
}

fn overlay_members(stored: &str, known: &str, changed: &str) -> String {
    let by_key = |text| members(text).map(|it| (it.key(), it.value)).collect::<HashMap<_, _>>();
    let (was, before, after) = (by_key(stored), by_key(known), by_key(changed));
    let kept = members(stored).filter_map(|it| {
        let value = match (before.get(&it.key()), after.get(&it.key())) {
            (Some(known), Some(changed)) => overlay(it.value, known, changed),
            (Some(_), None) => return None,
            (None, changed) => changed.map_or(it.value, |it| it).into(),
        };
        Some([it.quoted_key, ":", &value].concat())
    });
    // A default that the model filled in, and that nobody changed, is not written.
    let is_new =
        |it: &Member<'_>| !was.contains_key(&it.key()) && before.get(&it.key()) != Some(&it.value);
    let added = members(changed).filter(is_new).map(|it| [it.quoted_key, ":", it.value].concat());
    format!("{{{}}}", kept.chain(added).collect::<Vec<_>>().join(","))
}

/// An item is the old one that is equal, else has its identity, else has none and had its place.
fn overlay_items(stored: &str, known: &str, changed: &str) -> String {
    let mut unclaimed: Vec<_> = elements(stored).zip(elements(known)).map(Some).collect();
    let mut items: Vec<_> = elements(changed).map(|item| (item, None)).collect();
    let identity = |item| IDENTITIES.into_iter().find_map(|key| Some((key, member(item, key)?)));
    let tests: [&dyn Fn(_, _, bool) -> bool; 3] = [
        &|old, new, _| old == new,
        &|old, new, _| identity(new).is_some() && identity(old) == identity(new),
        &|old, new, in_place| in_place && identity(old).or(identity(new)).is_none(),
    ];
    for is_same in tests {
        for (at, (item, old)) in items.iter_mut().enumerate().filter(|(_, it)| it.1.is_none()) {
            let mut candidates = unclaimed.iter_mut().enumerate();
            let found = candidates.find(|(was_at, candidate)| {
                candidate.is_some_and(|(_, known)| is_same(known, item, *was_at == at))
            });
            *old = found.and_then(|(_, candidate)| candidate.take());
        }
    }
    let merged = items.into_iter().map(|(item, old)| match old {
        Some((stored, known)) => overlay(stored, known, item),
        None => item.into(),
    });
    format!("[{}]", merged.collect::<Vec<_>>().join(","))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn unknown_fields_survive_a_change_a_removal_and_an_addition() {
        let stored = r#"{"big":9007199254740993,"spec":{"a":1,"b":2,"x":{"y":1}}}"#;
        let (known, changed) =
            (r#"{"spec":{"a":1,"b":2,"d":0}}"#, r#"{"spec":{"a":5,"c":3,"d":0}}"#);
        let merged = r#"{"big":9007199254740993,"spec":{"a":5,"x":{"y":1},"c":3}}"#;
        assert_eq!(overlay(stored, known, changed), merged);
    }

    #[test]
    fn items_keep_their_unknown_fields_when_they_move_or_change() {
        let stored = r#"[{"name":"a","v":1,"x":1},{"name":"b","v":1,"x":2},{"name":"c","x":3}]"#;
        let known = r#"[{"name":"a","v":1},{"name":"b","v":1},{"name":"c"}]"#;
        let changed = r#"[{"name":"b","v":2},{"name":"a","v":1},{"name":"d"}]"#;
        let merged = r#"[{"name":"b","v":2,"x":2},{"name":"a","v":1,"x":1},{"name":"d"}]"#;
        assert_eq!(overlay(stored, known, changed), merged);
    }

    #[test]
    fn items_with_no_identity_go_by_their_place() {
        let merged = overlay(
            r#"[{"v":1,"x":1},{"v":2,"x":2}]"#,
            r#"[{"v":1},{"v":2}]"#,
            r#"[{"v":1},{"v":3}]"#,
        );
        assert_eq!(merged, r#"[{"v":1,"x":1},{"v":3,"x":2}]"#);
    }
}
