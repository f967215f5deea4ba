//! The credential in force. One renewal runs at a time, and no cancelled request cuts it short.

mod certificate;
mod issuer;
mod oidc;
mod plugin;
mod process;
mod stored;

use std::sync::{Arc, OnceLock};
use std::thread;
use std::time::{Duration, SystemTime};

use futures::FutureExt;
use futures::future::Shared;
use http::HeaderValue;
use parking_lot::Mutex;
use rustls::sign::CertifiedKey;
use tokio::sync::oneshot;
use tokio::time::Instant;

pub(crate) use self::certificate::parse as parse_certificate;
pub(super) use self::issuer::Issuer;
pub(super) use self::oidc::Oidc;
pub(super) use self::plugin::Plugin;
pub(super) use self::stored::{Pem, Stored};
use crate::{Error, ErrorKind, Result};

const REREAD_AFTER: Duration = Duration::from_secs(60);
/// How long a plugin may take once the cluster is closed, when only a Lease is left to release.
const AFTER_CLOSING: Duration = Duration::from_secs(3);

/// What one request presents to the server.
#[derive(Clone, Default)]
pub(super) struct Credential {
    pub authorization: Option<HeaderValue>,
    pub certificate: Option<Arc<CertifiedKey>>,
    /// Grows whenever the certificate changes, which outdates the connections made before.
    pub generation: u64,
    expires: Option<SystemTime>,
}

impl Credential {
    fn has_certificate_of(&self, other: &Self) -> bool {
        self.certificate.as_ref().map(|key| &key.cert)
            == other.certificate.as_ref().map(|key| &key.cert)
    }
}

pub(super) enum Source {
    Stored(Stored),
    Plugin(Plugin),
    Oidc(Box<Oidc>),
}

impl Default for Source {
    fn default() -> Self {
        Self::Stored(Stored::default())
    }
}

/// Hands out the current credential. One renewal runs at a time, and all who wait share its result.
pub(super) struct Credentials {
    source: Source,
    state: Mutex<CredentialsState>,
    closed_at: OnceLock<Instant>,
}

type Renewal = Shared<oneshot::Receiver<Result<Arc<Credential>>>>;

struct CredentialsState {
    credential: Arc<Credential>,
    /// When it was last asked for; `None` before the first time and once the server refuses it.
    loaded: Option<Instant>,
    renewal: Option<Renewal>,
}

impl Credentials {
    /// Reads stored credentials now, so that their faults show at once. A plugin runs on first use.
    pub fn new(source: Source) -> Result<Arc<Self>> {
        let credential = match &source {
            Source::Stored(stored) => stored.load()?,
            Source::Plugin(_) => Credential::default(),
            Source::Oidc(oidc) => oidc.beside.load()?,
        };
        let loaded = matches!(source, Source::Stored(_)).then(Instant::now);
        let state = CredentialsState { credential: Arc::new(credential), loaded, renewal: None };
        Ok(Arc::new(Self { source, state: Mutex::new(state), closed_at: OnceLock::new() }))
    }

    pub fn close(&self) {
        self.closed_at.get_or_init(Instant::now);
    }

    pub async fn current(self: &Arc<Self>) -> Result<Arc<Credential>> {
        let renewal = {
            let mut state = self.state.lock();
            match &state.renewal {
                Some(renewal) => renewal.clone(),
                None if self.is_fresh(&state) => return Ok(state.credential.clone()),
                None => {
                    let renewal = self.start_renewal(state.credential.clone())?;
                    state.renewal.insert(renewal).clone()
                }
            }
        };
        let lost = |_| Error::new(ErrorKind::Internal, "the renewal of credentials was lost");
        renewal.await.map_err(lost)?
    }

    /// A credential that differs from the one that the server `refused`, if there is one.
    pub async fn replace(
        self: &Arc<Self>,
        refused: &Arc<Credential>,
    ) -> Result<Option<Arc<Credential>>> {
        {
            let mut state = self.state.lock();
            if Arc::ptr_eq(&state.credential, refused) {
                state.loaded = None;
            }
        }
        let new = self.current().await?;
        let same = new.authorization == refused.authorization && new.has_certificate_of(refused);
        Ok((!same).then_some(new))
    }

    fn is_fresh(&self, state: &CredentialsState) -> bool {
        match (&self.source, state.loaded) {
            (Source::Stored(stored), _) if !stored.has_files() => true,
            (_, None) => false,
            (Source::Stored(_), Some(loaded)) => loaded.elapsed() < REREAD_AFTER,
            (Source::Plugin(_) | Source::Oidc(_), Some(_)) => {
                state.credential.expires.is_none_or(|expires| SystemTime::now() < expires)
            }
        }
    }

    /// A thread of its own outlives a cancelled request, and does not hold up a runtime's shutdown.
    fn start_renewal(self: &Arc<Self>, old: Arc<Credential>) -> Result<Renewal> {
        let (sender, receiver) = oneshot::channel();
        let this = self.clone();
        let started = Instant::now();
        let renew = move || {
            let result = this.fetch(&old, started).map(Arc::new);
            let mut state = this.state.lock();
            state.renewal = None;
            if let Ok(new) = &result {
                state.credential = new.clone();
                state.loaded = Some(started);
            }
            drop(state);
            let _ = sender.send(result);
        };
        match thread::Builder::new().name("deckwatch-auth".into()).spawn(renew) {
            Ok(_) => Ok(receiver.shared()),
            Err(cause) => Err(Error::unavailable(format!("cannot renew credentials: {cause}"))),
        }
    }

    fn fetch(&self, old: &Credential, started: Instant) -> Result<Credential> {
        let is_unwanted = || {
            self.closed_at
                .get()
                .is_some_and(|at| started <= *at || started.elapsed() >= AFTER_CLOSING)
        };
        let new = match &self.source {
            Source::Stored(stored) => Ok(stored.reload(old)),
            Source::Plugin(plugin) => plugin.run(&is_unwanted),
            Source::Oidc(oidc) => oidc.run(old, &is_unwanted),
        };
        let mut new =
            new.map_err(|it| if is_unwanted() { Error::closed("the cluster") } else { it })?;
        new.generation = old.generation + u64::from(!new.has_certificate_of(old));
        Ok(new)
    }
}
