//! Label and field selectors, as values that can be compared and combined.

mod allowed;
mod fields;
mod labels;
mod parser;
mod query;
#[cfg(test)]
mod tests;

pub use fields::FieldSelector;
pub use labels::Selector;
pub use query::Query;
