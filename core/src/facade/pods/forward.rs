//! A port on loopback that leads to a pod's. No connection outlives it, and none's failure ends it.

use std::fmt;
use std::future::poll_fn;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;
use std::task::Poll;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;

use crate::client::Pod;
use crate::facade::{Cluster, ForwardOptions, Resource};
use crate::{Error, Result};

/// Most likely a failure to accept is for want of descriptors, which others will free.
const PAUSE: Duration = Duration::from_millis(100);

/// Shared with the accept loop, so that closing frees the port before it returns.
type Listener = Arc<Mutex<Option<TcpListener>>>;

/// A local port that leads to a pod's, until this is dropped or closed, or its cluster is closed.
pub struct Forward {
    address: SocketAddr,
    listener: Listener,
    stop: CancellationToken,
    _cluster: Cluster,
}

impl Resource {
    /// Listens on a free port of 127.0.0.1, and carries each connection to `port` of a pod.
    ///
    /// A connection that fails is reset, and its cause is logged.
    pub async fn forward(&self, name: &str, port: u16, options: ForwardOptions) -> Result<Forward> {
        if port == 0 {
            return Err(Forward::bad_port(port));
        }
        let pod = self.pod(name, options.namespace);
        let cluster = self.cluster.clone();
        let open = self.while_open(async move {
            let pod = pod.await?;
            pod.check_forward(port).await?;
            let refused = |it| Error::unavailable(format!("cannot listen on 127.0.0.1: {it}"));
            let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.map_err(refused)?;
            let address = listener.local_addr().map_err(refused)?;
            let listener = Arc::new(Mutex::new(Some(listener)));
            let stop = cluster.closing().child_token();
            cluster.runtime().detach(serve(listener.clone(), stop.clone(), pod.into(), port));
            Ok(Forward { address, listener, stop, _cluster: cluster })
        });
        self.cluster.runtime().run(open).await
    }
}

impl Forward {
    /// Where it listens.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Stops listening, and ends every connection.
    pub fn close(&self) {
        self.stop.cancel();
        self.listener.lock().take();
    }

    pub(crate) async fn closed(&self) {
        self.stop.cancelled().await;
    }

    pub(crate) fn bad_port(port: impl fmt::Display) -> Error {
        Error::invalid(format!("{port} is not a port")).advice("a port is from 1 to 65535")
    }
}

impl Drop for Forward {
    fn drop(&mut self) {
        self.close();
    }
}

impl fmt::Debug for Forward {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Forward({})", self.address)
    }
}

async fn serve(listener: Listener, stop: CancellationToken, pod: Arc<Pod>, port: u16) {
    let accept =
        || poll_fn(|cx| listener.lock().as_ref().map_or(Poll::Pending, |it| it.poll_accept(cx)));
    let mut connections = JoinSet::new();
    while let Some(accepted) = stop.run_until_cancelled(accept()).await {
        while connections.try_join_next().is_some() {}
        match accepted.and_then(|(it, _)| it.set_nodelay(true).map(|()| it)) {
            Ok(local) => drop(connections.spawn(carry(pod.clone(), port, local))),
            Err(_) => tokio::time::sleep(PAUSE).await,
        }
    }
    listener.lock().take();
}

async fn carry(pod: Arc<Pod>, port: u16, mut local: TcpStream) {
    if let Err(error) = pod.forward(port, &mut local).await {
        tracing::warn!("{error}");
        // An orderly end would pass for a whole answer.
        drop(local.set_zero_linger());
    }
}
