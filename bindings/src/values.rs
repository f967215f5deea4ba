//! The plain values that cross.

use std::fmt;

use deckwatch::host::Document;
use deckwatch::{Error, Event, Object};

pub type Result<T> = std::result::Result<T, NativeError>;

/// Its message is the error's document.
#[derive(Debug, uniffi::Error)]
#[uniffi(flat_error)]
pub enum NativeError {
    Failed(Error),
}

impl From<Error> for NativeError {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

impl fmt::Display for NativeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self::Failed(error) = self;
        f.write_str(&error.to_document())
    }
}

/// An object's body. C# takes it as UTF-8, which its JSON reader wants.
pub struct JsonText(pub String);
uniffi::custom_newtype!(JsonText, String);

impl From<&Object> for JsonText {
    fn from(object: &Object) -> Self {
        Self(object.json().into_owned())
    }
}

#[derive(uniffi::Record)]
pub struct NativeRow {
    key: String,
    body: JsonText,
}

impl From<&Object> for NativeRow {
    fn from(object: &Object) -> Self {
        Self { key: object.key().to_owned(), body: object.into() }
    }
}

pub fn rows(objects: &[Object]) -> Vec<NativeRow> {
    objects.iter().map(NativeRow::from).collect()
}

#[derive(uniffi::Record)]
pub struct NativeEvent {
    kind: String,
    row: Option<NativeRow>,
    /// What was last heard of the object.
    previous: Option<JsonText>,
    initial: bool,
    missed: bool,
}

impl From<&Event> for NativeEvent {
    fn from(event: &Event) -> Self {
        Self {
            kind: event.kind().as_str().to_owned(),
            row: event.object().map(NativeRow::from),
            previous: event.previous().map(JsonText::from),
            initial: event.is_initial(),
            missed: event.is_missed(),
        }
    }
}
