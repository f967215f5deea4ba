//! Asks an OpenID Connect issuer for new tokens. Nothing goes to it without TLS, and no error
//! quotes a secret.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use http::header::{ACCEPT, AUTHORIZATION, CONTENT_TYPE, USER_AGENT};
use http::request::Builder;
use http::{Request, StatusCode, Uri};
use http_body_util::BodyExt;
use serde::Deserialize;

use super::Credential;
use crate::client::JSON;
use crate::client::connection::AGENT;
use crate::client::connection::config::token_store::Tokens;
use crate::client::connection::transport::{Proxy, Route, Transport, Trust};
use crate::client::connection::url::{Login, Url};
use crate::client::deadline::answer_within;
use crate::{Error, Result};

const TIMEOUT: Duration = Duration::from_secs(25);
const CHECK_EVERY: Duration = Duration::from_millis(50);
const MAX_BYTES: usize = 1 << 20;

pub(crate) struct Issuer {
    pub url: Url,
    pub client: Login,
    pub trust: Trust,
    /// The environment's proxy variables.
    pub variables: BTreeMap<&'static str, String>,
}

/// The discovery document, or an answer of the token endpoint.
#[derive(Default, Deserialize)]
#[serde(default)]
struct IssuerReply {
    token_endpoint: Option<String>,
    id_token: Option<String>,
    refresh_token: Option<String>,
    error: Option<String>,
}

impl Issuer {
    /// Blocks. It keeps `refresh_token` if the issuer gives no other.
    pub(super) fn refresh(
        &self,
        refresh_token: &str,
        is_unwanted: &dyn Fn() -> bool,
    ) -> Result<Tokens> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        let runtime = runtime.map_err(|cause| Error::unavailable(cause.to_string()))?;
        let outcome = runtime.block_on(async {
            let unwanted = async {
                while !is_unwanted() {
                    tokio::time::sleep(CHECK_EVERY).await;
                }
            };
            let work = async {
                let endpoint = tokio::select! {
                    endpoint = self.token_endpoint() => endpoint?,
                    () = unwanted => return Err(Error::closed("the cluster")),
                };
                // From here on the refresh token may be spent, so the answer must not be dropped.
                self.request_tokens(&endpoint, refresh_token).await
            };
            answer_within(TIMEOUT, work).await
        });
        // A name lookup that hangs must not be waited for.
        runtime.shutdown_background();
        outcome.map_err(|error| error.context(format!("cannot refresh at {}", self.url.as_str())))
    }

    async fn token_endpoint(&self) -> Result<String> {
        let discovery = format!("{}/.well-known/openid-configuration", self.url.as_str());
        accepted(self.send(Request::get(discovery), String::new()).await?)?
            .token_endpoint
            .ok_or_else(|| Error::config("its discovery document has no token_endpoint"))
    }

    async fn request_tokens(&self, endpoint: &str, refresh_token: &str) -> Result<Tokens> {
        let post =
            || Request::post(endpoint).header(CONTENT_TYPE, "application/x-www-form-urlencoded");
        let form = |more: &[(&str, &str)]| {
            let grant = [("grant_type", "refresh_token"), ("refresh_token", refresh_token)];
            let pairs = grant.iter().chain(more).filter(|(_, value)| !value.is_empty());
            form_urlencoded::Serializer::new(String::new()).extend_pairs(pairs).finish()
        };

        // Issuers take the client's secret in a header or in the form, and do not say which.
        // <https://www.rfc-editor.org/rfc/rfc6749#section-2.3.1>
        let Login { user, password } = &self.client;
        let escape = |text: &str| form_urlencoded::byte_serialize(text.as_bytes()).collect();
        let basic = Login { user: escape(user), password: escape(password) }.basic()?;
        let first = self.send(post().header(AUTHORIZATION, basic), form(&[])).await?;
        let is_about_the_token = first.1.error.as_deref() == Some("invalid_grant");
        let IssuerReply { id_token, refresh_token: next, .. } = match accepted(first) {
            Ok(reply) => reply,
            Err(refusal) => {
                let form = form(&[("client_id", user), ("client_secret", password)]);
                let second = accepted(self.send(post(), form).await?);
                second.map_err(|error| if is_about_the_token { refusal } else { error })?
            }
        };
        let next = next.filter(|it| !it.is_empty()).unwrap_or_else(|| refresh_token.to_owned());
        Ok(Tokens { id_token: id_token.unwrap_or_default(), refresh_token: next })
    }

    async fn send(&self, request: Builder, body: String) -> Result<(StatusCode, IssuerReply)> {
        let request =
            request.header(ACCEPT, JSON).header(USER_AGENT, AGENT).body(Bytes::from(body));
        let request = request.map_err(|_| Error::config("its token_endpoint is not a URL"))?;
        let origin = origin(request.uri())?;
        let proxy = Proxy::from_variables(&origin, |name| self.variables.get(name).cloned())?;
        let transport = Transport::new(Arc::new(Route::new(origin, "", &self.trust, proxy)?));
        let response = transport.send(request, &Credential::default()).await;
        let (head, body) = response.map_err(|failure| failure.error)?.into_parts();
        let body = http_body_util::Limited::new(body, MAX_BYTES).collect().await;
        let body = body.map_err(|cause| Error::unavailable(cause.to_string()))?.to_bytes();
        Ok((head.status, serde_json::from_slice(&body).unwrap_or_default()))
    }
}

fn origin(uri: &Uri) -> Result<Url> {
    match (uri.scheme_str(), uri.authority()) {
        (Some("https"), Some(authority)) => Url::parse(&format!("https://{authority}"), &["https"]),
        _ => Err(Error::config("its token_endpoint is not https")),
    }
}

fn accepted((status, reply): (StatusCode, IssuerReply)) -> Result<IssuerReply> {
    if status.is_success() && reply.error.is_none() {
        return Ok(reply);
    }
    // Only the code: a description may echo the token.
    let is_code =
        |it: &String| it.len() < 40 && it.bytes().all(|it| it.is_ascii_lowercase() || it == b'_');
    let code = reply.error.filter(is_code).map(|it| format!(", {it}")).unwrap_or_default();
    let message = format!("it answered {status}{code}");
    if status.is_server_error() || status == StatusCode::TOO_MANY_REQUESTS {
        return Err(Error::unavailable(message));
    }
    Err(Error::config(message).advice("log in again"))
}
