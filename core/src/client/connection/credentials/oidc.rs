//! The `oidc` auth provider. An ID token is refreshed shortly before it expires, and the new tokens
//! are saved, since an issuer may accept each refresh token only once.
//!
//! kube's own is private, saves nothing and ignores the issuer's certificate authority.
//! <https://github.com/kubernetes/client-go/blob/v0.34.0/plugin/pkg/client/auth/oidc/oidc.go>

use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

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

/// How long a failed refresh is the answer to every request.
const PAUSE: Duration = Duration::from_secs(5);
/// Until they are saved, the file may hold a refresh token that is spent.
const SAVE_AGAIN: Duration = Duration::from_secs(60);

pub(crate) struct Oidc {
    issuer: Issuer,
    /// A client certificate that is presented beside the token.
    pub(super) beside: Stored,
    store: Option<TokenStore>,
    session: Arc<Mutex<Session>>,
}

/// Shared by all clusters of one user in one file, so that none spends a refresh token twice.
struct Session {
    current: Tokens,
    /// What the kubeconfig held when it was last read or written.
    saved: Tokens,
    failure: Option<(Instant, Error)>,
    has_warned: bool,
}

impl Session {
    fn new(tokens: Tokens) -> Self {
        Self { current: tokens.clone(), saved: tokens, failure: None, has_warned: false }
    }

    /// Takes what kubectl or another program has saved, and says whether there was any.
    fn adopt_from(&mut self, store: &TokenStore) -> bool {
        let newer = store.read().filter(|it| *it != self.saved);
        newer.map(|it| *self = Self::new(it)).is_some()
    }

    fn save_to(&mut self, store: &TokenStore) {
        if self.current == self.saved {
            return;
        }
        match store.replace(&self.saved, &self.current) {
            Ok(found) => {
                *self = Self {
                    failure: self.failure.take().filter(|_| found == self.current),
                    ..Self::new(found)
                }
            }
            Err(_) if std::mem::replace(&mut self.has_warned, true) => {}
            Err(error) => tracing::warn!("{error}; the new OIDC tokens are only in memory"),
        }
    }
}

impl Oidc {
    pub fn new(issuer: Issuer, tokens: Tokens, store: Option<TokenStore>, beside: Stored) -> Self {
        static SESSIONS: Mutex<Vec<(TokenStore, Arc<Mutex<Session>>)>> = Mutex::new(Vec::new());
        let mut sessions = SESSIONS.lock();
        let known = sessions.iter().find(|(it, _)| Some(it) == store.as_ref());
        let session = known.map(|(_, it)| it.clone()).unwrap_or_else(|| {
            // It outlives its clusters, as its tokens may be in no file.
            let session = Arc::new(Mutex::new(Session::new(tokens)));
            sessions.extend(store.clone().map(|it| (it, session.clone())));
            session
        });
        Self { issuer, beside, store, session }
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
        let mut session = self.session.lock();
        let Some(store) = &self.store else {
            return self.refresh_if_due(&mut session, is_unwanted);
        };
        session.adopt_from(store);
        let mut outcome = self.refresh_if_due(&mut session, is_unwanted);
        // Another process may have won the race for the refresh token.
        if outcome.is_err() && session.adopt_from(store) {
            outcome = self.refresh_if_due(&mut session, is_unwanted);
        }
        session.save_to(store);
        let next_save = (session.current != session.saved).then(|| SystemTime::now() + SAVE_AGAIN);
        outcome.map(|(token, expires)| (token, next_save.map_or(expires, |it| it.min(expires))))
    }

    fn refresh_if_due(
        &self,
        session: &mut Session,
        is_unwanted: &dyn Fn() -> bool,
    ) -> Result<(String, SystemTime)> {
        let Tokens { id_token, refresh_token } = &session.current;
        if !id_token.is_empty() {
            let expires = expiry(id_token)?;
            if SystemTime::now() < expires {
                return Ok((id_token.clone(), expires));
            }
        }
        if refresh_token.is_empty() {
            return Err(Error::config("it has no valid id-token, and no refresh-token")
                .advice("log in again"));
        }
        if let Some((_, error)) = session.failure.as_ref().filter(|(at, _)| at.elapsed() < PAUSE) {
            return Err(error.clone());
        }
        let outcome = self.issuer.refresh(refresh_token, is_unwanted).and_then(|tokens| {
            session.current = tokens;
            match &*session.current.id_token {
                "" => Err(Error::config("the issuer's answer has no id_token")
                    .advice("log in with the scope `openid`")),
                token => Ok((token.to_owned(), expiry(token)?)),
            }
        });
        let failure = outcome.as_ref().err().filter(|it| it.kind() != ErrorKind::Closed);
        session.failure = failure.map(|it| (Instant::now(), it.clone()));
        outcome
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
