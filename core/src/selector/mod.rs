//! Label and field selectors, as values that can be compared and combined.
//!
//! - A label selector is parsed by the API server's grammar, and matches what it matches there.
//! - If one selector `contains` another, it selects every object that the other does.
//! - An object's shard depends only on a uid and the number of shards, in every release.

mod allowed;
mod fields;
mod labels;
mod parser;
mod query;
mod shards;
#[cfg(test)]
mod tests;

pub use fields::FieldSelector;
pub use labels::Selector;
pub use query::Query;
pub use shards::ShardBy;
pub(crate) use shards::{ShardFilter, fnv1a};
