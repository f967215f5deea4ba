//! Reads a container's log, no faster than its lines are taken.

use kube::core::subresource::LogParams;

use super::Pod;
use super::lines::Lines;
use crate::Result;
use crate::client::deadline::answer_within;
use crate::client::next_chunk;

impl Pod {
    /// Gives the lines to `deliver`, and reads on when that has finished.
    pub(crate) async fn logs<Delivered: Future<Output = ()>>(
        &self,
        parameters: LogParams,
        deliver: impl Fn(Vec<String>) -> Delivered,
    ) -> Result<()> {
        // On the shared connection, a few unread logs would fill its window and stop every watch.
        let client = &self.client.separate();
        let limit = client.request_timeout;
        let open = |container| {
            let parameters = LogParams { container, ..parameters.clone() };
            let request = self.requests().logs(&self.name, &parameters);
            async move {
                self.client.limiter.admit().await;
                answer_within(limit, client.open(request, "*/*")).await
            }
        };
        let read = async {
            let mut body = self.in_container(parameters.container.clone(), open).await?;
            let mut lines = Lines::default();
            loop {
                let next = next_chunk(&mut body);
                // A container may have nothing to say for days.
                let next =
                    if parameters.follow { next.await } else { answer_within(limit, next).await };
                let Some(chunk) = next? else { break };
                deliver(lines.push(&chunk)).await;
            }
            deliver(Vec::from_iter(lines.finish())).await;
            Ok(())
        };
        read.await.map_err(|error| self.explain(error, "read the log of", "get on pods/log"))
    }
}
