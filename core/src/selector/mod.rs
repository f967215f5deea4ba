//! Label and field selectors, as values that can be compared and combined.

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
