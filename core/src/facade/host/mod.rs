//! What every binding needs beside the handles, so that none has to write it again.

mod context_calls;
mod decoded_watch;
#[rustfmt::skip]
mod dispatch;
mod documents;
mod function;
mod logs;
mod operation;
pub mod selectors;
mod values;

pub use self::context_calls::ContextCalls;
pub use self::decoded_watch::DecodedWatch;
pub use self::documents::Document;
pub use self::function::{CallArgs, Callback, Calls, Function};
pub use self::logs::{LogQueue, LogRecord};
pub use self::operation::{Notifier, Objects, Operation, time_limit};
pub use self::values::{check_typed_patch, format_duration, parse_duration};

/// The keys of a JSON object, each with the text of its value. Anything else has none.
pub fn members(object: &str) -> impl Iterator<Item = (std::borrow::Cow<'_, str>, &str)> {
    crate::json::members(object).map(|member| (member.key(), member.value))
}
