//! The server's `Status` objects.
//!
//! <https://github.com/kubernetes/apimachinery/blob/v0.34.0/pkg/api/errors/errors.go>

use std::fmt;

use serde_json::{Value, json};

use super::kinds::ServedKind;
use super::schema::Problem;

pub(super) type ApiResult<T> = Result<T, Refusal>;

#[derive(Debug)]
pub(super) struct Refusal {
    pub code: u16,
    reason: &'static str,
    pub message: String,
    details: Value,
}

impl Refusal {
    pub(super) fn new(code: u16, message: impl Into<String>) -> Self {
        let reason = match code {
            400 => "BadRequest",
            401 => "Unauthorized",
            403 => "Forbidden",
            404 => "NotFound",
            405 => "MethodNotAllowed",
            406 => "NotAcceptable",
            409 => "Conflict",
            410 => "Expired",
            413 => "RequestEntityTooLarge",
            415 => "UnsupportedMediaType",
            422 => "Invalid",
            429 => "TooManyRequests",
            503 => "ServiceUnavailable",
            504 => "Timeout",
            _ => "InternalError",
        };
        Self { code, reason, message: message.into(), details: Value::Null }
    }

    pub(super) fn unimplemented(what: impl fmt::Display) -> Self {
        Self::new(400, format!("the fake cluster does not implement {what}"))
    }

    pub(super) fn no_route() -> Self {
        Self::new(404, "the server could not find the requested resource")
    }

    pub(super) fn no_method() -> Self {
        Self::new(405, "the server does not allow this method on the requested resource")
    }

    pub(super) fn not_found(kind: &ServedKind, name: &str) -> Self {
        Self::new(404, format!("{} {name:?} not found", kind.resource())).about(
            kind,
            &kind.plural,
            name,
        )
    }

    pub(super) fn already_exists(kind: &ServedKind, name: &str) -> Self {
        let refusal = Self::new(409, format!("{} {name:?} already exists", kind.resource()));
        Self { reason: "AlreadyExists", ..refusal }.about(kind, &kind.plural, name)
    }

    pub(super) fn conflict(kind: &ServedKind, name: &str, cause: impl fmt::Display) -> Self {
        let message =
            format!("Operation cannot be fulfilled on {} {name:?}: {cause}", kind.resource());
        Self::new(409, message).about(kind, &kind.plural, name)
    }

    pub(super) fn invalid(kind: &ServedKind, name: &str, problem: Problem) -> Self {
        Self::all_invalid(kind, name, &[problem])
    }

    pub(super) fn all_invalid(kind: &ServedKind, name: &str, problems: &[Problem]) -> Self {
        let dot = if kind.group.is_empty() { "" } else { "." };
        let listed: Vec<_> = problems.iter().map(|(field, it)| format!("{field}: {it}")).collect();
        let listed = match &listed[..] {
            [only] => only.clone(),
            all => format!("[{}]", all.join(", ")),
        };
        let message = format!("{}{dot}{} {name:?} is invalid: {listed}", kind.name, kind.group);
        let cause = |(field, problem): &Problem| {
            let reason = match problem.split(' ').next() {
                Some("Required") => "FieldValueRequired",
                Some("Unsupported") => "FieldValueNotSupported",
                Some("Duplicate") => "FieldValueDuplicate",
                Some("Forbidden:") => "FieldValueForbidden",
                Some("Not") => "FieldValueNotFound",
                Some("Too") => "FieldValueTooLong",
                _ => "FieldValueInvalid",
            };
            json!({ "reason": reason, "field": field, "message": problem })
        };
        Self::new(422, message)
            .about(kind, &kind.name, name)
            .because(problems.iter().map(cause).collect())
    }

    pub(super) fn because(mut self, causes: Value) -> Self {
        self.details["causes"] = causes;
        self
    }

    pub(super) fn about(self, kind: &ServedKind, called: &str, name: &str) -> Self {
        Self { details: details(kind, called, name), ..self }
    }

    pub(super) fn to_status(&self) -> Value {
        let Self { code, reason, message, details } = self;
        let mut status = json!({
            "kind": "Status", "apiVersion": "v1", "metadata": {}, "status": "Failure",
            "message": message, "reason": reason, "code": code,
        });
        if !details.is_null() {
            status["details"] = details.clone();
        }
        status
    }
}

fn details(kind: &ServedKind, called: &str, name: &str) -> Value {
    let mut details = json!({ "name": name, "kind": called });
    if !kind.group.is_empty() {
        details["group"] = kind.group.as_str().into();
    }
    details
}

pub(super) fn deleted(kind: &ServedKind, name: &str, uid: &str) -> Value {
    let mut details = details(kind, &kind.plural, name);
    details["uid"] = uid.into();
    json!({ "kind": "Status", "apiVersion": "v1", "metadata": {}, "status": "Success", "details": details })
}
