//! An object's text, plain or compressed.

use std::borrow::Cow;
use std::sync::Arc;

pub(super) enum StoredText {
    /// Shared, so that it can be the dictionary of its siblings at no cost.
    Plain(Arc<String>),
    Packed {
        bytes: Box<[u8]>,
        dictionary: Option<Arc<String>>,
        len: usize,
    },
}

impl StoredText {
    pub(super) fn plain(mut text: String) -> Self {
        text.shrink_to_fit();
        Self::Plain(Arc::new(text))
    }

    pub(super) fn len(&self) -> usize {
        match self {
            Self::Plain(text) => text.len(),
            Self::Packed { len, .. } => *len,
        }
    }

    pub(super) fn text(&self) -> Cow<'_, str> {
        match self {
            Self::Plain(text) => Cow::Borrowed(text),
            Self::Packed { bytes, dictionary, len } => {
                let dictionary = dictionary.as_ref().map_or(&[][..], |text| text.as_bytes());
                let plain = lz4_flex::block::decompress_with_dict(bytes, *len, dictionary).ok();
                let text = plain.and_then(|plain| String::from_utf8(plain).ok());
                Cow::Owned(text.expect("a packed body unpacks to the text that was packed"))
            }
        }
    }
}
