//! A loopback server that records what it is sent.

use std::convert::Infallible;
use std::net::SocketAddr;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use bytes::Bytes;
use futures::{SinkExt, StreamExt};
use http::request::Parts;
use http::{Request, Response};
use http_body_util::combinators::BoxBody;
use http_body_util::{BodyExt, Empty, Full, StreamBody};
use hyper::body::Incoming;
use hyper::server::conn::{http1, http2};
use hyper::service::service_fn;
use hyper::upgrade::OnUpgrade;
use hyper_util::rt::{TokioExecutor, TokioIo};
use parking_lot::Mutex;
use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, IsCa, KeyPair};
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::server::WebPkiClientVerifier;
use rustls::{RootCertStore, ServerConfig};
use serde_json::{Value, json};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpListener;
use tokio::sync::watch;
use tokio_rustls::TlsAcceptor;
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::handshake::derive_accept_key;
use tokio_tungstenite::tungstenite::protocol::Role;

pub const MAX_STREAMS: u32 = 50;

pub struct Identity {
    pub certificate: rcgen::Certificate,
    pub key: KeyPair,
}

pub struct Authority(CertifiedIssuer<'static, KeyPair>);

impl Authority {
    pub fn new() -> Self {
        let mut params = CertificateParams::default();
        params.distinguished_name.push(rcgen::DnType::CommonName, "authority");
        params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        Self(CertifiedIssuer::self_signed(params, KeyPair::generate().unwrap()).unwrap())
    }

    pub fn issue(&self, name: &str) -> Identity {
        self.certify(name, KeyPair::generate().unwrap())
    }

    pub fn certify(&self, name: &str, key: KeyPair) -> Identity {
        let params = CertificateParams::new([name.to_owned()]).unwrap();
        Identity { certificate: params.signed_by(&key, &self.0).unwrap(), key }
    }

    pub fn pem(&self) -> String {
        self.0.pem()
    }

    /// Serves as `identity`, and takes client certificates from this authority.
    pub fn acceptor(&self, identity: &Identity, protocols: &str) -> TlsAcceptor {
        #[allow(deprecated)]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let mut roots = RootCertStore::empty();
        roots.add(self.0.der().clone()).unwrap();
        let clients = WebPkiClientVerifier::builder_with_provider(roots.into(), provider.clone());
        let key = PrivateKeyDer::try_from(identity.key.serialize_der()).unwrap();
        let mut config = ServerConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions()
            .unwrap()
            .with_client_cert_verifier(clients.allow_unauthenticated().build().unwrap())
            .with_single_cert(vec![identity.certificate.der().clone()], key)
            .unwrap();
        config.alpn_protocols = protocols.split(',').map(Into::into).collect();
        Arc::new(config).into()
    }
}

#[derive(Clone)]
pub struct Seen {
    pub head: Parts,
    pub certificate: Option<CertificateDer<'static>>,
}

#[derive(Clone, Copy, Default)]
pub struct Connections {
    pub opened: usize,
    pub closed: usize,
}

#[derive(Default)]
struct Shared {
    seen: Mutex<Vec<Seen>>,
    connections: watch::Sender<Connections>,
    go_away: watch::Sender<()>,
}

/// `/watch` never ends, `/reset` gets no response, `/echo` is a WebSocket, `/forbidden` gets a 403,
/// and `Bearer stale` a 401.
pub struct Server {
    pub address: SocketAddr,
    pub authority: Authority,
    scheme: &'static str,
    shared: Arc<Shared>,
}

impl Server {
    pub async fn start(protocol: &str) -> Self {
        let authority = Authority::new();
        let tls = authority.acceptor(&authority.issue("127.0.0.1"), protocol);
        Self::with(authority, Some(tls)).await
    }

    pub async fn with(authority: Authority, tls: Option<TlsAcceptor>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let scheme = if tls.is_some() { "https" } else { "http" };
        let address = listener.local_addr().unwrap();
        let shared = Arc::<Shared>::default();
        let server = Self { address, authority, scheme, shared: shared.clone() };
        tokio::spawn(async move {
            while let Ok((tcp, _)) = listener.accept().await {
                let tls = tls.clone();
                let shared = shared.clone();
                shared.connections.send_modify(|count| count.opened += 1);
                tokio::spawn(async move {
                    let Some(tls) = tls else { return serve(tcp, false, None, shared).await };
                    let Ok(stream) = tls.accept(tcp).await else { return };
                    let session = stream.get_ref().1;
                    let certificate = session.peer_certificates().map(|chain| chain[0].clone());
                    let http2 = session.alpn_protocol() == Some(b"h2");
                    serve(stream, http2, certificate, shared).await;
                });
            }
        });
        server
    }

    pub fn url(&self) -> String {
        format!("{}://{}", self.scheme, self.address)
    }

    /// A kubeconfig's cluster that trusts this server, with `changes` applied.
    pub fn cluster(&self, changes: &[(&str, &str)]) -> Value {
        let authority = BASE64_STANDARD.encode(self.authority.pem());
        let mut cluster = json!({"server": self.url(), "certificate-authority-data": authority});
        changes.iter().for_each(|(key, value)| cluster[key] = json!(value));
        cluster
    }

    pub fn last(&self) -> Seen {
        self.shared.seen.lock().last().unwrap().clone()
    }

    /// Each request's `Authorization`, or `""`.
    pub fn authorizations(&self) -> Vec<String> {
        let seen = self.shared.seen.lock();
        let values = seen.iter().map(|seen| seen.head.headers.get("authorization"));
        values.map(|value| value.map_or("", |v| v.to_str().unwrap()).to_owned()).collect()
    }

    pub fn connections(&self) -> Connections {
        *self.shared.connections.borrow()
    }

    pub async fn closed(&self, count: usize) {
        let mut connections = self.shared.connections.subscribe();
        connections.wait_for(|now| now.closed >= count).await.unwrap();
    }

    pub fn go_away(&self) {
        self.shared.go_away.send_replace(());
    }
}

async fn serve(
    stream: impl AsyncRead + AsyncWrite + Send + Unpin + 'static,
    http2: bool,
    certificate: Option<CertificateDer<'static>>,
    shared: Arc<Shared>,
) {
    let log = shared.clone();
    let service = service_fn(move |mut request: Request<Incoming>| {
        let upgrade = hyper::upgrade::on(&mut request);
        let head = request.into_parts().0;
        let response = respond(&head);
        if response.as_ref().is_ok_and(|it| it.status() == 101) {
            tokio::spawn(echo(upgrade));
        }
        log.seen.lock().push(Seen { head, certificate: certificate.clone() });
        std::future::ready(response)
    });
    if http2 {
        let mut go_away = shared.go_away.subscribe();
        let mut builder = http2::Builder::new(TokioExecutor::new());
        builder.max_concurrent_streams(MAX_STREAMS);
        let mut connection = Box::pin(builder.serve_connection(TokioIo::new(stream), service));
        tokio::select! {
            _ = &mut connection => {}
            _ = go_away.changed() => {
                connection.as_mut().graceful_shutdown();
                let _ = connection.await;
            }
        }
    } else {
        let connection = http1::Builder::new().serve_connection(TokioIo::new(stream), service);
        let _ = connection.with_upgrades().await;
    }
    shared.connections.send_modify(|count| count.closed += 1);
}

fn respond(head: &Parts) -> Result<Response<BoxBody<Bytes, Infallible>>, &'static str> {
    let stale = head.headers.get("authorization").is_some_and(|value| value == "Bearer stale");
    let mut response = Response::builder().status(if stale { 401 } else { 200 });
    let body = match head.uri.path() {
        "/echo" if !stale => {
            let key = derive_accept_key(head.headers["sec-websocket-key"].as_bytes());
            response = response
                .status(101)
                .header("connection", "Upgrade")
                .header("upgrade", "websocket")
                .header("sec-websocket-accept", key)
                .header("sec-websocket-protocol", "v5.channel.k8s.io");
            Empty::new().boxed()
        }
        "/forbidden" => {
            response = response.status(403);
            Full::from(r#"{"message":"no exec for you","reason":"Forbidden"}"#).boxed()
        }
        "/watch" => BoxBody::new(StreamBody::new(futures::stream::pending())),
        "/reset" => return Err("reset"),
        _ => Empty::new().boxed(),
    };
    Ok(response.body(body).unwrap())
}

async fn echo(upgrade: OnUpgrade) {
    let stream = TokioIo::new(upgrade.await.unwrap());
    let mut socket = WebSocketStream::from_raw_socket(stream, Role::Server, None).await;
    let message = socket.next().await.unwrap().unwrap();
    socket.send(message).await.unwrap();
}
