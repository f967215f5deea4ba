//! Objects and events as JavaScript takes them.

use std::borrow::Cow;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use deckwatch::{Event, Object};

/// The fewest digits of an integer that a JavaScript number may round.
const LONG: usize = 16;
const MAX_SAFE_INTEGER: u64 = (1 << 53) - 1;

/// An object's key and text.
pub type Row = (String, String);

/// Type, key, object, what was last heard of it, and whether it is initial and missed.
pub type EventFields = (&'static str, Option<String>, Option<String>, Option<String>, bool, bool);

pub fn row(object: &Object) -> Row {
    (object.key().to_owned(), text(object))
}

pub fn rows(objects: &[Object]) -> Vec<Row> {
    objects.iter().map(row).collect()
}

pub fn event_fields(event: &Event) -> EventFields {
    let (object, previous) = (event.object().map(text), event.previous().map(text));
    let (kind, key) = (event.kind().as_str(), event.key().map(String::from));
    (kind, key, object, previous, event.is_initial(), event.is_missed())
}

/// The body. If it has integers that `JSON.parse` would round, it is `[mark, body]` instead, and
/// each of them is a string that starts with the mark.
pub fn text(object: &Object) -> String {
    let body = object.json();
    if may_have_long_number(body.as_bytes()) { marked(body) } else { body.into_owned() }
}

/// Any run of `LONG` digits covers a whole chunk of half that length.
fn may_have_long_number(bytes: &[u8]) -> bool {
    bytes.chunks_exact(LONG / 2).any(|chunk| chunk.iter().all(u8::is_ascii_digit))
}

fn marked(body: Cow<'_, str>) -> String {
    // A hash of the whole text, which that text cannot be expected to hold.
    let mark = format!("{:016x}:", BuildHasherDefault::<DefaultHasher>::new().hash_one(&body));
    let (bytes, mut out) = (body.as_bytes(), format!("[\"{mark}\","));
    let (mut at, mut copied, mut in_string) = (0, 0, false);
    while let Some(byte) = bytes.get(at) {
        match byte {
            b'"' => in_string = !in_string,
            b'\\' => at += 1,
            b'-' | b'0'..=b'9' if !in_string => {
                let is_part = |it: &&u8| it.is_ascii_digit() || b"+-.eE".contains(it);
                let end = at + bytes[at..].iter().take_while(is_part).count();
                if is_unsafe_integer(&body[at..end]) {
                    out.extend([&body[copied..at], "\"", &mark, &body[at..end], "\""]);
                    copied = end;
                }
                at = end - 1;
            }
            _ => {}
        }
        at += 1;
    }
    if copied == 0 { body.into_owned() } else { out + &body[copied..] + "]" }
}

fn is_unsafe_integer(number: &str) -> bool {
    let digits = number.trim_start_matches('-');
    digits.bytes().all(|it| it.is_ascii_digit())
        && !digits.parse().is_ok_and(|it: u64| it <= MAX_SAFE_INTEGER)
}
