//! Which proxy serves a server, and tunnelling through it. No variable sends loopback through one.

use std::convert::Infallible;
use std::future::{Ready, ready};
use std::net::IpAddr;
use std::task::{Context, Poll};

use http::Uri;
use hyper_util::client::legacy::connect::proxy::{SocksV5, Tunnel};
use hyper_util::rt::TokioIo;
use ipnet::IpNet;
use tower::Service;

use super::failure::BoxError;
use super::stream::Stream;
use crate::client::connection::url::Url;
use crate::{Error, Result};

const SCHEMES: &[&str] = &["http", "https", "socks5", "socks5h"];

pub(crate) struct Proxy {
    pub url: Url,
}

impl Proxy {
    /// A kubeconfig's `proxy-url`, for which kubectl is stricter than for the variables.
    pub fn from_url(text: &str) -> Result<Self> {
        if !text.contains("://") {
            return Err(Error::config("it needs a scheme: http, https or socks5"));
        }
        Url::parse(text, &SCHEMES[..3]).map(|url| Self { url })
    }

    /// The proxy that the environment names for `server`, by Go's rules.
    ///
    /// hyper-util's matcher differs: it obeys `ALL_PROXY`, proxies loopback and ignores ports.
    pub fn from_variables(
        server: &Url,
        var: impl Fn(&str) -> Option<String>,
    ) -> Result<Option<Self>> {
        let either_case = |name: &str| var(name).or_else(|| var(&name.to_ascii_lowercase()));
        let name = if server.is_https() { "HTTPS_PROXY" } else { "HTTP_PROXY" };
        // Under CGI, a request's `Proxy` header arrives as HTTP_PROXY.
        let forged = !server.is_https() && var("REQUEST_METHOD").is_some();
        match either_case(name) {
            Some(url)
                if !forged && !is_exempt(server, &either_case("NO_PROXY").unwrap_or_default()) =>
            {
                let url = Url::parse(&url, SCHEMES).map_err(|error| error.context(name))?;
                Ok(Some(Self { url }))
            }
            _ => Ok(None),
        }
    }

    /// Whether requests are handed to the proxy as they are, with no tunnel.
    pub(super) fn forwards(&self, server: &Url) -> bool {
        !server.is_https() && !self.is_socks()
    }

    /// Asks the proxy at the other end of `stream` to connect it to `server`.
    pub(super) async fn tunnel(&self, stream: Stream, server: &Url) -> Result<Stream, BoxError> {
        let proxy = self.url.address()?;
        let server = server.address()?;
        let opened = Opened(Some(stream));
        let tunnelled = if self.is_socks() {
            let mut socks = SocksV5::new(proxy, opened);
            if let Some(login) = &self.url.login {
                socks = socks.with_auth(login.user.clone(), login.password.clone());
            }
            socks.call(server).await?
        } else {
            let mut tunnel = Tunnel::new(proxy, opened);
            if let Some(login) = &self.url.login {
                tunnel = tunnel.with_auth(login.basic()?);
            }
            tunnel.call(server).await?
        };
        Ok(tunnelled.into_inner())
    }

    fn is_socks(&self) -> bool {
        self.url.scheme.starts_with("socks")
    }
}

fn is_exempt(server: &Url, no_proxy: &str) -> bool {
    let host = server.host().to_ascii_lowercase();
    let ip = host.parse().ok().map(|ip: IpAddr| ip.to_canonical());
    let matches = |entry: &str| {
        if let Ok(network) = entry.parse::<IpNet>() {
            return ip.is_some_and(|ip| network.contains(&ip));
        }
        let pattern = match entry.rsplit_once(':') {
            Some((pattern, port)) if entry.parse::<IpAddr>().is_err() => {
                if port.parse() != Ok(server.port) {
                    return false;
                }
                pattern.trim_matches(['[', ']'])
            }
            _ => entry,
        };
        match (ip, pattern.strip_prefix("*.").or_else(|| pattern.strip_prefix('.'))) {
            _ if pattern.is_empty() => false,
            (Some(ip), _) => pattern.parse() == Ok(ip),
            (None, Some(parent)) => host.ends_with(&format!(".{parent}")),
            (None, None) => host == pattern || host.ends_with(&format!(".{pattern}")),
        }
    };
    let no_proxy = no_proxy.to_ascii_lowercase();
    host == "localhost"
        || ip.is_some_and(|ip| ip.is_loopback())
        || no_proxy.split(',').map(str::trim).any(|entry| entry == "*" || matches(entry))
}

/// A connector that yields one stream, already open.
struct Opened(Option<Stream>);

impl Service<Uri> for Opened {
    type Response = TokioIo<Stream>;
    type Error = Infallible;
    type Future = Ready<Result<Self::Response, Infallible>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), Infallible>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, _: Uri) -> Self::Future {
        ready(Ok(TokioIo::new(self.0.take().unwrap_or_else(|| Box::new(tokio::io::empty())))))
    }
}
