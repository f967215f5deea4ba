//! Takes quoted objects and Secret values out of the server's messages, and leaves the reasons.

use base64::prelude::{BASE64_STANDARD, Engine};

use crate::json;

const CUT: &str = "…";
/// What comes before a value in a cause.
/// <https://github.com/kubernetes/apimachinery/blob/v0.34.0/pkg/util/validation/field/errors.go>
const BEFORE_VALUE: [&str; 4] =
    ["Invalid value: ", "Unsupported value: ", "Duplicate value: ", "Not found: "];
/// What shows that a part of a denial is an object.
const IN_OBJECT: [&str; 5] = ["metadata\"", "metadata:", "ObjectMeta", "data\":", "Data\":"];
/// A shorter value would match parts of ordinary words.
const SHORTEST_SECRET: usize = 4;

/// Whether a webhook or an admission policy wrote it, for people to read.
pub(super) fn is_denial(message: &str) -> bool {
    message.starts_with("admission webhook ") || message.contains(": ValidatingAdmissionPolicy '")
}

/// All of a denial, but for the objects in it.
pub(super) fn denial(message: &str) -> String {
    let mut kept = String::new();
    let mut rest = message;
    while let Some(start) = start_of_structure(rest) {
        let (before, after) = rest.split_at(start);
        let structure = &after[..length_of_structure(after)];
        let is_value =
            BEFORE_VALUE.iter().any(|it| before.trim_end_matches(is_in_type).ends_with(it));
        let is_object = is_value || IN_OBJECT.iter().any(|it| structure.contains(it));
        kept.extend([before, if is_object { CUT } else { structure }]);
        rest = &after[structure.len()..];
    }
    kept + rest
}

/// One cause of an invalid object: its reason, its value if that is plain, and its detail.
pub(super) fn cause(text: &str) -> String {
    let lead = BEFORE_VALUE.into_iter().find(|it| text.starts_with(it)).unwrap_or_default();
    let rest = &text[lead.len()..];
    let length = if lead.is_empty() { 0 } else { length_of_value(rest) };
    let (value, detail) = rest.split_at(length);
    let value =
        if start_of_structure(value).is_some() || value.starts_with('[') { CUT } else { value };
    // Further lines are a diff of the object.
    [lead, value, &message(detail.lines().next().unwrap_or_default())].concat()
}

/// Any other message. Go prints values here without quotes, so their ends cannot be trusted, and
/// all goes from the first to the last.
pub(super) fn message(text: &str) -> String {
    let cut = |part: &str| {
        let Some(start) = start_of_structure(part) else { return part.to_owned() };
        let end =
            part.rfind(['}', ']']).filter(|end| *end > start).map_or(part.len(), |end| end + 1);
        [&part[..start], CUT, &part[end..]].concat()
    };
    // An apply lists its bad fields on lines of their own.
    text.split("\n  .").map(cut).collect::<Vec<_>>().join(" .")
}

/// `message` without the values of the Secret in `body`, in plain text or in base64.
pub(super) fn without_secret(message: String, body: &str) -> String {
    let values = |field| {
        let members = json::members(json::member(body, field).unwrap_or_default());
        members.filter_map(|it| json::string(it.value)).map(String::from)
    };
    let decoded =
        values("data").filter_map(|it| String::from_utf8(BASE64_STANDARD.decode(it).ok()?).ok());
    let encoded = values("stringData").map(|it| BASE64_STANDARD.encode(it));
    let mut secrets: Vec<_> =
        values("data").chain(values("stringData")).chain(decoded).chain(encoded).collect();
    secrets.sort_by_key(|it| std::cmp::Reverse(it.len()));
    // The message has spaces where a value has line breaks.
    let lines = secrets.iter().flat_map(|it| it.lines()).filter(|it| it.len() >= SHORTEST_SECRET);
    lines.fold(message, |message, secret| message.replace(secret, CUT))
}

