//! An object's text, plain or compressed.

use std::borrow::Cow;
use std::sync::Arc;

pub(super) enum StoredText {
    /// So that it can be the dictionary of its siblings at no cost.
    Shared(Arc<Dictionary>),
    Packed(Packed),
}

pub(super) enum Dictionary {
    Plain(String),
    /// Its own dictionary is plain, so no text takes more than two steps to unpack.
    Packed(Packed),
}

pub(super) struct Packed {
    pub bytes: Box<[u8]>,
    pub dictionary: Option<Arc<Dictionary>>,
    pub len: usize,
}

impl StoredText {
    pub(super) fn plain(mut text: String) -> Self {
        text.shrink_to_fit();
        Self::Shared(Arc::new(Dictionary::Plain(text)))
    }

    pub(super) fn len(&self) -> usize {
        match self {
            Self::Packed(packed) => packed.len,
            Self::Shared(shared) => match &**shared {
                Dictionary::Plain(text) => text.len(),
                Dictionary::Packed(packed) => packed.len,
            },
        }
    }

    pub(super) fn text(&self) -> Cow<'_, str> {
        let packed = match self {
            Self::Packed(packed) => packed,
            Self::Shared(shared) => match &**shared {
                Dictionary::Plain(text) => return Cow::Borrowed(text),
                Dictionary::Packed(packed) => packed,
            },
        };
        Cow::Owned(String::from_utf8(packed.unpack()).expect("what was packed was text"))
    }
}

impl Dictionary {
    pub(super) fn bytes(&self) -> Cow<'_, [u8]> {
        match self {
            Self::Plain(text) => Cow::Borrowed(text.as_bytes()),
            Self::Packed(packed) => Cow::Owned(packed.unpack()),
        }
    }
}

impl Packed {
    fn unpack(&self) -> Vec<u8> {
        let dictionary = self.dictionary.as_ref().map(|it| it.bytes()).unwrap_or_default();
        lz4_flex::block::decompress_with_dict(&self.bytes, self.len, &dictionary)
            .expect("a packed body unpacks to the text that was packed")
    }
}
