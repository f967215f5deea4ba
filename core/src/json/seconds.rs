//! Reads a duration that a host gave.

use jiff::SignedDuration;
use serde_json::Value;

/// From a number of seconds, or from text such as `1m30s`, which is how a `timedelta` is written.
pub(crate) fn seconds_in(value: &Value) -> Option<f64> {
    value.as_f64().or_else(|| Some(value.as_str()?.parse::<SignedDuration>().ok()?.as_secs_f64()))
}
