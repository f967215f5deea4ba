//! Log lines as text or JSON, alike in every language.

use clap::{Args, ValueEnum};
use serde_json::{Map, Value};

use super::output;

#[derive(Args, Clone, Copy, Default)]
pub(crate) struct Logs {
    /// How lines are written to stderr: text by default.
    #[arg(long, value_name = "FORMAT")]
    log_format: Option<Format>,
    /// The least that is logged: info by default.
    #[arg(long, value_name = "LEVEL")]
    log_level: Option<Level>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Format {
    Text,
    Json,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, ValueEnum)]
enum Level {
    Debug,
    Info,
    Warn,
    Error,
}

impl Logs {
    pub(super) fn errors_only() -> Self {
        Self { log_format: None, log_level: Some(Level::Error) }
    }

    pub(crate) fn is_chosen(self) -> bool {
        self.log_format.is_some() || self.log_level.is_some()
    }

    pub(crate) fn shows(self, level: &str) -> bool {
        let level = Level::from_str(level, true).unwrap_or(Level::Error);
        level >= self.log_level.unwrap_or(Level::Info)
    }

    pub(crate) fn write(self, level: &str, message: &str, fields: &str, trace: Option<&str>) {
        if !self.shows(level) {
            return;
        }
        let time = format!("{:.3}", jiff::Timestamp::now());
        let mut fields: Map<String, Value> = serde_json::from_str(fields).unwrap_or_default();
        if self.log_format == Some(Format::Json) {
            let own = [("time", &*time), ("level", level), ("message", message)];
            for (name, text) in own.into_iter().chain(trace.map(|it| ("error", it))) {
                if let Some(displaced) = fields.insert(name.into(), text.into()) {
                    fields.insert(format!("fields.{name}"), displaced);
                }
            }
            return output::complain(&format!("{}\n", Value::Object(fields)));
        }
        let mut line = format!("{time} {:5} {message}", level.to_uppercase());
        line.extend(fields.iter().map(|(name, value)| format!(" {name}={value}")));
        line.extend(trace.map(|it| format!("\n{}", it.trim_end())));
        // Indented, so that no text can pass for a line of its own.
        output::complain(&(line.replace('\n', "\n    ") + "\n"));
    }
}
