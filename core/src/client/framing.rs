//! Cuts a reply into JSON objects as it arrives, so that no page is ever held whole.

use std::borrow::Cow;

use super::status::summarize;
use crate::json::Scanner;
use crate::object::MAX_OBJECT_BYTES;
use crate::{Error, Result};

/// A buffer that grew past this for one large object is given back.
const KEPT_CAPACITY: usize = 1 << 20;

/// One whole piece of a reply.
#[derive(Debug, PartialEq)]
pub(crate) enum Frame<'a> {
    /// An event of a watch, or an item of a list, and how many of its members are containers.
    Item { text: Cow<'a, str>, containers: usize },
    /// A list without its items. It comes last.
    Envelope(String),
}

/// Splits by JSON structure and not by line, since a `Status` may be spread over several.
#[derive(Default)]
pub(crate) struct Framer {
    buffer: Vec<u8>,
    /// Where the unread part of the buffer starts.
    start: usize,
    /// The item that is partly read, and how much of it.
    item: Option<(Scanner, usize)>,
    /// `None` for a watch, which is nothing but items.
    envelope: Option<Envelope>,
}

#[derive(Default)]
struct Envelope {
    text: Vec<u8>,
    depth: usize,
    in_string: bool,
    escaped: bool,
    in_items: bool,
}

impl Framer {
    pub(crate) fn for_watch() -> Self {
        Self::default()
    }

    pub(crate) fn for_list() -> Self {
        Self { envelope: Some(Envelope::default()), ..Self::default() }
    }

    pub(crate) fn push(&mut self, chunk: &[u8]) {
        self.buffer.drain(..std::mem::take(&mut self.start));
        if self.buffer.len() + chunk.len() < KEPT_CAPACITY {
            self.buffer.shrink_to(KEPT_CAPACITY);
        }
        self.buffer.extend_from_slice(chunk);
    }

    /// Whether the reply could end here.
    pub(crate) fn is_between_frames(&self) -> bool {
        self.item.is_none() && self.envelope.is_none()
    }

    /// The next frame, or `None` until more is pushed.
    pub(crate) fn next(&mut self) -> Result<Option<Frame<'_>>> {
        while self.item.is_none() {
            let Some(&byte) = self.buffer.get(self.start) else { return Ok(None) };
            match (&mut self.envelope, byte) {
                (Some(envelope), _) if envelope.takes(byte) => {
                    if envelope.read(byte)? {
                        self.start += 1;
                        let text = String::from_utf8_lossy(&envelope.text).into_owned();
                        self.envelope = None;
                        return Ok(Some(Frame::Envelope(text)));
                    }
                }
                (_, b'{') => {
                    self.item = Some((Scanner::default(), 0));
                    break;
                }
                (_, b' ' | b'\t' | b'\r' | b'\n') | (Some(_), b',') => {}
                _ => return Err(not_json(&self.buffer[self.start..])),
            }
            self.start += 1;
        }
        self.rest_of_item()
    }

    fn rest_of_item(&mut self) -> Result<Option<Frame<'_>>> {
        let Some((scanner, scanned)) = &mut self.item else { return Ok(None) };
        let unread = &self.buffer[self.start..];
        let end = scanner.advance(&unread[*scanned..]).map(|length| *scanned + length);
        *scanned = end.unwrap_or(unread.len());
        if *scanned > MAX_OBJECT_BYTES {
            return Err(too_large());
        }
        let Some(end) = end else { return Ok(None) };
        let containers = scanner.children;
        self.item = None;
        self.start += end;
        // The strict check is several times faster than the lossy one.
        let text = str::from_utf8(&unread[..end]).map(Cow::Borrowed);
        let text = text.unwrap_or_else(|_| String::from_utf8_lossy(&unread[..end]));
        Ok(Some(Frame::Item { text, containers }))
    }
}

impl Envelope {
    fn takes(&self, byte: u8) -> bool {
        match self.depth {
            0 => byte == b'{',
            _ => !self.in_items || byte == b']',
        }
    }

    /// Returns whether the list ended with this byte.
    fn read(&mut self, byte: u8) -> Result<bool> {
        match byte {
            _ if self.escaped => self.escaped = false,
            b'\\' if self.in_string => self.escaped = true,
            b'"' => self.in_string = !self.in_string,
            _ if self.in_string => {}
            b' ' | b'\t' | b'\r' | b'\n' => return Ok(false),
            b'{' | b'[' => {
                let named =
                    [b",\"items\":", b"{\"items\":"].iter().any(|k| self.text.ends_with(*k));
                self.in_items = byte == b'[' && self.depth == 1 && named;
                self.depth += 1;
            }
            b'}' | b']' => (self.depth, self.in_items) = (self.depth - 1, false),
            _ => {}
        }
        self.text.push(byte);
        if self.text.len() > MAX_OBJECT_BYTES { Err(too_large()) } else { Ok(self.depth == 0) }
    }
}

pub(super) fn too_large() -> Error {
    Error::invalid(format!("an object is larger than the limit of {} MiB", MAX_OBJECT_BYTES >> 20))
}

/// Only a web page is quoted: anything else may be the middle of an object.
pub(super) fn not_json(text: &[u8]) -> Error {
    if !text.trim_ascii_start().starts_with(b"<") {
        return Error::unavailable("the reply is not the JSON that an API server sends");
    }
    let title = summarize(&String::from_utf8_lossy(text));
    Error::unavailable(format!("the reply is not JSON but an HTML page: {title:?}"))
        .advice("check the server's address and any proxy in between")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn frames(mut framer: Framer, text: &str, size: usize) -> Result<Vec<String>> {
        let mut found = Vec::new();
        for chunk in text.as_bytes().chunks(size) {
            framer.push(chunk);
            while let Some(frame) = framer.next()? {
                found.push(match frame {
                    Frame::Item { text, .. } => text.into_owned(),
                    Frame::Envelope(text) => format!("envelope {text}"),
                });
            }
        }
        assert!(framer.is_between_frames());
        Ok(found)
    }

    #[test]
    fn a_character_split_between_reads_arrives_whole() {
        let events = ["{\"a\":\"日本語🙂\"}", "{\n  \"b\": \"}\\\"\"\n}"];
        for size in 1..30 {
            let found = frames(Framer::for_watch(), &(events.join("\n") + "\n"), size);
            assert_eq!(found.unwrap(), events);
        }
    }

    #[test]
    fn items_are_taken_from_wherever_the_list_puts_them() {
        let list = r#"{"m":{"items":[1]},"x\"items":[2], "items" : [ {"a":"]"} , {} ],"k":"{"}"#;
        let envelope = r#"envelope {"m":{"items":[1]},"x\"items":[2],"items":[],"k":"{"}"#;
        for size in 1..list.len() {
            let found = frames(Framer::for_list(), list, size);
            assert_eq!(found.unwrap(), [r#"{"a":"]"}"#, "{}", envelope]);
        }
    }

    #[test]
    fn an_endless_object_is_refused_at_the_limit() {
        let text = format!("{{\"a\":\"{}", "x".repeat(MAX_OBJECT_BYTES));
        let error = frames(Framer::for_watch(), &text, 1 << 20).unwrap_err();
        assert!(error.to_string().contains("32 MiB"));
    }
}
