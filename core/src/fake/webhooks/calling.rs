//! Posts one review.

use std::collections::BTreeMap;
use std::error::Error;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::{Arc, Weak};
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use bytes::Bytes;
use http::header::{CONTENT_TYPE, HOST};
use http::{Request, Uri};
use http_body_util::{BodyExt, Full, Limited};
use hyper_util::rt::TokioIo;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName};
use rustls::{ClientConfig, RootCertStore};
use serde_json::{Value, json};
use tokio::net::TcpStream;
use tokio_rustls::TlsConnector;

use crate::fake::FakeServer;
use crate::fake::values::text;
use crate::runtime::crypto_provider;

const MAX_REPLY: usize = 128 << 20;

type Failure = Box<dyn Error + Send + Sync>;

/// Where each Service's webhooks listen, by `namespace/name`. An address lasts as long as its run.
pub(in crate::fake) type Endpoints = BTreeMap<String, Vec<Weak<SocketAddr>>>;

/// What a `clientConfig` leads to.
pub(super) struct Callee {
    url: String,
    /// For a Service, its endpoints.
    endpoints: Option<Vec<SocketAddr>>,
    bundle: String,
}

impl FakeServer {
    pub(crate) fn add_endpoint(&self, service: String, address: Weak<SocketAddr>) {
        let state = &mut *self.state.lock();
        let known = state.endpoints.entry(service).or_default();
        known.retain(|it| it.strong_count() > 0);
        known.push(address);
    }

    /// Fails, with the reason to skip it, for a Service that has never been served.
    pub(super) fn callee(&self, config: &Value) -> Result<Callee, String> {
        let bundle = text(&config["caBundle"]).into();
        let Some(service) = config.get("service").filter(|it| it.is_object()) else {
            return Ok(Callee { url: text(&config["url"]).into(), endpoints: None, bundle });
        };
        let [namespace, name, path] = ["namespace", "name", "path"].map(|it| text(&service[it]));
        let state = self.state.lock();
        let known = state.endpoints.get(&format!("{namespace}/{name}"));
        let known =
            known.ok_or_else(|| format!("nothing serves the Service {namespace}/{name}"))?;
        let endpoints = Some(known.iter().filter_map(Weak::upgrade).map(|it| *it).collect());
        Ok(Callee { url: format!("https://{name}.{namespace}.svc{path}"), endpoints, bundle })
    }
}

impl Callee {
    /// The `response` to a review that holds `request`.
    pub(super) async fn ask(
        &self,
        (api_version, kind): (&str, &str),
        mut request: Value,
        seconds: u64,
    ) -> Result<Value, String> {
        let uid = format!("{:032x}", fastrand::u128(..));
        request["uid"] = uid.as_str().into();
        let review = json!({ "apiVersion": api_version, "kind": kind, "request": request });
        let posting = self.post(review.to_string(), seconds);
        let reply = tokio::time::timeout(Duration::from_secs(seconds), posting).await;
        let reply = reply.unwrap_or_else(|_| Err("context deadline exceeded".into()));
        let mut reply =
            reply.map_err(|it| format!("failed to call webhook: Post {:?}: {it}", self.url))?;
        if reply["apiVersion"] != api_version || reply["kind"] != kind {
            return Err(format!(
                "received invalid webhook response: expected a {api_version} {kind}"
            ));
        } else if reply["response"]["uid"] != uid {
            return Err(format!(
                "received invalid webhook response: expected response.uid={uid:?}"
            ));
        }
        Ok(reply["response"].take())
    }

    async fn post(&self, body: String, seconds: u64) -> Result<Value, Failure> {
        let url: Uri = self.url.parse()?;
        let authority = url.authority().filter(|_| url.scheme_str() == Some("https"));
        let authority = authority.ok_or("it is not an https URL")?;
        let host = authority.host().trim_matches(['[', ']']);
        let addresses = self.addresses(host, authority.port_u16().unwrap_or(443))?;
        let stream = TcpStream::connect(&addresses[..]).await?;
        stream.set_nodelay(true)?;
        let stream = self.tls()?.connect(ServerName::try_from(host.to_owned())?, stream).await?;
        let (mut sender, connection) =
            hyper::client::conn::http1::handshake(TokioIo::new(stream)).await?;
        let request = Request::post(format!("{}?timeout={seconds}s", url.path()))
            .header(HOST, authority.as_str())
            .header(CONTENT_TYPE, "application/json")
            .body(Full::<Bytes>::from(body))?;
        let exchange = async move {
            let reply = sender.send_request(request).await?;
            if !reply.status().is_success() {
                return Err(format!("it answered {}", reply.status()).into());
            }
            let body = Limited::new(reply.into_body(), MAX_REPLY).collect().await?;
            Ok(serde_json::from_slice(&body.to_bytes())?)
        };
        // A broken connection shows in the exchange.
        let driving = async {
            _ = connection.await;
            std::future::pending().await
        };
        tokio::select! {
            reply = exchange => reply,
            never = driving => never,
        }
    }

    /// No name is looked up, so a test's manifests cannot make the fake reach another machine.
    fn addresses(&self, host: &str, port: u16) -> Result<Vec<SocketAddr>, &'static str> {
        let local = |port| {
            [IpAddr::from(Ipv4Addr::LOCALHOST), Ipv6Addr::LOCALHOST.into()]
                .map(|ip| SocketAddr::new(ip, port))
        };
        let mut all: Vec<_> = match self.endpoints.as_deref() {
            Some([]) => return Err("no endpoints available for the service"),
            Some([.., last]) if last.ip().is_unspecified() => local(last.port()).into(),
            Some([.., last]) => vec![*last],
            None if host == "localhost" => local(port).into(),
            None => host.parse().map(|ip| SocketAddr::new(ip, port)).into_iter().collect(),
        };
        all.retain(|it| it.ip().is_loopback());
        if all.is_empty() { Err("the fake cluster calls only loopback addresses") } else { Ok(all) }
    }

    fn tls(&self) -> Result<TlsConnector, Failure> {
        let pem = BASE64_STANDARD.decode(&self.bundle)?;
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(CertificateDer::pem_slice_iter(&pem).map_while(Result::ok));
        let config = ClientConfig::builder_with_provider(crypto_provider())
            .with_safe_default_protocol_versions()?;
        Ok(Arc::new(config.with_root_certificates(roots).with_no_client_auth()).into())
    }
}
