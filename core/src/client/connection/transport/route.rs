//! The way to the server. A new connection is made within a time limit, or its error names the
//! server and the proxy.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use http::header::{HOST, PROXY_AUTHORIZATION};
use http::{HeaderValue, Request, Uri};
use hyper::client::conn::http1;
use hyper_util::client::legacy::connect::HttpConnector;
use rustls::sign::CertifiedKey;
use tower::Service;

use super::failure::{self, BoxError};
use super::http_connection::{HttpConnection, Payload, start_http1};
use super::stream::Stream;
use super::tls::Tls;
use super::{Proxy, Trust};
use crate::client::connection::url::Url;
use crate::{Error, Result};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const TCP_KEEPALIVE: Duration = Duration::from_secs(15);
const HTTP1: &str = "http/1.1";
const HTTP2: &str = "h2";

pub(crate) struct Route {
    pub server: Url,
    server_tls: Option<Tls>,
    proxy: Option<Proxy>,
    proxy_tls: Option<Tls>,
}

impl Route {
    /// `server_name`, unless blank, stands for the server's host in TLS.
    pub fn new(
        server: Url,
        server_name: &str,
        trust: &Trust,
        proxy: Option<Proxy>,
    ) -> Result<Self> {
        let name = if server_name.is_empty() { server.host() } else { server_name };
        let server_tls = server.is_https().then(|| Tls::new(name, trust));
        let secure_proxy = proxy.as_ref().filter(|proxy| proxy.url.is_https());
        let proxy_tls = secure_proxy.map(|proxy| Tls::new(proxy.url.host(), &trust.or_system()));
        let server_tls = server_tls.transpose()?;
        let proxy_tls = proxy_tls.transpose()?;
        Ok(Self { server, server_tls, proxy, proxy_tls })
    }

    pub(super) async fn connect(
        &self,
        certificate: Option<Arc<CertifiedKey>>,
    ) -> Result<HttpConnection> {
        self.connecting(async {
            let mut stream = self.first_hop(certificate.clone()).await?;
            if let Some(proxy) = self.proxy.as_ref().filter(|it| !it.forwards(&self.server)) {
                stream = proxy.tunnel(stream, &self.server).await?;
            }
            if let Some(tls) = &self.server_tls {
                let secure = tls.connect(stream, certificate, &[HTTP2, HTTP1]).await?;
                if secure.get_ref().1.alpn_protocol() == Some(HTTP2.as_bytes()) {
                    return HttpConnection::http2(Box::new(secure)).await;
                }
                stream = Box::new(secure);
            }
            start_http1(stream).await.map(HttpConnection::Http1)
        })
        .await
    }

    /// Any proxy is tunnelled through, since one that forwards would drop the `Upgrade` header.
    pub(super) async fn connect_for_upgrade(
        &self,
        certificate: Option<Arc<CertifiedKey>>,
    ) -> Result<http1::SendRequest<Payload>> {
        self.connecting(async {
            let mut stream = self.first_hop(certificate.clone()).await?;
            if let Some(proxy) = &self.proxy {
                stream = proxy.tunnel(stream, &self.server).await?;
            }
            if let Some(tls) = &self.server_tls {
                stream = Box::new(tls.connect(stream, certificate, &[HTTP1]).await?);
            }
            start_http1(stream).await
        })
        .await
    }

    /// Limits the time of `handshake`, and says in its error where it led.
    async fn connecting<T>(
        &self,
        handshake: impl Future<Output = Result<T, BoxError>>,
    ) -> Result<T> {
        let doing = || format!("cannot connect to {self}");
        match tokio::time::timeout(CONNECT_TIMEOUT, handshake).await {
            Ok(connection) => connection.map_err(|cause| failure::describe(doing(), &*cause)),
            Err(_) => {
                let seconds = CONNECT_TIMEOUT.as_secs();
                Err(Error::timeout(format!("no answer within {seconds} s")).context(doing()))
            }
        }
    }

    /// A stream to the proxy if there is one, else to the server.
    async fn first_hop(&self, certificate: Option<Arc<CertifiedKey>>) -> Result<Stream, BoxError> {
        let stream = tcp(self.proxy.as_ref().map_or(&self.server, |proxy| &proxy.url)).await?;
        let Some(tls) = &self.proxy_tls else { return Ok(stream) };
        Ok(Box::new(tls.connect(stream, certificate, &[HTTP1]).await?))
    }

    /// HTTP/1.1 gives the whole URL only to a forwarding proxy.
    pub(super) fn address_http1<B>(&self, request: &mut Request<B>) -> Result<()> {
        let whole = request.uri().clone();
        self.address_server(request);
        if let Some(proxy) = self.proxy.as_ref().filter(|proxy| proxy.forwards(&self.server)) {
            *request.uri_mut() = whole;
            if let Some(login) = &proxy.url.login {
                request.headers_mut().insert(PROXY_AUTHORIZATION, login.basic()?);
            }
        }
        Ok(())
    }

    /// Moves the host from the URL to a header, as the server takes it over HTTP/1.1.
    pub(super) fn address_server<B>(&self, request: &mut Request<B>) {
        if let Ok(host) = HeaderValue::from_str(self.server.authority.as_str()) {
            request.headers_mut().insert(HOST, host);
        }
        if let Some(target) = request.uri().path_and_query() {
            *request.uri_mut() = Uri::from(target.clone());
        }
    }
}

async fn tcp(url: &Url) -> Result<Stream, BoxError> {
    let mut connector = HttpConnector::new();
    connector.set_nodelay(true);
    connector.set_keepalive(Some(TCP_KEEPALIVE));
    connector.set_keepalive_interval(Some(TCP_KEEPALIVE));
    // The connector divides this among a name's addresses, so a dead one leaves time for the rest.
    connector.set_connect_timeout(Some(CONNECT_TIMEOUT));
    let socket = connector.call(url.address()?).await?.into_inner();
    #[cfg(target_os = "linux")]
    let socket = super::batching::Batching::new(socket);
    Ok(Box::new(socket))
}

impl fmt::Display for Route {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.server.as_str())?;
        self.proxy.iter().try_for_each(|proxy| write!(f, " through proxy {}", proxy.url.as_str()))
    }
}
