//! What an informer needs from the thing that it watches.

use std::time::Duration;

use futures::stream::BoxStream;

use crate::object::Object;
use crate::{Error, Result};

/// The answer to one request. An error ends it, and dropping it cancels it.
pub type Updates = BoxStream<'static, Result<Update>>;

/// Which part of a listing is wanted.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Page {
    /// The start, at whatever size suits the source.
    First,
    /// What follows the page that gave this token.
    Next(String),
    /// Everything at once, because a token expired.
    Whole,
}

/// One step of a source's answer.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Update {
    /// A watch was accepted. If it has not ended after `lasts`, it is taken for dead.
    Opened {
        /// `None` if the source notices a dead connection by itself.
        lasts: Option<Duration>,
    },
    /// An object of a listing, or one that was added or changed.
    Put(Object),
    /// An object was deleted. This is its last state.
    Delete(Object),
    /// Everything up to this version has been sent.
    Bookmark(String),
    /// A page, or the listing at the start of a stream, is over.
    Listed {
        /// Where a watch should start.
        version: String,
        /// The token for the next page, if there is one.
        next: Option<String>,
    },
    /// The version or token is no longer good, so the listing must start again.
    Expired(Error),
    /// Nothing is wrong, but changes show only in a new listing. A polled source ends each watch so.
    Relist,
    /// The collection does not exist, so the cache is emptied.
    Missing(Error),
    /// The collection cannot be found, but may exist. The cache is emptied only if the watch may have
    /// missed the deletions of its objects.
    Unlisted(Error),
}

/// Anything that can be listed and then followed.
///
/// The informer supplies deadlines, backoff, health and the differences between listings. A source
/// only answers requests, and never retries.
pub trait Source: Send + Sync + 'static {
    /// What is watched, for messages: `pods in namespace "shop"`.
    fn describe(&self) -> String;

    /// The current objects as [`Update::Put`], then [`Update::Listed`].
    fn list(&self, page: Page) -> Updates;

    /// [`Update::Opened`], then each change after `version`, in order.
    ///
    /// When it ends, another starts from the last object's resource version or the last bookmark.
    fn watch(&self, version: &str) -> Updates;

    /// A listing that goes on as a watch, if the source has one. If it fails, [`Self::list`] is used.
    fn stream(&self) -> Option<Updates> {
        None
    }

    /// [`Update::Listed`] with the newest version, if the source can go back in time, as a
    /// restored database does. It is asked before a broken watch resumes.
    fn probe(&self) -> Option<Updates> {
        None
    }
}
