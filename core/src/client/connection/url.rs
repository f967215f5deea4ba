//! The URL of a server or a proxy, whose password no message shows.

use base64::prelude::{BASE64_STANDARD, Engine};
use http::uri::{Authority, PathAndQuery};
use http::{HeaderValue, Uri};
use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};

use crate::{Error, Result};

const NOT_IN_PATH: &AsciiSet = &CONTROLS.add(b' ').add(b'"').add(b'<').add(b'>').add(b'`');

/// A URL whose user and password are kept apart from the text that messages show.
#[derive(Clone)]
pub(super) struct Url {
    pub scheme: String,
    pub authority: Authority,
    pub port: u16,
    pub login: Option<Login>,
    text: String,
}

#[derive(Clone)]
pub(super) struct Login {
    pub user: String,
    pub password: String,
}

impl Url {
    /// Parses a URL with one of `schemes`; a bare `host:port` means `http`, as in kubectl.
    ///
    /// Errors never quote the text, which may hold a password.
    pub fn parse(text: &str, schemes: &[&str]) -> Result<Self> {
        let (scheme, rest) = text.split_once("://").unwrap_or(("http", text));
        let scheme = scheme.to_ascii_lowercase();
        if !schemes.contains(&scheme.as_str()) {
            return Err(Error::config(format!("the scheme must be {}", schemes.join(" or "))));
        }
        let rest = rest.split(['?', '#']).next().unwrap_or_default();
        let (authority, path) = rest.split_once('/').unwrap_or((rest, ""));
        if !path.is_empty() && !text.contains("://") {
            return Err(Error::config("it must be a URL or a host:port pair"));
        }
        let (login, authority) = match authority.rsplit_once('@') {
            Some((login, authority)) => (Some(Login::parse(login)), authority),
            None => (None, authority),
        };
        let malformed = || Error::config("it has no valid host and port");
        let authority: Authority =
            authority.trim_end_matches(':').parse().map_err(|_| malformed())?;
        let port = match (authority.port_u16(), scheme.as_str()) {
            _ if authority.host().is_empty() => return Err(malformed()),
            (Some(port), _) => port,
            _ if authority.host() != authority.as_str() => return Err(malformed()),
            (None, "http") => 80,
            (None, "https") => 443,
            (None, _) => 1080,
        };
        let text = format!("{scheme}://{authority}{}", clean_prefix(path));
        text.parse::<Uri>().map_err(|_| Error::config("its path is not valid"))?;
        Ok(Self { scheme, authority, port, login, text })
    }

    /// The URL with no login and no trailing slash.
    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// The host, with no brackets around an IPv6 address.
    pub fn host(&self) -> &str {
        self.authority.host().trim_matches(['[', ']'])
    }

    pub fn is_https(&self) -> bool {
        self.scheme == "https"
    }

    /// The host and explicit port, in the form that connectors take.
    pub fn address(&self) -> Result<Uri, http::uri::InvalidUri> {
        format!("http://{}:{}", self.authority.host(), self.port).parse()
    }

    /// The absolute URI of `target` below this URL's path.
    pub fn join(&self, target: &Uri) -> Result<Uri> {
        let target = target.path_and_query().map_or("/", PathAndQuery::as_str);
        let joined = format!("{}{target}", self.text).parse();
        joined.map_err(|cause| Error::invalid(format!("cannot form the request's URL: {cause}")))
    }
}

fn clean_prefix(path: &str) -> String {
    let mut segments = Vec::new();
    for segment in path.split('/') {
        match segment {
            "" | "." => {}
            ".." => drop(segments.pop()),
            _ => segments.push(format!("/{}", utf8_percent_encode(segment, NOT_IN_PATH))),
        }
    }
    segments.concat()
}

impl Login {
    fn parse(text: &str) -> Self {
        let decode = |part| percent_decode_str(part).decode_utf8_lossy().into_owned();
        let (user, password) = text.split_once(':').unwrap_or((text, ""));
        Self { user: decode(user), password: decode(password) }
    }

    /// The header value for basic authentication.
    pub fn basic(&self) -> Result<HeaderValue> {
        authorization("Basic", &BASE64_STANDARD.encode(format!("{}:{}", self.user, self.password)))
    }
}

/// An `Authorization` value that `Debug` and HTTP/2's header table leave out.
pub(super) fn authorization(scheme: &str, secret: &str) -> Result<HeaderValue> {
    let mut value = HeaderValue::from_bytes(
        format!("{scheme} {}", secret.trim_matches([' ', '\t'])).as_bytes(),
    )
    .map_err(|_| Error::config("the token holds a line break or a control character"))?;
    value.set_sensitive(true);
    Ok(value)
}
