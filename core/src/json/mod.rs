//! Reads and edits JSON text in place, without building a tree.
//!
//! - No reader recurses on the input, and nothing panics on malformed text.
//! - An edit copies the values that it does not change, so unknown fields and large integers survive.
//!
//! The readers find boundaries and trust what lies between them, so text from a user is checked with
//! [`validate`] first.

mod compare;
mod cursor;
mod edit;
mod escapes;
mod overlay;
#[cfg(test)]
mod overlay_properties;
mod pairing;
mod path;
mod prune;
mod scanner;
mod seconds;
mod text;

pub(crate) use compare::{at_place, check_whole, contains, first_difference, missing_from, same};
pub(crate) use cursor::{
    Member, elements, first_value, key_in, last_member_onwards, member, member_among, member_at,
    member_onwards, members, string, string_at,
};
pub(crate) use edit::{with_member, without_members};
pub(crate) use escapes::without_html_escapes;
pub(crate) use overlay::{overlay, overlay_any, unset_or_default};
pub(crate) use path::FieldPath;
pub(crate) use prune::prune;
pub(crate) use scanner::Scanner;
pub(crate) use seconds::seconds_in;
pub(crate) use text::{quote, text_of, validate};
