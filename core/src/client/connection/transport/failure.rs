//! Turning the errors of the network stack into ours, with nothing of the cause lost.

use std::error::Error as StdError;
use std::{io, iter};

use crate::{Error, ErrorKind};

pub(super) type BoxError = Box<dyn StdError + Send + Sync>;

/// An `unavailable` or `timeout` error that lists the whole chain of causes.
pub(super) fn describe(doing: String, cause: &(dyn StdError + 'static)) -> Error {
    let mut kind = ErrorKind::Unavailable;
    let mut message = doing;
    for cause in iter::successors(Some(cause), |&cause| cause.source()) {
        let text = cause.to_string();
        // Some errors repeat their source's text.
        if !message.contains(&text) {
            message = format!("{message}: {text}");
        }
        if cause.downcast_ref().is_some_and(hyper::Error::is_timeout)
            || cause.downcast_ref().is_some_and(|e: &io::Error| e.kind() == io::ErrorKind::TimedOut)
        {
            kind = ErrorKind::Timeout;
        }
    }
    Error::new(kind, message)
}

pub(super) fn silence() -> Error {
    Error::timeout("the connection went silent")
}

/// Whether the server says that it did nothing with the stream: it lies above a GOAWAY's last id,
/// or was refused. <https://www.rfc-editor.org/rfc/rfc9113#section-8.7>
pub(super) fn is_unprocessed(error: &hyper::Error) -> bool {
    error.source().and_then(|it| it.downcast_ref::<h2::Error>()).is_some_and(|it| {
        it.is_remote() && (it.is_go_away() || it.reason() == Some(h2::Reason::REFUSED_STREAM))
    })
}
