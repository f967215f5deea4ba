//! Hands the core's log records to JavaScript.

use deckwatch::host::{Document, LogQueue};
use napi_derive::napi;

use crate::operation::Operation;

#[napi(catch_unwind)]
pub fn logs_ready() -> Operation {
    Operation::of_wait(LogQueue::global().ready())
}

#[napi(catch_unwind)]
pub fn take_logs() -> String {
    LogQueue::global().take().to_document()
}
