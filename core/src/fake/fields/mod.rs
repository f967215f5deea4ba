//! Merging bodies field by field, and who owns each field.
//!
//! An apply takes no field from another manager unless it is forced, and removes only what no other owns.

mod ownership;
mod strategic;
mod topology;

pub(super) use ownership::{Manager, Ownership};
pub(super) use strategic::strategic_merge;