/// Where JSON, a Go struct or a Go map begins. A count in a regular expression is none.
fn start_of_structure(text: &str) -> Option<usize> {
    let is_count = |at: usize| {
        let inner = text[at + 1..].split_once('}').map(|(inner, _)| inner);
        !text[..at].ends_with('&')
            && inner.is_some_and(|it| it.bytes().all(|byte| byte.is_ascii_digit() || byte == b','))
    };
    let brace = text.match_indices('{').map(|(at, _)| at).find(|at| !is_count(*at));
    brace.into_iter().chain(text.find("map[")).min()
}

fn is_in_type(letter: char) -> bool {
    letter.is_alphanumeric() || "._[]*&".contains(letter)
}

/// Up to the bracket that closes the first one, or else all.
fn length_of_structure(text: &str) -> usize {
    let mut depth = 0;
    let end = outside_quotes(text).find(|(at, letter)| {
        depth += i32::from(matches!(letter, '{' | '[')) - i32::from(matches!(letter, '}' | ']'));
        // A type such as `map[string]string` goes on to its value.
        depth == 0
            && matches!(letter, '}' | ']')
            && !text[at + 1..].starts_with(char::is_alphabetic)
    });
    end.map_or(text.len(), |(at, _)| at + 1)
}

/// Up to the colon before the detail, or else all.
fn length_of_value(text: &str) -> usize {
    let mut depth = 0;
    let end = outside_quotes(text).find(|(_, letter)| {
        depth += i32::from(matches!(letter, '{' | '[')) - i32::from(matches!(letter, '}' | ']'));
        depth == 0 && *letter == ':'
    });
    end.map_or(text.len(), |(at, _)| at)
}

fn outside_quotes(text: &str) -> impl Iterator<Item = (usize, char)> {
    let mut quoted = false;
    let mut escaped = false;
    text.char_indices().filter(move |(_, letter)| {
        let was_escaped = std::mem::take(&mut escaped);
        escaped = quoted && !was_escaped && *letter == '\\';
        quoted ^= !was_escaped && *letter == '"';
        !quoted
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cause_keeps_its_reason_and_a_plain_value() {
        for (given, shown) in [
            (r#"Invalid value: {"a":"}: x"}: is immutable"#, "Invalid value: …: is immutable"),
            (r#"Invalid value: map[string]string{"a":"b"}: bad"#, "Invalid value: …: bad"),
            (r#"Invalid value: "{\"a\":\"b\"}": unknown "c""#, r#"Invalid value: …: unknown "c""#),
            (r#"Invalid value: ["a"]: too few"#, "Invalid value: …: too few"),
            ("Forbidden: no\n+ \"Value\": \"x\"", "Forbidden: no"),
        ] {
            assert_eq!(cause(given), shown);
        }
        let plain = r#"Invalid value: "A:b": must match '[a-z]{1,3}'"#;
        assert_eq!(cause(plain), plain);
    }

    #[test]
    fn a_denial_stays_whole_but_for_objects() {
        let whole = r#"labels {"team"} are required; got [a] and map[x:y], see ${docs}"#;
        assert_eq!(denial(whole), whole);
        assert_eq!(denial(r#"no: {"metadata":{"name":"}"}} is {bad}"#), "no: … is {bad}");
        assert_eq!(denial(r#"Invalid value: v1.Spec{A:"b"}: no"#), "Invalid value: v1.Spec…: no");
    }

    #[test]
    fn each_bad_field_of_an_apply_shows_without_its_value() {
        let given =
            "errors:\n  .data: expected map, got &{a}b\nc}\n  .type: expected map, got &{12}";
        assert_eq!(
            message(given),
            "errors: .data: expected map, got &… .type: expected map, got &…"
        );
    }

    #[test]
    fn a_secret_value_goes_in_either_spelling() {
        let body = r#"{"data":{"a":"aHVudGVyMg=="},"stringData":{"b":"swordfish"}}"#;
        let given = "hunter2, aHVudGVyMg==, swordfish, c3dvcmRmaXNo".to_owned();
        assert_eq!(without_secret(given, body), "…, …, …, …");
    }
}
