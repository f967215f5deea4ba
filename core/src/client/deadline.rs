//! A wait for an answer always ends, and says how long it lasted.

use std::time::Duration;

use crate::{Error, Result};

/// Drops `answer` if it has not come within `limit`.
pub(super) async fn answer_within<T>(
    limit: Duration,
    answer: impl Future<Output = Result<T>>,
) -> Result<T> {
    tokio::time::timeout(limit, answer).await.unwrap_or_else(|_| Err(Error::no_answer(limit)))
}
