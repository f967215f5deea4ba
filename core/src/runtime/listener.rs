//! The accept loop of every server here. No connection outlives it, and no failure ends it.

use std::time::Duration;

use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;

/// Most likely a failure is for want of descriptors, which others will free.
const PAUSE: Duration = Duration::from_millis(100);

/// Gives each connection to `answer` until `stop`, and returns those that are still open.
pub(crate) async fn accept_all<Answer: Future<Output: Send> + Send + 'static>(
    listener: TcpListener,
    stop: &CancellationToken,
    answer: impl Fn(TcpStream) -> Answer,
) -> JoinSet<Answer::Output> {
    let mut connections = JoinSet::new();
    while let Some(accepted) = stop.run_until_cancelled(listener.accept()).await {
        while connections.try_join_next().is_some() {}
        match accepted.and_then(|(it, _)| it.set_nodelay(true).map(|()| it)) {
            Ok(stream) => drop(connections.spawn(answer(stream))),
            Err(_) => tokio::time::sleep(PAUSE).await,
        }
    }
    connections
}
