//! Spells a body so that the server stores what it says.

use base64::prelude::{BASE64_STANDARD, Engine};

use crate::client::Kind;
use crate::json;

/// The fields that are a `MicroTime`, which takes exactly six digits of fraction.
/// <https://github.com/kubernetes/apimachinery/blob/v0.34.0/pkg/apis/meta/v1/micro_time.go>
fn micro_times(kind: &Kind) -> &'static [&'static [&'static str]] {
    match (&*kind.group, &*kind.plural) {
        ("coordination.k8s.io", _) => {
            &[&["spec", "acquireTime"], &["spec", "renewTime"], &["spec", "pingTime"]]
        }
        ("" | "events.k8s.io", "events") => &[&["eventTime"], &["series", "lastObservedTime"]],
        _ => &[],
    }
}

pub(super) fn with_micro_times(mut body: String, kind: &Kind) -> String {
    for path in micro_times(kind) {
        if let Some(Ok(time)) = json::string_at(&body, path).map(|it| it.parse::<jiff::Timestamp>())
        {
            body = json::with_member(&body, path, Some(&format!("\"{time:.6}\"")));
        }
    }
    body
}

/// A Secret with its `stringData` in `data`. The server does this too, but after it has settled who
/// owns which field, so a key that a later apply leaves out would stay.
pub(super) fn without_string_data(secret: String) -> String {
    let Some(plain) = json::member(&secret, "stringData").filter(|it| it.starts_with('{')) else {
        return secret;
    };
    let encode = |it: json::Member<'_>| {
        let text = if it.value == "null" { "".into() } else { json::string(it.value)? };
        Some(format!("{}:\"{}\"", it.quoted_key, BASE64_STANDARD.encode(&*text)))
    };
    let data = json::member(&secret, "data").filter(|it| *it != "null").unwrap_or("{}");
    // The server says what is wrong with anything else.
    let encoded = json::members(plain).map(encode).collect::<Option<Vec<_>>>();
    let Some(encoded) = encoded.filter(|_| data.starts_with('{')) else { return secret };
    let others = json::members(data).filter(|it| json::member(plain, &it.key()).is_none());
    let all: Vec<_> =
        others.map(|it| [it.quoted_key, ":", it.value].concat()).chain(encoded).collect();
    let data = (!all.is_empty()).then(|| format!("{{{}}}", all.join(",")));
    json::with_member(
        &json::with_member(&secret, &["stringData"], None),
        &["data"],
        data.as_deref(),
    )
}

/// JSON is YAML, but for tabs between values, surrogate pairs, and some characters in strings that
/// YAML refuses or reads as line breaks.
pub(super) fn as_yaml(json: &str) -> String {
    let mut yaml = String::with_capacity(json.len());
    let mut rest = json;
    while let Some(letter) = rest.chars().next() {
        let mut length = letter.len_utf8();
        match letter {
            '\\' if let Some(joined) = surrogate_pair(rest) => {
                yaml += &joined;
                length = PAIR_LENGTH;
            }
            '\\' if rest.starts_with(r"\\") => {
                yaml += r"\\";
                length = 2;
            }
            '\t' => yaml.push(' '),
            '\u{7f}'..='\u{9f}'
            | '\u{2028}'
            | '\u{2029}'
            | '\u{feff}'
            | '\u{fffe}'
            | '\u{ffff}' => {
                yaml += &format!("\\u{:04x}", u32::from(letter));
            }
            _ => yaml.push(letter),
        }
        rest = &rest[length..];
    }
    yaml
}

const PAIR_LENGTH: usize = r"\ud83d\ude00".len();

fn surrogate_pair(text: &str) -> Option<String> {
    let pair =
        text.get(..PAIR_LENGTH).filter(|it| it.starts_with(r"\ud") || it.starts_with(r"\uD"))?;
    serde_json::from_str(&format!("\"{pair}\"")).ok().filter(|it: &String| it.chars().count() == 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_real_surrogate_pairs_are_joined() {
        let json = "[\t\"\\uD83D\\uDE00 \\\\ud83d\\\\ude00 \\ud55c\\uae00\"]";
        assert_eq!(as_yaml(json), r#"[ "😀 \\ud83d\\ude00 \ud55c\uae00"]"#);
    }

    #[test]
    fn string_data_wins_over_data() {
        let secret = r#"{"data":{"a":"eA==","b":"eA=="},"stringData":{"b":"y"}}"#;
        assert_eq!(without_string_data(secret.into()), r#"{"data":{"a":"eA==","b":"eQ=="}}"#);
    }

    #[test]
    fn a_lease_time_gets_six_digits() {
        let leases = Kind::namespaced("coordination.k8s.io", "Lease", "leases");
        let body = r#"{"spec":{"acquireTime":"2026-01-01T01:00:00+01:00","renewTime":"2026-01-01T00:00:00.1234567Z"}}"#;
        let exact = r#"{"spec":{"acquireTime":"2026-01-01T00:00:00.000000Z","renewTime":"2026-01-01T00:00:00.123456Z"}}"#;
        assert_eq!(with_micro_times(body.into(), &leases), exact);
    }
}
