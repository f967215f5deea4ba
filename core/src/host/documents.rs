//! Plain values as JSON, for hosts that read it faster than they build records.

use std::time::{SystemTime, UNIX_EPOCH};

use serde_json::{Value, json};

use super::logs::LogRecord;
use crate::Error;
use crate::selector::Query;
use crate::sharing::{ServedHandle, UpstreamWatch};
use crate::store::Health;
use crate::testing::{Finding, LastFailure, RecordedRequest, Report};

/// A value with a JSON form. Names are in camel case, and times are milliseconds since 1970.
pub(super) trait Document {
    /// The form as a tree.
    fn to_value(&self) -> Value;

    /// The form as text.
    fn to_document(&self) -> String {
        self.to_value().to_string()
    }
}

impl<T: Document> Document for Vec<T> {
    fn to_value(&self) -> Value {
        self.iter().map(T::to_value).collect()
    }
}

impl Document for Error {
    fn to_value(&self) -> Value {
        json!({
            "kind": self.kind().as_str(), "message": self.to_string(),
            "retryable": self.retryable(), "status": self.status(), "reason": self.reason(),
        })
    }
}

impl Document for Health {
    fn to_value(&self) -> Value {
        json!({
            "state": self.state.as_str(), "error": self.error.as_ref().map(Error::to_value),
            "lastContact": self.last_contact.map(milliseconds), "shards": self.shards,
        })
    }
}

impl Document for Query {
    fn to_value(&self) -> Value {
        json!({
            "namespace": self.namespace, "labels": self.labels.to_string(),
            "fields": self.fields.to_string(), "description": self.to_string(),
        })
    }
}

impl Document for UpstreamWatch {
    fn to_value(&self) -> Value {
        json!({
            "kind": self.kind, "query": self.query.to_value(), "state": self.state.as_str(),
            "objects": self.objects, "handles": self.handles.to_value(),
        })
    }
}

impl Document for ServedHandle {
    fn to_value(&self) -> Value {
        json!({ "description": self.description, "reason": self.reason })
    }
}

impl Document for LogRecord {
    fn to_value(&self) -> Value {
        let level = self.level.as_str().to_lowercase();
        json!({ "level": level, "message": self.message, "time": milliseconds(self.time) })
    }
}

impl Document for RecordedRequest {
    fn to_value(&self) -> Value {
        json!({
            "verb": self.verb, "kind": self.kind, "namespace": self.namespace, "name": self.name,
            "subresource": self.subresource, "status": self.status,
        })
    }
}

impl Document for LastFailure {
    fn to_value(&self) -> Value {
        json!({
            "controller": self.controller, "key": self.key, "message": self.message,
            "permanent": self.is_permanent,
        })
    }
}

impl Document for Finding {
    fn to_value(&self) -> Value {
        json!({
            "kind": self.kind.as_str(), "message": self.message, "trace": self.trace,
            "replay": self.replay, "count": self.count, "text": self.to_string(),
        })
    }
}

impl Document for Report {
    fn to_value(&self) -> Value {
        json!({
            "runs": self.runs, "findings": self.findings.to_value(), "untried": self.untried,
            "text": self.to_string(),
        })
    }
}

fn milliseconds(time: SystemTime) -> u64 {
    time.duration_since(UNIX_EPOCH).unwrap_or_default().as_millis() as u64
}
