//! Logs each of the server's `Warning` headers once.

use std::hash::BuildHasher;

use foldhash::HashSet;
use http::HeaderMap;
use http::header::WARNING;
use parking_lot::Mutex;

use super::{redaction, status};
use crate::json;

/// Past this many different warnings, all are forgotten.
const REMEMBERED: usize = 4096;
const MAX_LENGTH: usize = 2000;

/// The hashes of the warnings that were logged.
#[derive(Default)]
pub(super) struct Warnings(Mutex<HashSet<u64>>);

impl Warnings {
    pub(super) fn log(&self, headers: &HeaderMap, path: &str) {
        for header in headers.get_all(WARNING) {
            let header = String::from_utf8_lossy(header.as_bytes());
            // The form is `299 - "text"`: https://kubernetes.io/blog/2020/09/03/warnings/
            let quoted = header.splitn(3, ' ').nth(2).unwrap_or(&header);
            let text = json::string(quoted).unwrap_or(quoted.into());
            if self.is_new(&text) {
                let text = status::shorten(&redaction::denial(&text), MAX_LENGTH);
                tracing::warn!("the server warns about {path}: {text}");
            }
        }
    }

    fn is_new(&self, text: &str) -> bool {
        let mut logged = self.0.lock();
        if logged.len() >= REMEMBERED {
            logged.clear();
        }
        logged.insert(foldhash::quality::FixedState::default().hash_one(text))
    }
}
