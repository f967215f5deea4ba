//! Reading JSON text in place, without building a tree.
//!
//! Nothing here recurses on the input or panics on malformed text. The readers find boundaries
//! and trust what lies between them, so text from a user is checked with [`validate`] first.

mod cursor;
mod edit;
mod encoding;
mod escapes;
mod overlay;
mod path;
mod prune;
mod scanner;
mod text;

pub(crate) use cursor::{
    elements, key_in, member, member_at, member_likely_last, member_onwards, members, string,
    string_at,
};
pub(crate) use edit::with_member;
pub(crate) use encoding::decode_text;
pub(crate) use escapes::without_html_escapes;
pub(crate) use overlay::overlay;
pub(crate) use path::FieldPath;
pub(crate) use prune::prune;
pub(crate) use scanner::Scanner;
pub(crate) use text::{quote, text_of, validate};
