//! Runs one command to its end. Only the server's word gives it an exit code.
//! <https://github.com/kubernetes/apimachinery/blob/v0.34.0/pkg/util/remotecommand/constants.go>

use std::borrow::Cow;
use std::fmt;
use std::future::pending;

use kube::core::response::Status;
use kube::core::subresource::AttachParams;

use super::Pod;
use super::channels::{self, CHUNK, Receiver, Sender};
use crate::client::bad_request;
use crate::client::status::shorten;
use crate::{Error, Result};

const STDIN: u8 = 0;
const STDOUT: u8 = 1;
const STDERR: u8 = 2;
const STATUS: u8 = 3;
/// Its data is the number of a channel that has ended.
const CLOSE: u8 = 255;
/// The first protocol that has [`CLOSE`].
const V5: &str = "v5.channel.k8s.io";
const MAX_STATUS: usize = 64 << 10;
const MAX_MESSAGE: usize = 1 << 10;

/// How a command in a pod ended, and what it wrote.
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct ExecResult {
    /// Its exit code.
    pub code: i32,
    /// Its standard output, exactly.
    pub stdout_bytes: Vec<u8>,
    /// Its standard error, exactly.
    pub stderr_bytes: Vec<u8>,
}

impl ExecResult {
    /// Its standard output as text. What is not UTF-8 becomes U+FFFD.
    pub fn stdout(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(&self.stdout_bytes)
    }

    /// Its standard error as text.
    pub fn stderr(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(&self.stderr_bytes)
    }
}

impl fmt::Debug for ExecResult {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ExecResult").field("code", &self.code).finish_non_exhaustive()
    }
}

impl Pod {
    /// `limit` is the most output to keep, in bytes.
    pub(crate) async fn exec(
        &self,
        container: Option<String>,
        command: &[String],
        stdin: &[u8],
        limit: usize,
    ) -> Result<ExecResult> {
        let run = async {
            if command.first().is_none_or(String::is_empty) {
                return Err(Error::invalid("the command names no program"));
            }
            let start = |container| self.start(container, command, !stdin.is_empty());
            let (sender, receiver) = channels::split(self.in_container(container, start).await?);
            // A command may end without reading its input, so a failure to send decides nothing.
            let feeding = async {
                drop(feed(sender, stdin).await);
                pending().await
            };
            tokio::select! {
                outcome = collect(receiver, limit) => outcome,
                never = feeding => never,
            }
        };
        run.await.map_err(|it| self.explain(it, "exec in", "get and create on pods/exec"))
    }

    async fn start(
        &self,
        container: Option<String>,
        command: &[String],
        stdin: bool,
    ) -> Result<kube::client::Connection> {
        let parameters = AttachParams { container, stdin, stderr: true, ..AttachParams::default() };
        let request = self.requests().exec(&self.name, command, &parameters);
        // Under v4 the command would start, and then find its input empty.
        match self.client.websocket(request.map_err(bad_request)?, stdin.then_some(V5)).await {
            Ok(it) if stdin && !it.supports_stream_close() => Err(needs_v5("the server chose v4")),
            // A node refuses a protocol with no `Status`.
            Err(it) if stdin && matches!(it.status(), Some(400 | 403)) && it.reason().is_none() => {
                Err(needs_v5(it))
            }
            outcome => outcome,
        }
    }
}

fn needs_v5(cause: impl fmt::Display) -> Error {
    Error::invalid(format!("stdin needs the protocol {V5}, but {cause}"))
        .advice("Kubernetes has it from 1.30 on")
}

async fn feed(mut sender: Sender, stdin: &[u8]) -> Result<()> {
    for chunk in stdin.chunks(CHUNK) {
        sender.send(STDIN, chunk).await?;
    }
    if !stdin.is_empty() {
        sender.send(CLOSE, &[STDIN]).await?;
    }
    sender.ping_until(pending()).await
}

async fn collect(mut receiver: Receiver, limit: usize) -> Result<ExecResult> {
    let unknown = |error: Error| error.advice("the command may have run, or still be running");
    let mut stdout_bytes = Vec::new();
    let mut stderr_bytes = Vec::new();
    let mut status = Vec::new();
    while let Some((channel, data)) = receiver.next().await.map_err(unknown)? {
        match channel {
            STDOUT | STDERR if stdout_bytes.len() + stderr_bytes.len() + data.len() > limit => {
                let cause = format!("the command wrote more than {limit} bytes");
                return Err(unknown(Error::bad_option("output_bytes", cause)));
            }
            STDOUT => stdout_bytes.extend_from_slice(&data),
            STDERR => stderr_bytes.extend_from_slice(&data),
            STATUS if status.len() + data.len() > MAX_STATUS => break,
            STATUS => {
                status.extend_from_slice(&data);
                if let Ok(status) = serde_json::from_slice(&status) {
                    return Ok(ExecResult {
                        code: exit_code(&status)?,
                        stdout_bytes,
                        stderr_bytes,
                    });
                }
            }
            _ => {}
        }
    }
    Err(unknown(Error::unavailable("the connection ended with no exit status")))
}

/// <https://github.com/kubernetes/client-go/blob/v0.34.0/tools/remotecommand/v4.go>
fn exit_code(status: &Status) -> Result<i32> {
    if status.is_success() {
        return Ok(0);
    }
    let mut causes = status.details.iter().flat_map(|it| &it.causes);
    let code = causes.find(|it| it.reason == "ExitCode").and_then(|it| it.message.parse().ok());
    code.filter(|code| *code != 0).ok_or_else(|| {
        let message = without_query(&status.message);
        let message = shorten(&message, MAX_MESSAGE);
        Error::unavailable(format!("the command has no exit code: {message}"))
    })
}

/// A failure to reach the node quotes its URL, and so the arguments, which may be secret.
fn without_query(message: &str) -> String {
    let Some((before, query)) = message.split_once("?command=") else { return message.into() };
    let end = query.find(|it: char| it == '"' || it.is_whitespace()).unwrap_or(query.len());
    format!("{before}{}", without_query(&query[end..]))
}
