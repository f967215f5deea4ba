//! Commands, logs and ports of pods.

use bytes::Bytes;

use super::Resource;
use crate::Result;
use crate::facade::{self, ExecOptions, ForwardOptions, LogOptions};
use crate::host::arguments::{Command, Input};

impl Resource {
    #[doc(hidden)]
    pub async fn exec(
        &self,
        name: String,
        command: Command,
        stdin: Option<Input>,
        options: ExecOptions,
    ) -> Result<ExecFields> {
        let stdin = stdin.map(|it| it.0).unwrap_or_default();
        let done = self.0.exec(&name, command.0, stdin, options).await?;
        Ok(ExecFields {
            code: done.code,
            stdout: done.stdout_bytes.into(),
            stderr: done.stderr_bytes.into(),
        })
    }

    pub fn logs(&self, name: String, options: LogOptions) -> LogReader {
        LogReader(self.0.log_reader(&name, options))
    }

    #[doc(hidden)]
    pub async fn forward(
        &self,
        name: String,
        port: i64,
        options: ForwardOptions,
    ) -> Result<Forward> {
        let port = port.try_into().map_err(|_| facade::Forward::bad_port(port))?;
        self.0.forward(&name, port, options).await.map(Forward)
    }
}

pub(crate) struct ExecFields {
    pub code: i32,
    pub stdout: Bytes,
    pub stderr: Bytes,
}

pub(crate) struct LogReader(facade::LogReader);

impl LogReader {
    /// Waits until there are lines or the end to take. It consumes nothing.
    pub async fn ready(&self) {
        self.0.ready().await;
    }

    /// The lines that are waiting, or nothing after the last.
    pub fn take(&self) -> Result<Option<Vec<String>>> {
        self.0.take()
    }

    pub fn close(&self) {
        self.0.close();
    }
}

pub(crate) struct Forward(facade::Forward);

impl Forward {
    pub fn address(&self) -> String {
        self.0.address().to_string()
    }

    pub fn port(&self) -> i32 {
        self.0.address().port().into()
    }

    /// Waits until it is closed, by whatever means.
    pub async fn closed(&self) {
        self.0.closed().await;
    }

    pub fn close(&self) {
        self.0.close();
    }
}
