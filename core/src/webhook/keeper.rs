//! Keeps one certificate for all replicas in a Secret, and its CA in each `caBundle`.
//!
//! Every replica does this, with no leader: each write names the version that it read.

use std::sync::Arc;
use std::time::{Duration, Instant};

use serde_json::Value;
use tokio::time::{sleep, timeout};

use super::bundles::{self, BundleHolder};
use super::certificate::SharedCertificate;
use super::renewal::Certificates;
use super::{Routes, ServiceName};
use crate::client::{Client, Kind, PatchType, Request, RequestOptions, Verb};
use crate::{Error, ErrorKind, Result};

const LOOK_EVERY: Duration = Duration::from_secs(5);
/// How long each step of a renewal is left for API servers and replicas to learn of it.
const SETTLE: Duration = Duration::from_secs(600);
/// A run cannot be stopped while it starts.
const FIRST_LOOK: Duration = Duration::from_secs(3);

pub(crate) struct Keeper {
    /// Its own connection, with no rate limit, so that no other traffic delays it.
    client: Client,
    service: ServiceName,
    lifetime: Duration,
    holders: Vec<BundleHolder>,
    certificate: Arc<SharedCertificate>,
    /// What the Secret last held.
    known: Option<Certificates>,
    /// Since when every holder has had the bundle of `known`.
    trusted_since: Option<Instant>,
    /// What the last look warned of, which is not logged again.
    warnings: Vec<String>,
    not_ready: Option<Arc<String>>,
}

impl Keeper {
    pub(crate) fn new(
        client: &Client,
        service: ServiceName,
        lifetime: Duration,
        routes: &Routes,
    ) -> Self {
        let reason = format!("the webhooks of {service} have no certificate yet");
        Self {
            client: client.separate(),
            holders: BundleHolder::all(routes, &service),
            service,
            lifetime,
            certificate: Arc::default(),
            known: None,
            trusted_since: None,
            warnings: Vec::new(),
            not_ready: Some(client.metrics.readiness.raise(reason)),
        }
    }

    pub(crate) fn certificate(&self) -> Arc<SharedCertificate> {
        self.certificate.clone()
    }

    /// Fails if the Secret is refused or is another's. Anything else is left to `keep`.
    pub(crate) async fn start(&mut self) -> Result<()> {
        use ErrorKind::{Config, Forbidden};
        match timeout(FIRST_LOOK, self.sync_secret()).await {
            Ok(Err(error)) if matches!(error.kind(), Config | Forbidden) => Err(error),
            _ => Ok(()),
        }
    }

    pub(crate) async fn keep(mut self) {
        let period = LOOK_EVERY.min(self.lifetime / 60);
        loop {
            let warnings = self.look().await;
            for warning in warnings.iter().filter(|it| !self.warnings.contains(it)) {
                tracing::warn!("{warning}");
            }
            self.warnings = warnings;
            // Anyone can fail a handshake, so that only shortens the wait.
            let shortest = period / 5;
            sleep(shortest).await;
            _ = timeout(period - shortest, self.certificate.refused.notified()).await;
        }
    }

    /// Returns what is wrong.
    pub(crate) async fn look(&mut self) -> Vec<String> {
        // Holders are read before the Secret, so that a slow replica cannot undo a newer bundle.
        let mut found = Vec::new();
        for holder in &self.holders {
            found.push(self.get(&holder.kind, &holder.name).await);
        }
        let bundle = match self.sync_secret().await {
            Ok(bundle) => bundle,
            Err(error) => return vec![error.to_string()],
        };
        let mut warnings = Vec::new();
        let mut all_trust = true;
        for (holder, found) in self.holders.iter().zip(found) {
            let outcome = match found {
                Ok(Some(body)) if !bundles::client_configs(&body, &self.service).is_empty() => {
                    let Some(patch) = bundles::patch(&body, &self.service, &bundle) else {
                        continue;
                    };
                    self.send(Verb::Patch, &holder.kind, &holder.name, patch.to_string()).await
                }
                Ok(_) => {
                    let service = &self.service;
                    warnings.push(format!("{holder} is missing, or does not call {service}"));
                    continue;
                }
                Err(error) => Err(error),
            };
            all_trust = false;
            match outcome {
                Ok(_) => tracing::info!("set the caBundle of {holder}"),
                Err(error) if error.kind() == ErrorKind::Conflict => {}
                Err(error) => warnings.push(format!("cannot keep a caBundle: {error}")),
            }
        }
        self.trusted_since = all_trust.then(|| self.trusted_since.unwrap_or_else(Instant::now));
        warnings
    }

    /// Takes the step that is due, serves what is stored then, and returns its bundle.
    async fn sync_secret(&mut self) -> Result<String> {
        let mut outcome = self.advance().await;
        if outcome.as_ref().is_err_and(|it| it.kind() == ErrorKind::Conflict) {
            // Another replica was first.
            outcome = self.advance().await;
        }
        let stored = outcome.map_err(|it| it.context("cannot keep the webhooks' certificate"))?;
        let bundle = stored.bundle();
        if self.known.as_ref().is_none_or(|it| it.current != stored.current)
            && let Some(key) = stored.current.usable(&self.service.host())
        {
            tracing::info!(
                "the webhooks use the certificate in the Secret {}",
                self.service.secret()
            );
            self.certificate.set(key);
            self.not_ready.take();
        }
        if self.known.as_ref() != Some(&stored) {
            self.trusted_since = None;
        }
        self.known = Some(stored);
        Ok(bundle)
    }

    async fn advance(&self) -> Result<Certificates> {
        let kind = Kind::namespaced("", "Secret", "secrets");
        let name = self.service.secret();
        let host = self.service.host();
        let secret = self.get(&kind, &name).await?;
        let wanted = match (&secret, &self.known) {
            (Some(secret), known) => {
                let stored = Certificates::read(secret, &self.service)?;
                let settle = SETTLE.min(self.lifetime / 10);
                let has_settled = known.as_ref() == Some(&stored)
                    && self.trusted_since.is_some_and(|it| it.elapsed() >= settle);
                match stored.step(&host, self.lifetime, has_settled)? {
                    Some(wanted) => wanted,
                    None => return Ok(stored),
                }
            }
            // Whoever deleted it wants a new key, and callers still trust only the old one.
            (None, Some(known)) => {
                let step = known.clone().due_now().step(&host, self.lifetime, false)?;
                step.unwrap_or_else(|| known.clone())
            }
            (None, None) => Certificates::new(&host, self.lifetime)?,
        };
        let verb = if secret.is_some() { Verb::Replace } else { Verb::Create };
        let body = wanted.secret(secret, &self.service).to_string();
        Certificates::read(&self.send(verb, &kind, &name, body).await?, &self.service)
    }

    async fn get(&self, kind: &Arc<Kind>, name: &str) -> Result<Option<Value>> {
        match self.send(Verb::Get, kind, name, String::new()).await {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            reply => reply.map(Some),
        }
    }

    async fn send(&self, verb: Verb, kind: &Arc<Kind>, name: &str, body: String) -> Result<Value> {
        let patch_type = (verb == Verb::Patch).then_some(PatchType::Json);
        let options = RequestOptions { patch_type, ..RequestOptions::default() };
        let home = &self.service.namespace;
        let request = Request::new((verb, kind.clone()), Some(name), body, options, home)?;
        let reply = request.reply(&self.client).await?;
        // The parser's own error could quote a key.
        serde_json::from_str(&reply)
            .map_err(|_| Error::unavailable(format!("cannot read the reply for {kind} {name}")))
    }
}
