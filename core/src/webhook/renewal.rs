//! What the replicas' Secret holds, and the steps of a renewal.
//!
//! The next CA is trusted before its certificate is served, and the previous one until no replica
//! serves that. Replicas of two releases share this format.

use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use jiff::Timestamp;
use serde_json::{Value, json};

use super::ServiceName;
use super::authority::Issued;
use crate::{Error, Result};

const SERVICE: &str = "deckwatch/service";
const RENEW_AT: &str = "deckwatch/renew-at";
const CURRENT: [&str; 3] = ["ca.crt", "tls.crt", "tls.key"];
const NEXT: [&str; 3] = ["next-ca.crt", "next.crt", "next.key"];
const PREVIOUS_CA: &str = "previous-ca.crt";

#[derive(Clone, PartialEq)]
pub(super) struct Certificates {
    pub current: Issued,
    next: Option<Issued>,
    previous_ca: Option<String>,
    renew_at: Timestamp,
}

impl Certificates {
    pub(super) fn new(host: &str, lifetime: Duration) -> Result<Self> {
        let current = Issued::new(host, lifetime)?;
        Ok(Self { current, next: None, previous_ca: None, renew_at: halfway(lifetime) })
    }

    /// It fails if the Secret is not ours. Whatever is damaged in ours is replaced by `step`.
    pub(super) fn read(secret: &Value, service: &ServiceName) -> Result<Self> {
        let annotations = &secret["metadata"]["annotations"];
        if annotations[SERVICE] != service.to_string() {
            return Err(Error::config(format!(
                "the Secret {}/{} was not made for these webhooks, so it is left alone",
                service.namespace,
                service.secret()
            ))
            .advice("delete it, choose another `service`, or mount it and give `cert` and `key`"));
        }
        let text = |name: &str| {
            String::from_utf8(BASE64_STANDARD.decode(secret["data"][name].as_str()?).ok()?).ok()
        };
        let issued = |names: [&str; 3]| {
            let [ca, cert, key] = names.map(|it| text(it).unwrap_or_default());
            Issued { ca, cert, key }
        };
        let renew_at = annotations[RENEW_AT].as_str().and_then(|it| it.parse().ok());
        Ok(Self {
            current: issued(CURRENT),
            next: Some(issued(NEXT)).filter(|it| !it.cert.is_empty()),
            previous_ca: text(PREVIOUS_CA),
            renew_at: renew_at.unwrap_or(Timestamp::UNIX_EPOCH),
        })
    }

    /// `over` with these in it, or a new Secret. Other fields survive.
    pub(super) fn secret(&self, over: Option<Value>, service: &ServiceName) -> Value {
        let mut secret = over.unwrap_or_else(|| {
            let labels = json!({ "app.kubernetes.io/managed-by": "deckwatch" });
            let metadata = json!({ "name": service.secret(), "labels": labels });
            json!({ "metadata": metadata, "type": "kubernetes.io/tls" })
        });
        let annotations = &mut secret["metadata"]["annotations"];
        annotations[SERVICE] = service.to_string().into();
        annotations[RENEW_AT] = format!("{:.0}", self.renew_at).into();
        let mut data = secret["data"].as_object().cloned().unwrap_or_default();
        let mut set = |name: &str, text: Option<&String>| match text {
            Some(text) => data.insert(name.into(), BASE64_STANDARD.encode(text).into()),
            None => data.remove(name),
        };
        for ([ca, cert, key], issued) in
            [(CURRENT, Some(&self.current)), (NEXT, self.next.as_ref())]
        {
            set(ca, issued.map(|it| &it.ca));
            set(cert, issued.map(|it| &it.cert));
            set(key, issued.map(|it| &it.key));
        }
        set(PREVIOUS_CA, self.previous_ca.as_ref());
        secret["data"] = data.into();
        secret
    }

    /// As a `caBundle` has it.
    pub(super) fn bundle(&self) -> String {
        let next = self.next.as_ref().map(|it| &it.ca);
        let all = [self.previous_ca.as_ref(), Some(&self.current.ca), next];
        BASE64_STANDARD.encode(all.into_iter().flatten().map(String::as_str).collect::<String>())
    }

    pub(super) fn due_now(self) -> Self {
        Self { renew_at: Timestamp::UNIX_EPOCH, ..self }
    }

    /// What to store next, if anything. `has_settled` says that every API server and replica has
    /// had time to learn of these.
    pub(super) fn step(
        &self,
        host: &str,
        lifetime: Duration,
        has_settled: bool,
    ) -> Result<Option<Self>> {
        let works = self.current.usable(host).is_some();
        let next = self.next.clone().filter(|it| it.usable(host).is_some());
        let is_due = self.next.is_some() || Timestamp::now() >= self.renew_at;
        Ok(match next {
            Some(current) if has_settled || !works => {
                // Other replicas may still serve the old one, even if its copy here is damaged.
                let previous_ca = Some(self.current.ca.clone()).filter(|it| it.ends_with('\n'));
                Some(Self { current, next: None, previous_ca, renew_at: self.renew_at })
            }
            Some(_) => None,
            None if !works => Some(Self::new(host, lifetime)?),
            None if is_due => {
                let next = Some(Issued::new(host, lifetime)?);
                Some(Self { next, renew_at: halfway(lifetime), ..self.clone() })
            }
            None if has_settled && self.previous_ca.is_some() => {
                Some(Self { previous_ca: None, ..self.clone() })
            }
            None => None,
        })
    }
}

fn halfway(lifetime: Duration) -> Timestamp {
    Timestamp::now() + lifetime / 2
}
