//! Reads a host's options strictly. An error names the option as that host spells it.

use heck::ToLowerCamelCase;
use serde::de::DeserializeOwned;
use serde_aux::serde_introspection::serde_introspect;
use serde_json::{Map, Value};

use super::ElectionOptions;
use super::generated::DURATIONS;
use crate::{Error, Result};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Spelling {
    Snake,
    /// JavaScript's, with durations in milliseconds.
    Camel,
}

impl Spelling {
    /// `path` may lead into nested options, as `election.retry_period` does.
    fn of(self, path: &str) -> String {
        let spell = |name: &str| match self {
            Self::Snake => name.to_owned(),
            Self::Camel => name.to_lower_camel_case() + if is_duration(name) { "Ms" } else { "" },
        };
        let (name, rest) = path.split_at(path.find(['.', '[']).unwrap_or(path.len()));
        match rest.strip_prefix('.').filter(|_| name == "election") {
            Some(inner) => format!("{name}.{}", spell(inner)),
            // The keys of any other mapping are the user's own.
            None => spell(name) + rest,
        }
    }
}

/// A poll takes `every` beside its document.
fn is_duration(name: &str) -> bool {
    DURATIONS.contains(&name) || name == "every"
}

pub(super) fn read<T: DeserializeOwned>(document: &str, spelling: Spelling) -> Result<T> {
    let given = serde_json::from_str(document)
        .map_err(|error| Error::invalid(format!("bad options: {error}")))?;
    serde_path_to_error::deserialize(translate::<T>(given, spelling)?)
        .map_err(|error| Error::bad_option(error.path().to_string(), error.inner().to_string()))
}

/// The same options as `T` spells them, less those that are null.
fn translate<T: DeserializeOwned>(given: Map<String, Value>, spelling: Spelling) -> Result<Value> {
    let names = serde_introspect::<T>();
    let mut options = Map::new();
    for (spelled, value) in given {
        let Some(&name) = names.iter().find(|name| spelling.of(name) == spelled) else {
            let known: Vec<_> = names.iter().map(|it| format!("`{}`", spelling.of(it))).collect();
            let known = known.join(", ");
            return Err(Error::invalid(format!(
                "unknown option `{spelled}`, expected one of {known}"
            )));
        };
        let value = match (value.as_f64(), value) {
            (_, Value::Null) => continue,
            (Some(number), _) if spelling == Spelling::Camel && DURATIONS.contains(&name) => {
                seconds(number)
            }
            (_, Value::Object(inner)) if name == "election" => {
                translate::<ElectionOptions>(inner, spelling)?
            }
            (_, value) => value,
        };
        options.insert(name.to_owned(), value);
    }
    Ok(options.into())
}

/// The error with the option that it is about spelled as JavaScript does.
#[must_use]
pub fn in_camel_case(error: Error) -> Error {
    error.with_option_as(|name| Spelling::Camel.of(name))
}

/// A whole number stays one, for the options that take no fraction.
fn seconds(milliseconds: f64) -> Value {
    let seconds = milliseconds / 1000.0;
    if seconds == f64::from(seconds as u32) { (seconds as u32).into() } else { seconds.into() }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::facade::{Options, RunOptions, SubscribeOptions, WatchOptions};

    #[test]
    fn names_and_durations_are_translated_but_the_keys_of_users_are_not() {
        let given = json!({ "election": { "retryPeriodMs": 250 }, "lease": null });
        let own = translate::<RunOptions>(given.as_object().unwrap().clone(), Spelling::Camel);
        assert_eq!(own.unwrap(), json!({ "election": { "retry_period": 0.25 } }));
        let error = WatchOptions::from_camel_case(r#"{"indexes":{"by_node":1}}"#).unwrap_err();
        assert!(in_camel_case(error).to_string().starts_with("bad option `indexes.by_node`"));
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
        let late = Error::bad_option("field_manager", "no").context("cannot get").advice("stop");
        assert_eq!(refusal(late), "cannot get: bad option `fieldManager`: no; stop");
        assert_eq!(refusal(Error::bad_option("every", "no")), "bad option `everyMs`: no");
        let nested = RunOptions::from_camel_case(r#"{"election":{"retryPeriodMs":-1}}"#);
        assert!(refusal(nested.unwrap_err()).contains("`election.retryPeriodMs`"));
    }
}
