//! Reads the API server's lists and watch events.

use std::sync::Arc;

use super::KubernetesSource;
use crate::client::{self, Body, Client, Frame, Framer, Kind, Presence};
use crate::informer::Update;
use crate::object::Object;
use crate::{Error, ErrorKind, Result, json};

/// The errors that mean "list again" become that.
pub(super) fn expiry(error: Error) -> Result<Update> {
    let ahead = || error.to_string().to_ascii_lowercase().contains("too large resource version");
    if error.status() == Some(410) || ahead() { Ok(Update::Expired(error)) } else { Err(error) }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Reading {
    List,
    InitialEvents,
    Changes,
}

/// Turns one reply into updates.
pub(super) struct Reader {
    body: Body,
    framer: Framer,
    decoder: Decoder,
    /// `None` once its scope has been confirmed.
    kind: Option<(Arc<Kind>, Arc<Client>)>,
}

impl Reader {
    pub(super) fn new(source: &KubernetesSource, body: Body, reading: Reading) -> Box<Self> {
        let framer =
            if reading == Reading::List { Framer::for_list() } else { Framer::for_watch() };
        let kind = json::quote(&source.kind.name);
        let version = source.kind.api_version();
        let prefix = format!(r#"{{"kind":{kind},"apiVersion":{},"#, json::quote(&version));
        let decoder = Decoder { reading, prefix, metadata_only: source.metadata_only };
        Box::new(Self {
            body,
            framer,
            decoder,
            kind: Some((source.kind.clone(), source.client.clone())),
        })
    }

    pub(super) async fn advance(mut self: Box<Self>) -> Result<Option<(Update, Box<Self>)>> {
        loop {
            let update = match self.framer.next() {
                Ok(Some(frame)) => self.decoder.decode(frame)?,
                Ok(None) => match client::next_chunk(&mut self.body).await? {
                    Some(chunk) => {
                        self.framer.push(&chunk);
                        continue;
                    }
                    None if self.framer.is_between_frames() => return Ok(None),
                    None => return Err(Error::unavailable("the reply ended half way")),
                },
                // Resuming would meet the same oversized event for as long as the server keeps it.
                Err(error) if !error.retryable() => self.decoder.unreadable(error)?,
                Err(error) => return Err(error),
            };
            // A CRD that comes back with another scope is still served on the path for all namespaces.
            if let Update::Put(object) = &update
                && let Some((kind, client)) =
                    self.kind.take_if(|it| it.0.namespaced != object.namespace().is_some())
                && Box::pin(client.presence(&kind)).await? == Presence::OnlyInOtherVersions
            {
                return Err(Error::new(ErrorKind::NotFound, "the kind has another scope now"));
            }
            return Ok(Some((update, self)));
        }
    }
}

struct Decoder {
    reading: Reading,
    /// The opening brace, kind and apiVersion, which list items lack.
    prefix: String,
    metadata_only: bool,
}

impl Decoder {
    fn decode(&mut self, frame: Frame<'_>) -> Result<Update> {
        match frame {
            Frame::Envelope(list) => end_of_page(&list),
            Frame::Item { text, .. } if self.reading == Reading::List => {
                self.object(&text, Update::Put)
            }
            Frame::Item { text, containers } => self.event(&text, containers),
        }
    }

    fn event(&mut self, event: &str, containers: usize) -> Result<Update> {
        let kind = json::member(event, "type").unwrap_or_default().trim_matches('"');
        // If the event's only container is also its last member, its end is known without a search.
        let object = json::member_onwards(event, "object")
            .and_then(|rest| rest.strip_suffix('}'))
            .filter(|object| containers == 1 && object.starts_with('{') && object.ends_with('}'))
            .or_else(|| json::member(event, "object"))
            .unwrap_or_default();
        let initial = self.reading == Reading::InitialEvents;
        match kind {
            "ADDED" => self.object(object, Update::Put),
            "ERROR" => expiry(client::error_in_stream(object)),
            "" if json::member(event, "code").is_some() => expiry(client::error_in_stream(event)),
            "BOOKMARK" if initial && ends_initial_events(object) => {
                self.reading = Reading::Changes;
                Ok(Update::Listed { version: metadata(object, "resourceVersion"), next: None })
            }
            _ if initial => Err(Error::unavailable("the server does not mark the listing's end")),
            "MODIFIED" => self.object(object, Update::Put),
            "DELETED" => self.object(object, Update::Delete),
            "BOOKMARK" => Ok(Update::Bookmark(metadata(object, "resourceVersion"))),
            _ => self.unreadable(Error::unavailable("the server sent an event of no known type")),
        }
    }

    fn object(&self, text: &str, update: fn(Object) -> Update) -> Result<Update> {
        let typed = || {
            let mut keys = json::members(text).map(|member| member.quoted_key);
            keys.any(|key| matches!(key, r#""kind""# | r#""apiVersion""#))
        };
        let text = if self.metadata_only {
            // The server calls it a PartialObjectMetadata, which would hide what it is.
            let metadata = json::member(text, "metadata").unwrap_or_default();
            [&self.prefix, r#""metadata":"#, metadata, "}"].concat()
        } else if typed() {
            text.to_owned()
        } else {
            [&self.prefix, text.strip_prefix('{').unwrap_or_default()].concat()
        };
        Object::from_server(text)
            .map(update)
            .or_else(|error| self.unreadable(error.with_kind(ErrorKind::Unavailable)))
    }

    /// A change that cannot be read is not skipped: only a new listing can replace it.
    fn unreadable(&self, error: Error) -> Result<Update> {
        if self.reading == Reading::Changes { Ok(Update::Expired(error)) } else { Err(error) }
    }
}

fn end_of_page(list: &str) -> Result<Update> {
    if json::member(list, "kind") == Some(r#""Status""#) {
        return expiry(client::error_in_stream(list));
    }
    // Some other JSON, from a proxy perhaps, must not pass for an empty list.
    let version = metadata(list, "resourceVersion");
    let has_items = json::member(list, "items").is_some_and(|it| matches!(it, "[]" | "null"));
    if !has_items && (version.is_empty() || json::member(list, "items").is_some()) {
        return Err(Error::unavailable("the reply is not a list"));
    }
    let next = Some(metadata(list, "continue")).filter(|token| !token.is_empty());
    Ok(Update::Listed { version, next })
}

fn metadata(document: &str, field: &str) -> String {
    json::string_at(document, &["metadata", field]).unwrap_or_default().into_owned()
}

fn ends_initial_events(bookmark: &str) -> bool {
    let path = ["metadata", "annotations", "k8s.io/initial-events-end"];
    json::member_at(bookmark, &path) == Some(r#""true""#)
}
