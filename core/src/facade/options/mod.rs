//! Options, their defaults, and the one document in which bindings pass them.
//!
//! Each is declared once, as a field with its doc text. `make bindings` writes Rust's setters and
//! every binding's types from that: see `bindings/generator/src/api`.

mod connect;
mod document;
#[rustfmt::skip]
mod generated;
mod monitoring;
mod pods;
mod request;
mod run;
mod source;
mod subscribe;
mod testing;
mod watch;
mod webhooks;
mod work;

use std::collections::BTreeMap;
use std::time::Duration;

use serde::de::{DeserializeOwned, Error as _};
use serde::{Deserialize, Deserializer};

pub use self::connect::ConnectOptions;
use self::document::Spelling;
pub use self::document::in_camel_case;
pub use self::monitoring::MonitoringOptions;
pub use self::pods::{ExecOptions, ForwardOptions, LogOptions};
pub use self::request::ListOptions;
pub use self::run::{ElectionOptions, RunOptions};
pub use self::source::SourceOptions;
pub use self::subscribe::SubscribeOptions;
pub use self::testing::{CheckOptions, FakeOptions, RunningOptions};
pub use self::watch::{IfMissing, WatchOptions};
pub use self::webhooks::WebhookOptions;
pub use self::work::{ControllerOptions, FeedOptions, QueueOptions};
use crate::client::{FieldValidation, PatchType, Propagation, RequestOptions};
use crate::controller::Trigger;
use crate::json::seconds_in;
use crate::runtime::LONGEST;
use crate::selector::{FieldSelector, Selector, ShardBy};
use crate::sharing::Sharing;
use crate::store::OnLag;
use crate::{Error, Result};

/// Options that can be read from a JSON document. Durations in it are seconds.
pub trait Options: DeserializeOwned {
    /// Reads the document strictly: an unknown option or a wrong value is an error that names it.
    /// A `null` means the default.
    fn from_json(document: &str) -> Result<Self> {
        document::read(document, Spelling::Snake)
    }

    /// As [`Self::from_json`], with names in camel case and durations such as `timeoutMs`.
    fn from_camel_case(document: &str) -> Result<Self> {
        document::read(document, Spelling::Camel)
    }
}

/// A selector as a user gives it.
#[derive(Clone, Debug, Deserialize)]
#[serde(untagged, expecting = "expected selector text, or a mapping of text to text")]
#[non_exhaustive]
pub enum Selection {
    /// As kubectl takes it.
    Text(String),
    /// Each key must have its value.
    Pairs(BTreeMap<String, String>),
}

impl Default for Selection {
    fn default() -> Self {
        Self::Text(String::new())
    }
}

impl Selection {
    /// Reads a JSON string or object.
    pub fn from_json(document: &str) -> Result<Self> {
        serde_json::from_str(document)
            .map_err(|error| Error::invalid(format!("bad selector: {error}")))
    }

    /// Reads it as a label selector.
    pub fn labels(&self) -> Result<Selector> {
        match self {
            Self::Text(text) => text.parse(),
            Self::Pairs(pairs) => Selector::from_labels(pairs),
        }
    }

    /// Reads it as a field selector.
    pub fn fields(&self) -> Result<FieldSelector> {
        match self {
            Self::Text(text) => text.parse(),
            Self::Pairs(pairs) => FieldSelector::from_fields(pairs),
        }
    }
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected text, or a list of text")]
enum OneOrMany {
    One(String),
    Many(Vec<String>),
}

fn one_or_many<'de, D: Deserializer<'de>>(reader: D) -> Result<Option<Vec<String>>, D::Error> {
    Ok(Option::deserialize(reader)?.map(|given| match given {
        OneOrMany::One(text) => vec![text],
        OneOrMany::Many(texts) => texts,
    }))
}

/// A host's number of seconds as a duration. Infinity is as good as for ever.
pub fn duration(seconds: f64) -> Result<Duration> {
    if seconds >= 0.0 {
        return Ok(Duration::from_secs_f64(seconds.min(LONGEST.as_secs_f64())));
    }
    Err(Error::invalid(format!("expected zero or more seconds, not {seconds}")))
}

fn seconds<'de, D: Deserializer<'de>, T: From<Duration>>(reader: D) -> Result<T, D::Error> {
    let seconds = seconds_in(&serde_json::Value::deserialize(reader)?);
    let seconds = seconds.ok_or_else(|| D::Error::custom("expected a number of seconds"))?;
    duration(seconds).map(T::from).map_err(D::Error::custom)
}

/// A duration that paces something, and so cannot be zero.
pub(super) fn positive(name: &str, duration: Duration) -> Result<Duration> {
    if duration.is_zero() {
        return Err(Error::bad_option(name, "it must be more than zero"));
    }
    Ok(duration.min(LONGEST))
}

/// Refuses what the server would not take as a field manager.
fn check_manager(option: &str, name: &str) -> Result<()> {
    if (1..=128).contains(&name.len()) && !name.contains(char::is_control) {
        return Ok(());
    }
    Err(Error::bad_option(option, "it must be 1 to 128 printable characters"))
}

/// A shorter period would keep a thread busy with nothing else.
fn resync_period(period: Option<Duration>) -> Result<Option<Duration>> {
    const SHORTEST: Duration = Duration::from_millis(1);
    match period.map(|it| positive("resync", it)).transpose()? {
        Some(period) if period < SHORTEST => {
            Err(Error::bad_option("resync", format!("it must be at least {SHORTEST:?}")))
        }
        period => Ok(period),
    }
}
