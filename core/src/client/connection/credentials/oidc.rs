//! The `oidc` auth provider. An ID token is refreshed shortly before it expires, and the new tokens
//! are saved, since an issuer may accept each refresh token only once.
//!
//! kube's own is private, saves nothing and ignores the issuer's certificate authority.
//! <https://github.com/kubernetes/client-go/blob/v0.34.0/plugin/pkg/client/auth/oidc/oidc.go>

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use parking_lot::Mutex;
use serde::Deserialize;

use super::issuer::Issuer;
use super::{Credential, Stored};
use crate::client::connection::config::token_store::{TokenStore, Tokens};
use crate::client::connection::url::authorization;
use crate::{Error, ErrorKind, Result};

/// Allows for a server whose clock is ahead.
const EXPIRY_MARGIN: Duration = Duration::from_secs(10);

pub(crate) struct Oidc {
    issuer: Issuer,
    /// A client certificate that is presented beside the token.
    pub(super) beside: Stored,
    store: Option<TokenStore>,
    tokens: Mutex<KnownTokens>,
}

struct KnownTokens {
    current: Tokens,
    /// What the kubeconfig held when it was last read or written.
    saved: Tokens,
}

impl Oidc {
    pub fn new(issuer: Issuer, tokens: Tokens, store: Option<TokenStore>, beside: Stored) -> Self {
        let tokens = Mutex::new(KnownTokens { saved: tokens.clone(), current: tokens });
        Self { issuer, beside, store, tokens }
    }

    /// Blocks until there is a valid token, or until that is unwanted.
    pub(super) fn run(
        &self,
        old: &Credential,
        is_unwanted: &dyn Fn() -> bool,
    ) -> Result<Credential> {
        let (token, expires) = self.valid_token(is_unwanted).map_err(|error| {
            let kind = if error.retryable() { error.kind() } else { ErrorKind::Unauthorized };
            error.with_kind(kind).context("auth-provider oidc")
        })?;
        let authorization = Some(authorization("Bearer", &token)?);
        Ok(Credential { authorization, expires: Some(expires), ..self.beside.reload(old) })
    }

    fn valid_token(&self, is_unwanted: &dyn Fn() -> bool) -> Result<(String, SystemTime)> {
        // Two clusters on one kubeconfig must not both spend its refresh token.
        let _alone = self.store.as_ref().map(TokenStore::lock_in_process);
        let mut tokens = self.tokens.lock();
        // kubectl, or another program, may have refreshed them.
        if let Some(saved) = self.store.as_ref().and_then(TokenStore::read)
            && saved != tokens.saved
        {
            *tokens = KnownTokens { current: saved.clone(), saved };
        }
        if !tokens.current.id_token.is_empty() {
            let expires = expiry(&tokens.current.id_token)?;
            if SystemTime::now() < expires {
                return Ok((tokens.current.id_token.clone(), expires));
            }
        }
        if tokens.current.refresh_token.is_empty() {
            return Err(Error::config("it has no valid id-token, and no refresh-token")
                .advice("log in again"));
        }
        tokens.current = self.issuer.refresh(&tokens.current.refresh_token, is_unwanted)?;
        match self.store.as_ref().map(|store| store.write(&tokens.current)) {
            Some(Ok(())) => tokens.saved = tokens.current.clone(),
            Some(Err(error)) => tracing::warn!("{error}; the new OIDC tokens are only in memory"),
            None => {}
        }
        if tokens.current.id_token.is_empty() {
            return Err(Error::config("the issuer's answer has no id_token")
                .advice("log in with the scope `openid`"));
        }
        Ok((tokens.current.id_token.clone(), expiry(&tokens.current.id_token)?))
    }
}

/// When to stop using a token. Its signature is for the API server to check.
fn expiry(token: &str) -> Result<SystemTime> {
    #[derive(Deserialize)]
    struct JwtClaims {
        #[serde(default)]
        exp: f64,
    }
    let read = || {
        let [_, payload, _] = token.split('.').collect::<Vec<_>>()[..] else { return None };
        let claims: JwtClaims =
            serde_json::from_slice(&BASE64_URL_SAFE_NO_PAD.decode(payload).ok()?).ok()?;
        let since_epoch = Duration::try_from_secs_f64(claims.exp.max(0.0)).ok()?;
        UNIX_EPOCH.checked_add(since_epoch.saturating_sub(EXPIRY_MARGIN))
    };
    read().ok_or_else(|| Error::config("its id-token is not a JWT"))
}
