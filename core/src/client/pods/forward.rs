//! Carries one TCP connection to a pod's port, over a WebSocket of its own. Neither direction reads
//! more than the other end takes.
//! <https://github.com/kubernetes/kubelet/blob/v0.34.0/pkg/cri/streaming/portforward/websocket.go>

use std::time::Duration;

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::net::tcp::{ReadHalf, WriteHalf};
use tokio::sync::watch;
use tokio::time::{sleep, timeout};

use super::Pod;
use super::channels::{self, CHUNK, Receiver, Sender};
use crate::client::bad_request;
use crate::client::status::shorten;
use crate::{Error, Result};

const DATA: u8 = 0;
const FAILURE: u8 = 1;
/// Each channel starts with the number of its port.
const PREFIX: usize = size_of::<u16>();
/// The protocol cannot say that the local end has only stopped writing. So an answer may go on
/// coming, until it pauses for this long.
const LINGER: Duration = Duration::from_secs(2);
const MAX_MESSAGE: usize = 1 << 10;

impl Pod {
    /// Finds a missing pod or right with no connection to the port, which its server would notice:
    /// the API server checks both before it objects that this request is no upgrade.
    pub(crate) async fn check_forward(&self, port: u16) -> Result<()> {
        self.client.limiter.admit().await;
        let request = self.requests().portforward(&self.name, &[port]);
        let Err(error) = self.client.fetch(request, "*/*", self.client.request_timeout).await
        else {
            return Ok(());
        };
        // A proxy in between objects in its own words, with no `Status`.
        let wants_upgrade = error.reason().is_none() || error.to_string().contains("Upgrade");
        if matches!(error.status(), Some(400 | 426)) && wants_upgrade {
            return Ok(());
        }
        Err(self.explain_forward(error, port))
    }

    /// Ends when either end has closed.
    pub(crate) async fn forward(&self, port: u16, local: &mut TcpStream) -> Result<()> {
        let carry = async {
            let request = self.requests().portforward(&self.name, &[port]).map_err(bad_request)?;
            let (mut sender, receiver) =
                channels::split(self.client.websocket(request, None).await?);
            let (reader, writer) = local.split();
            let (is_answering, mut answering) = watch::channel(false);
            let sending = async {
                // The receiving side says why, once it has delivered what came before.
                if to_pod(reader, &mut sender).await.is_ok() {
                    while timeout(LINGER, answering.changed()).await.is_ok() || *answering.borrow()
                    {
                    }
                    drop(sender.close().await);
                    sleep(self.client.request_timeout).await;
                } else {
                    std::future::pending().await
                }
            };
            tokio::select! {
                outcome = from_pod(receiver, writer, &is_answering) => outcome,
                () = sending => Ok(()),
            }
        };
        carry.await.map_err(|error| self.explain_forward(error, port))
    }

    fn explain_forward(&self, error: Error, port: u16) -> Error {
        let doing = format!("forward to port {port} of");
        self.explain(error, &doing, "get and create on pods/portforward")
    }
}

async fn to_pod(mut local: ReadHalf<'_>, sender: &mut Sender) -> Result<()> {
    let mut buffer = vec![0; CHUNK];
    while let Ok(length @ 1..) = sender.ping_until(local.read(&mut buffer)).await? {
        sender.send(DATA, &buffer[..length]).await?;
    }
    Ok(())
}

async fn from_pod(
    mut receiver: Receiver,
    mut local: WriteHalf<'_>,
    is_answering: &watch::Sender<bool>,
) -> Result<()> {
    let mut prefixes = [PREFIX; 2];
    while let Some((channel, data)) = receiver.next().await? {
        let Some(prefix) = prefixes.get_mut(usize::from(channel)) else { continue };
        let skipped = data.len().min(*prefix);
        *prefix -= skipped;
        let data = &data[skipped..];
        if channel == FAILURE && !data.is_empty() {
            return Err(Error::unavailable(shorten(&String::from_utf8_lossy(data), MAX_MESSAGE)));
        }
        is_answering.send_replace(true);
        if local.write_all(data).await.is_err() {
            break;
        }
        is_answering.send_replace(false);
    }
    Ok(())
}
