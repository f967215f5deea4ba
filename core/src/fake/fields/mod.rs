//! Merging bodies field by field, and who owns each field.

mod ownership;
mod strategic;
mod topology;

pub(super) use ownership::{Manager, Ownership};
pub(super) use strategic::strategic_merge;
