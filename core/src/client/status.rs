//! Turns the server's refusals into errors.

use std::time::Duration;

use http::StatusCode;
use http::header::RETRY_AFTER;
use http::response::Parts;
use serde::Deserialize;

use crate::{Error, ErrorKind};

const MAX_MESSAGE: usize = 2000;
const MAX_SUMMARY: usize = 200;
/// A mistaken header must not stop a watch for days.
const MAX_RETRY_AFTER: u64 = 300;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Status {
    code: u16,
    message: String,
    reason: Option<String>,
    details: Option<Details>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Details {
    retry_after_seconds: Option<u64>,
}

/// The error for a reply with a failing status, whoever wrote its body.
pub(super) fn error_in_reply(head: &Parts, body: &str) -> Error {
    let status = serde_json::from_str(body)
        .unwrap_or_else(|_| Status { message: summarize(body), ..Status::default() });
    let header = head.headers.get(RETRY_AFTER).and_then(|value| value.to_str().ok());
    to_error(head.status.as_u16(), status, header.and_then(retry_after))
}

/// The error for the `Status` in a watch's ERROR event.
pub(crate) fn error_in_stream(status: &str) -> Error {
    let status: Status = serde_json::from_str(status).unwrap_or_default();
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
    let message = match shorten(&without_bodies(&status.message), MAX_MESSAGE) {
        text if text.is_empty() => format!("the server answered {answer}"),
        text => format!("{text} ({answer})"),
    };
    let wait = retry_after.or(status.details.and_then(|details| details.retry_after_seconds));
    Error::new(kind, message)
        .with_status(code, status.reason)
        .with_retry_after(wait.map(|seconds| Duration::from_secs(seconds.min(MAX_RETRY_AFTER))))
}

/// The server quotes a whole object when it cannot read a patch, or when a field is immutable.
fn without_bodies(message: &str) -> String {
    let Some(start) = [message.find('{'), message.find("map[")].into_iter().flatten().min() else {
        return message.to_owned();
    };
    let end =
        message.rfind(['}', ']']).filter(|end| *end > start).map_or(message.len(), |end| end + 1);
    [&message[..start], "…", &message[end..]].concat()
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

fn shorten(text: &str, limit: usize) -> String {
    let printable = text.chars().map(|letter| if letter.is_control() { ' ' } else { letter });
    printable.take(limit).chain((text.chars().count() > limit).then_some('…')).collect()
}
