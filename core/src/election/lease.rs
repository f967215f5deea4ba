//! Reads and writes one Lease, in the form that client-go uses.
//!
//! <https://github.com/kubernetes/client-go/blob/v0.34.0/tools/leaderelection/resourcelock/leaselock.go>

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};

use super::elector::Record;
use crate::client::{Client, JSON, Kind, Request, RequestOptions, Verb};
use crate::runtime::Clock;
use crate::selector::{Query, Selector};
use crate::{Error, ErrorKind, Result, json};

#[derive(Clone)]
pub(super) struct Lease {
    /// Its own connection, with no rate limit, so that no other traffic delays a renewal.
    pub client: Arc<Client>,
    clock: Arc<Clock>,
    kind: Arc<Kind>,
    pub namespace: String,
    pub name: String,
}

impl Lease {
    /// `name` is in the context's namespace, unless it is `namespace/name`.
    pub(super) fn new(client: &Client, clock: Arc<Clock>, name: &str) -> Result<Self> {
        let kind = Kind::namespaced("coordination.k8s.io", "Lease", "leases");
        let home = client.connection.namespace();
        let checked = Request::new(
            (Verb::Get, kind.clone()),
            Some(name),
            String::new(),
            RequestOptions::default(),
            home,
        );
        let Request { namespace, name, .. } =
            checked.map_err(|error| error.context("bad option `lease`"))?;
        Ok(Self {
            client: Arc::new(client.separate()),
            clock,
            kind,
            namespace: namespace.unwrap_or_default(),
            name: name.unwrap_or_default(),
        })
    }

    /// The Lease whose name is this one's with a suffix.
    pub(super) fn beside(&self, suffix: &str) -> Self {
        Self { name: format!("{}-{suffix}", self.name), ..self.clone() }
    }

    /// The Leases in its namespace that have these labels.
    pub(super) async fn list(&self, labels: &Selector) -> Result<Vec<Record>> {
        let query = Query {
            namespace: Some(self.namespace.clone()),
            labels: labels.clone(),
            ..Query::default()
        };
        let request = self.kind.list(&query, Default::default());
        let limit = self.client.request_timeout;
        let list = self.client.fetch(request, JSON, limit).await;
        let list = list.map_err(|error| {
            error.context(format!("cannot list {}", query.describe(&self.kind)))
        })?;
        // A reply that passed for empty would make every other replica look dead.
        let items = json::validate(&list).ok().and_then(|()| json::member(&list, "items"));
        let items = items.ok_or_else(|| Error::unavailable("the reply is not a list of Leases"))?;
        Ok(json::elements(items).map(|item| record_of(item.to_owned())).collect())
    }

    pub(super) async fn delete(&self) -> Result<()> {
        match self.send(Verb::Delete, String::new()).await {
            Err(error) if error.kind() != ErrorKind::NotFound => Err(error),
            _ => Ok(()),
        }
    }

    pub(super) async fn read(&self) -> Result<Option<Record>> {
        match self.send(Verb::Get, String::new()).await {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            reply => reply.map(Some),
        }
    }

    /// Makes `holder` the holder, if the Lease is still as `over` has it. Other fields survive.
    ///
    /// Each mark is `labels` or `annotations`, a key and its value.
    pub(super) async fn write(
        &self,
        over: Option<Record>,
        holder: &str,
        duration: Duration,
        marks: &[[&str; 3]],
    ) -> Result<Record> {
        let now = format!("{:.6}", self.clock.timestamp());
        let mut spec = over.as_ref().map_or(json!({}), |over| spec_of(&over.body));
        if over.as_ref().is_none_or(|over| over.holder != holder) {
            let before = spec["leaseTransitions"].as_i64().unwrap_or_default();
            spec["leaseTransitions"] =
                (before + i64::from(over.is_some() && !holder.is_empty())).into();
            spec["acquireTime"] = now.as_str().into();
        }
        spec["holderIdentity"] = holder.into();
        spec["leaseDurationSeconds"] = (duration.as_secs_f64().ceil() as u32).into();
        spec["renewTime"] = now.into();
        let (verb, body) = match over {
            Some(over) => (Verb::Replace, over.body),
            None => (Verb::Create, json!({ "metadata": { "name": self.name } }).to_string()),
        };
        let body = marks.iter().fold(body, |body, [map, key, value]| {
            json::with_member(&body, &["metadata", map, key], Some(&json::quote(value)))
        });
        match self.send(verb, json::with_member(&body, &["spec"], Some(&spec.to_string()))).await {
            // It was deleted since it was read.
            Err(error) if verb == Verb::Replace && error.is_absence() => {
                Err(error.with_kind(ErrorKind::Conflict))
            }
            outcome => outcome,
        }
    }

    async fn send(&self, verb: Verb, body: String) -> Result<Record> {
        let request = Request::new(
            (verb, self.kind.clone()),
            Some(&self.name),
            body,
            RequestOptions::default(),
            &self.namespace,
        )?;
        request.reply(&self.client).await.map(record_of)
    }
}

impl fmt::Display for Lease {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the Lease {}/{}", self.namespace, self.name)
    }
}

fn record_of(body: String) -> Record {
    let spec = spec_of(&body);
    let seconds = spec["leaseDurationSeconds"].as_u64().unwrap_or_default();
    Record {
        holder: spec["holderIdentity"].as_str().unwrap_or_default().to_owned(),
        duration: Duration::from_secs(seconds.min(u32::MAX.into())),
        stamp: spec.to_string(),
        body,
    }
}

fn spec_of(body: &str) -> Value {
    let spec = json::member(body, "spec").and_then(|spec| serde_json::from_str(spec).ok());
    spec.filter(Value::is_object).unwrap_or(json!({}))
}
