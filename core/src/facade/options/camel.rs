//! Options as JavaScript spells them: in camel case, with durations in milliseconds.

use serde_json::{Map, Value};

use crate::{Error, ErrorKind, Result};

const DURATIONS: [&str; 12] = [
    "backoff",
    "drain_timeout",
    "every",
    "grace_period",
    "lease_duration",
    "max_backoff",
    "renew_deadline",
    "request_timeout",
    "resync",
    "retry_period",
    "timeout",
    "watch_timeout",
];
/// The options that hold options. The keys of any other mapping are the user's own.
const NESTED: [&str; 1] = ["election"];

/// The same options in the core's own spelling.
pub(super) fn translate(options: Map<String, Value>) -> Result<Map<String, Value>> {
    let translate_one = |(given, value): (String, Value)| {
        let name = snake(given.strip_suffix("Ms").unwrap_or(&given));
        let spelled = camel(&name);
        if spelled != given {
            return Err(Error::invalid(format!("unknown option {given:?}"))
                .advice(format!("if you mean `{spelled}`, spell it so")));
        }
        let value = match (value.as_f64(), value) {
            (Some(milliseconds), _) if DURATIONS.contains(&&*name) => seconds(milliseconds),
            (_, Value::Object(inner)) if NESTED.contains(&&*name) => translate(inner)?.into(),
            (_, value) => value,
        };
        Ok((name, value))
    };
    options.into_iter().map(translate_one).collect()
}

/// The error with the options that it names spelled as JavaScript does.
#[must_use]
pub fn in_camel_case(error: Error) -> Error {
    let message = error.to_string();
    if error.kind() != ErrorKind::Invalid || error.status().is_some() || !message.contains("option")
    {
        return error;
    }
    // After a bad value, the quoted words are the values that would do.
    let names = if message.contains("unknown option") { usize::MAX } else { 2 };
    let respell = |(at, part): (usize, &str)| match at % 2 == 1 && at < names {
        true => part.split('.').map(camel).collect::<Vec<_>>().join("."),
        false => part.to_owned(),
    };
    Error::invalid(message.split('`').enumerate().map(respell).collect::<Vec<_>>().join("`"))
}

/// A whole number stays one, for the options that take no fraction.
fn seconds(milliseconds: f64) -> Value {
    let seconds = milliseconds / 1000.0;
    if seconds == f64::from(seconds as u32) { (seconds as u32).into() } else { seconds.into() }
}

fn snake(name: &str) -> String {
    let spell = |it: char| it.is_ascii_uppercase().then_some('_').into_iter().chain([it]);
    name.chars().flat_map(spell).collect::<String>().to_ascii_lowercase()
}

fn camel(name: &str) -> String {
    let mut words = name.split('_');
    let mut spelled = words.next().unwrap_or_default().to_owned();
    for mut letters in words.map(str::chars) {
        spelled.extend(letters.next().map(|it| it.to_ascii_uppercase()).into_iter().chain(letters));
    }
    spelled + if DURATIONS.contains(&name) { "Ms" } else { "" }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::facade::{Options, RunOptions, SubscribeOptions};

    #[test]
    fn names_and_durations_are_translated_but_the_keys_of_users_are_not() {
        let given = json!({ "election": { "retryPeriodMs": 250 }, "indexes": { "byNode": "a" } });
        let own = json!({ "election": { "retry_period": 0.25 }, "indexes": { "byNode": "a" } });
        assert_eq!(Value::from(translate(given.as_object().unwrap().clone()).unwrap()), own);
    }

    #[test]
    fn an_error_names_the_option_as_it_was_written() {
        let refusal = |error| in_camel_case(error).to_string();
        for (given, named) in [
            (r#"{"resync":5}"#, "`resyncMs`"),
            (r#"{"on_lag":"error"}"#, "`onLag`"),
            (r#"{"bufferBytes":"many"}"#, "bad option `bufferBytes`"),
            (r#"{"fooBar":1}"#, "unknown option `fooBar`, expected one of `initial`, `resyncMs`"),
        ] {
            let message = refusal(SubscribeOptions::from_camel_case(given).unwrap_err());
            assert!(message.contains(named), "{message}");
        }
        let nested = RunOptions::from_camel_case(r#"{"election":{"retryPeriodMs":-1}}"#);
        assert!(refusal(nested.unwrap_err()).contains("`election.retryPeriodMs`"));
    }
}
