//! Objects and events as JavaScript takes them. `lib/parsing.ts` reads the same forms.

use deckwatch::host::{members, previous};
use deckwatch::{Event, Object};

use crate::integers::marked;

/// A shorter field costs less to parse than to put off.
const WORTH_DEFERRING: usize = 512;

/// Type, key, object, what was last heard of it, and whether it is initial and missed.
pub type EventFields = (&'static str, Option<String>, Option<String>, Option<String>, bool, bool);

pub fn event_fields(event: &Event) -> EventFields {
    let object = event.object().map(text);
    let previous = previous(event).map(whole_text);
    let kind = event.kind().as_str();
    let key = event.key().map(String::from);
    (kind, key, object, previous, event.is_initial(), event.is_missed())
}

/// The body with `0` for its long fields, and then `managedFields`, `spec` and `status`, each after
/// a NUL and empty unless it was taken out. With nothing to take out, it is [`whole_text`].
pub fn text(object: &Object) -> String {
    let body = object.json();
    marked(&body).or_else(|| split(&body)).unwrap_or_else(|| body.into_owned())
}

fn whole_text(object: &Object) -> String {
    let body = object.json();
    marked(&body).unwrap_or_else(|| body.into_owned())
}

fn split(body: &str) -> Option<String> {
    let mut fields = [""; 3];
    for (key, value) in members(body) {
        match &*key {
            "metadata" => {
                let managed = members(value).filter(|(key, _)| key == "managedFields").last();
                fields[0] = managed.map_or("", |(_, value)| value);
            }
            "spec" => fields[1] = value,
            "status" => fields[2] = value,
            _ => {}
        }
    }
    let fields = fields.map(|it| if it.len() < WORTH_DEFERRING { "" } else { it });
    let mut taken: Vec<_> = fields.into_iter().filter(|it| !it.is_empty()).collect();
    taken.sort_by_key(|it| it.as_ptr());
    let mut out = String::with_capacity(body.len() + 6);
    let mut copied = 0;
    for field in taken {
        let start = field.as_ptr().addr() - body.as_ptr().addr();
        out.extend([&body[copied..start], "0"]);
        copied = start + field.len();
    }
    out.push_str(&body[copied..]);
    out.extend(fields.into_iter().flat_map(|field| ["\0", field]));
    (copied > 0).then_some(out)
}
