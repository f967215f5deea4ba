//! The calls that only a resource of pods has. Each ends when its cluster is closed.

mod forward;
mod logs;

pub use self::forward::Forward;
pub(crate) use self::logs::LogReader;
use super::{ExecOptions, Resource};
use crate::client::{ExecResult, Pod};
use crate::{Error, Result};

impl Resource {
    /// Runs a program in a pod, with no shell, and gives it `stdin` as all its input.
    ///
    /// Any exit code is `Ok`. Dropping the future closes the connection, which may not end the
    /// program.
    pub async fn exec(
        &self,
        name: &str,
        command: impl IntoIterator<Item: Into<String>>,
        stdin: impl Into<Vec<u8>>,
        options: ExecOptions,
    ) -> Result<ExecResult> {
        let command: Vec<String> = command.into_iter().map(Into::into).collect();
        let stdin = stdin.into();
        let limit = options.time_limit()?;
        let pod = self.pod(name, options.namespace);
        let exec = self.while_open(async move {
            pod.await?.exec(options.container, &command, &stdin, options.output_bytes).await
        });
        let runtime = self.cluster.runtime();
        runtime.within(limit, runtime.run(exec)).await.unwrap_or_else(|| {
            let limit = limit.unwrap_or_default();
            Err(Error::timeout(format!("the command in pod {name:?} did not end within {limit:?}"))
                .advice("it may still be running"))
        })
    }

    fn pod(
        &self,
        name: &str,
        namespace: Option<String>,
    ) -> impl Future<Output = Result<Pod>> + Send + use<> {
        let this = self.clone();
        let name = name.to_owned();
        async move {
            let client = this.cluster.registry()?.client.clone();
            Pod::named(client, &this.kind, &name, namespace.or(this.namespace).as_deref()).await
        }
    }

    fn while_open<T, Work: Future<Output = Result<T>>>(
        &self,
        work: Work,
    ) -> impl Future<Output = Result<T>> + use<T, Work> {
        let cluster = self.cluster.clone();
        async move {
            let outcome = cluster.closing().run_until_cancelled(work).await;
            outcome.unwrap_or_else(|| Err(Error::closed("the cluster")))
        }
    }
}
