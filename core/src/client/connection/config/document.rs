//! Decoding YAML or JSON that holds secrets. Errors say where, and never quote.

use serde::de::DeserializeOwned;
use serde_json::Value;
use serde_saphyr::{DuplicateKeyPolicy, NonFiniteFloatPolicy};

use crate::client::lenient::drop_nulls;
use crate::{Error, Result, slips};

/// Decodes the first document in `bytes`. A null counts as absent; the last repeated key wins.
pub(crate) fn decode<T: DeserializeOwned + Default>(bytes: &[u8]) -> Result<T> {
    // Some slips leave valid YAML of the wrong shape.
    decode_tree(parse(bytes)?).map_err(|error| {
        match slips::in_document(&encoding_rs::UTF_8.decode(bytes).0, 1) {
            Some((line, advice)) => error.advice(format!("at line {line}, {advice}")),
            None => error,
        }
    })
}

pub(super) fn decode_tree<T: DeserializeOwned + Default>(mut tree: Value) -> Result<T> {
    match tree {
        Value::Null => return Ok(T::default()),
        // An extension's body goes to the exec plugin as written.
        Value::Object(_) => drop_nulls(&mut tree, &["extension"]),
        _ => return Err(Error::config("it is not a YAML or JSON mapping")),
    }
    serde_path_to_error::deserialize(tree).map_err(|error| {
        // serde's message starts with the offending value.
        let message = error.inner().to_string();
        let expected = match message.rsplit_once(", expected ") {
            Some((_, expected)) if expected.starts_with("struct") => "a mapping",
            Some((_, expected)) => expected,
            None => "of another type",
        };
        Error::config(format!("{} must be {expected}", error.path()))
    })
}

/// The first document as it is written. JSON is YAML too, and a byte order mark names the encoding.
pub(super) fn parse(bytes: &[u8]) -> Result<Value> {
    let (text, _, false) = encoding_rs::UTF_8.decode(bytes) else {
        return Err(Error::config("it is neither UTF-8 nor UTF-16 text"));
    };
    let options = serde_saphyr::options! {
        duplicate_keys: DuplicateKeyPolicy::LastWins,
        non_finite_float_policy: NonFiniteFloatPolicy::AsString,
        with_snippet: false,
        // The ratio would refuse one anchor shared by many entries. The totals still stop bombs.
        budget: serde_saphyr::budget! { enforce_alias_anchor_ratio: false },
        alias_limits: serde_saphyr::alias_limits! { max_total_replayed_events: 100_000 },
    };
    let mut input = text.as_bytes();
    let first = serde_saphyr::read_with_options(&mut input, options).next();
    first.unwrap_or(Ok(Value::Null)).map_err(|error| {
        if let Some((line, advice)) =
            error.location().and_then(|at| slips::near(&text, at.line() as usize))
        {
            return Error::config(format!("it is not valid YAML at line {line}: {advice}"));
        }
        let place =
            error.location().map(|at| format!(" at line {}, column {}", at.line(), at.column()));
        let problem = if is_limit(&error) {
            "it passes the limits on YAML aliases, nesting or size"
        } else {
            "it is not valid YAML"
        };
        Error::config(format!("{problem}{}", place.unwrap_or_default()))
    })
}

/// Every string is quoted, since kubectl's YAML 1.1 takes more plain words for other things.
pub(super) fn to_yaml(tree: &Value) -> Result<String> {
    let options = serde_saphyr::ser_options! { quote_all: true, prefer_block_scalars: false };
    serde_saphyr::to_string_with_options(tree, options)
        .map_err(|_| Error::config("it cannot be written as YAML"))
}

fn is_limit(error: &serde_saphyr::Error) -> bool {
    use serde_saphyr::Error as Yaml;
    matches!(
        error,
        Yaml::Budget { .. }
            | Yaml::AliasError { .. }
            | Yaml::AliasReplayLimitExceeded { .. }
            | Yaml::AliasReplayStackDepthExceeded { .. }
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn json_reads_as_it_would_with_a_json_parser() {
        let escapes = r##"["\/ \u00e9 \ud83d\udea2 \b", "yes", "010", "#", 1e3, -0.5]"##;
        for text in
            [format!("{{\r\n\t\"a\"\t:\t{escapes}\r\n}}"), format!(r#"{{"a":{escapes},"b":1}}"#)]
        {
            assert_eq!(
                parse(text.as_bytes()).unwrap(),
                serde_json::from_str::<Value>(&text).unwrap()
            );
        }
    }
}
