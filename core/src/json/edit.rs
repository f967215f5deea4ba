//! Changes one member of a document, and leaves the rest of its text alone.

use super::{Member, elements, member, members, quote};

/// `object` with the JSON text `value` at `path`, or with nothing there if it is `None`.
pub(crate) fn with_member(object: &str, path: &[&str], value: Option<&str>) -> String {
    let Some((key, rest)) = path.split_first() else { return value.unwrap_or("null").to_owned() };
    let inner = match (rest.is_empty(), member(object, key), value) {
        (true, ..) | (_, None, None) => value.map(String::from),
        (_, old, _) => Some(with_member(old.unwrap_or("{}"), rest, value)),
    };
    let others = members(object)
        .filter(|it| it.key() != *key)
        .map(|it| [it.quoted_key, ":", it.value].concat());
    let all: Vec<_> =
        others.chain(inner.map(|inner| [&quote(key), ":", &inner].concat())).collect();
    format!("{{{}}}", all.join(","))
}

/// `value` without the members that are `unwanted`, at any depth.
pub(crate) fn without_members(value: &str, unwanted: &impl Fn(&Member<'_>) -> bool) -> String {
    if value.starts_with('{') {
        let kept = members(value).filter(|it| !unwanted(it));
        let kept =
            kept.map(|it| [it.quoted_key, ":", &without_members(it.value, unwanted)].concat());
        format!("{{{}}}", kept.collect::<Vec<_>>().join(","))
    } else if value.starts_with('[') {
        let items = elements(value).map(|it| without_members(it, unwanted));
        format!("[{}]", items.collect::<Vec<_>>().join(","))
    } else {
        value.to_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_member_is_set_or_removed_and_numbers_stay_as_written() {
        let text = r#"{"n":1.0e400,"m":{"a":1}}"#;
        assert_eq!(with_member(text, &["m", "a"], Some("2")), r#"{"n":1.0e400,"m":{"a":2}}"#);
        assert_eq!(with_member(text, &["m", "a"], None), r#"{"n":1.0e400,"m":{}}"#);
        assert_eq!(with_member(text, &["x", "y"], None), text);
        assert_eq!(with_member("{}", &["x", "y"], Some("[]")), r#"{"x":{"y":[]}}"#);
    }
}
