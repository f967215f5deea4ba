//! Turns the server's refusals into errors of bounded length, which quote no object.

use std::time::Duration;

use http::StatusCode;
use http::header::RETRY_AFTER;
use http::response::Parts;
use kube::core::response::{Status, StatusCause};

use super::{lenient, redaction};
use crate::{Error, ErrorKind};

const MAX_MESSAGE: usize = 16 << 10;
const MAX_SUMMARY: usize = 200;
/// A mistaken header must not stop a watch for days.
const MAX_RETRY_AFTER: u64 = 300;
/// How the server starts the 500 for an applied body that does not fit the schema.
/// <https://github.com/kubernetes/apimachinery/blob/v0.34.0/pkg/util/managedfields/internal/structuredmerge.go>
const BAD_APPLY: [&str; 2] =
    ["failed to create typed patch object", "failed to convert new object"];

/// Its message, without the objects that it quotes.
fn describe(status: &Status) -> String {
    if redaction::is_denial(&status.message) {
        return redaction::denial(&status.message);
    }
    let invalid = status.message.split_once(" is invalid: ").filter(|_| !causes(status).is_empty());
    let Some((subject, _)) = invalid else { return redaction::message(&status.message) };
    let mut lines: Vec<String> = Vec::new();
    for StatusCause { field, message, .. } in causes(status) {
        let line = format!("{field}: {}", redaction::cause(message));
        if !lines.contains(&line) {
            lines.push(line);
        }
    }
    match subject.trim() {
        r#""""# => lines.join("; "),
        subject => format!("{subject} is invalid: {}", lines.join("; ")),
    }
}

fn causes(status: &Status) -> &[StatusCause] {
    status.details.as_ref().map_or(&[], |details| &details.causes)
}

/// The error for a reply with a failing status, whoever wrote its body.
pub(super) fn error_in_reply(head: &Parts, body: &str) -> Error {
    let status = lenient::decode(body)
        .unwrap_or_else(|_| Status { message: summarize(body), ..Status::default() });
    let header = head.headers.get(RETRY_AFTER).and_then(|value| value.to_str().ok());
    to_error(head.status.as_u16(), status, header.and_then(retry_after))
}

/// The error for the `Status` in a watch's ERROR event.
pub(crate) fn error_in_stream(status: &str) -> Error {
    let status: Status = lenient::decode(status).unwrap_or_default();
    to_error(if status.code < 400 { 500 } else { status.code }, status, None)
}

fn retry_after(header: &str) -> Option<u64> {
    header.trim().parse().ok().or_else(|| {
        let time = httpdate::parse_http_date(header).ok()?;
        Some(time.duration_since(std::time::SystemTime::now()).ok()?.as_secs() + 1)
    })
}

fn to_error(code: u16, status: Status, retry_after: Option<u64>) -> Error {
    let kind = match code {
        500 if BAD_APPLY.iter().any(|start| status.message.starts_with(start)) => {
            ErrorKind::Invalid
        }
        401 => ErrorKind::Unauthorized,
        403 => ErrorKind::Forbidden,
        404 => ErrorKind::NotFound,
        409 => ErrorKind::Conflict,
        408 | 504 => ErrorKind::Timeout,
        410 | 429 => ErrorKind::Unavailable,
        400..500 => ErrorKind::Invalid,
        _ => ErrorKind::Unavailable,
    };
    let phrase = StatusCode::from_u16(code).ok().and_then(|code| code.canonical_reason());
    let answer = format!("{code} {}", phrase.unwrap_or("error"));
    let message = match shorten(&describe(&status), MAX_MESSAGE) {
        text if text.is_empty() => format!("the server answered {answer}"),
        text => format!("{text} ({answer})"),
    };
    let details = status.details.as_ref();
    let asked = details.map(|it| it.retry_after_seconds.into()).filter(|seconds| *seconds > 0);
    let wait = retry_after.or(asked);
    Error::new(kind, message)
        .with_status(code, Some(status.reason.clone()).filter(|reason| !reason.is_empty()))
        .with_subject(details.map(|it| it.name.clone()).filter(|name| !name.is_empty()))
        .with_fields(causes(&status).iter().map(|cause| cause.field.clone()).collect())
        .with_retry_after(wait.map(|seconds| Duration::from_secs(seconds.min(MAX_RETRY_AFTER))))
}

/// The title or first line of a page from a proxy. The rest may echo the request.
pub(super) fn summarize(page: &str) -> String {
    let page = page.trim_start();
    if page.starts_with(['{', '[']) {
        return String::new();
    }
    let title = page.to_ascii_lowercase().find("<title>").map(|at| &page[at..]);
    let texts = title.unwrap_or(page).split('<').map(|tag| tag.rsplit('>').next().unwrap_or(tag));
    let line = texts.flat_map(str::lines).map(str::trim).find(|line| !line.is_empty());
    shorten(line.unwrap_or_default(), MAX_SUMMARY)
}

pub(super) fn shorten(text: &str, limit: usize) -> String {
    let printable = text.chars().map(|letter| if letter.is_control() { ' ' } else { letter });
    printable.take(limit).chain((text.chars().count() > limit).then_some('…')).collect()
}
