//! Makes and checks whole JSON texts, with serde_json.

use serde::de::IgnoredAny;

use crate::{Error, Result};

/// `text` as a JSON string.
pub(crate) fn quote(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

/// A user's value as JSON text.
pub(crate) fn text_of(value: &impl serde::Serialize) -> Result<String> {
    let refuse = |error| Error::invalid(format!("cannot write a value as JSON: {error}"));
    serde_json::to_string(value).map_err(refuse)
}

/// Checks that `text` is one JSON value, of any depth. The error quotes none of it.
pub(crate) fn validate(text: &str) -> Result<()> {
    serde_json::from_str::<IgnoredAny>(text)
        .map(drop)
        .map_err(|error| Error::invalid(format!("not valid JSON: {error}")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn validation_has_no_depth_limit() {
        assert!(validate(&("[".repeat(20_000) + &"]".repeat(20_000))).is_ok());
        assert!(validate(r#"{"a":tru}"#).is_err());
    }
}
