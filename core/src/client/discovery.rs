//! Asks the server which kinds it has.

use std::sync::Arc;
use std::time::{Duration, Instant};

use futures::{StreamExt, stream};
use parking_lot::Mutex;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::rest_mapper::{Entry, Outage, Presence, RestMapper};
use super::{Client, JSON, Kind, framing};
use crate::{Error, ErrorKind, Result};

/// Servers from 1.27 on describe every group in one reply. Older ones are asked group by group.
const AGGREGATED: &str = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList,\
    application/json;g=apidiscovery.k8s.io;v=v2beta1;as=APIGroupDiscoveryList,application/json";
/// How long one aggregated API that hangs may hold up the others.
const GROUP_TIMEOUT: Duration = Duration::from_secs(5);
const GROUPS_AT_ONCE: usize = 16;

#[derive(Default)]
pub(super) struct Discovery {
    known: Mutex<Option<Arc<RestMapper>>>,
    /// When the last fetch began, and how it ended. Callers queue here to share one.
    latest: tokio::sync::Mutex<Option<(Instant, Result<Arc<RestMapper>>)>>,
}

impl Client {
    /// The kind of this name, if no request is needed to tell.
    pub(crate) fn known_kind(&self, name: &str) -> Option<Arc<Kind>> {
        self.discovery.known.lock().clone()?.find(name).ok()
    }

    /// The kind of this name. The server is asked before the answer is "no such kind".
    pub(crate) async fn kind(&self, name: &str) -> Result<Arc<Kind>> {
        match self.known_kind(name) {
            Some(kind) => Ok(kind),
            None => self.mapper_where(|mapper| mapper.find(name).is_ok()).await?.find(name),
        }
    }

    /// Whether a kind that answered 404 is really gone.
    pub(crate) async fn presence(&self, kind: &Kind) -> Result<Presence> {
        Ok(self.mapper_where(|_| false).await?.presence(kind))
    }

    /// Whether a CRD defines `kind`, if we may ask. One that serves no version is not in discovery.
    pub(crate) async fn is_defined(&self, kind: &Kind) -> Option<bool> {
        let path = format!("/apis/apiextensions.k8s.io/v1/customresourcedefinitions/{kind}");
        match self.fetch(&path, JSON, self.request_timeout).await {
            Ok(_) => Some(true),
            Err(error) => (error.kind() == ErrorKind::NotFound).then_some(false),
        }
    }

    /// A mapper that `suffices`, or else one that is no older than this call.
    pub(super) async fn mapper_where(
        &self,
        suffices: impl Fn(&RestMapper) -> bool,
    ) -> Result<Arc<RestMapper>> {
        let asked = Instant::now();
        let mut latest = self.discovery.latest.lock().await;
        if let Some((began, outcome)) = &*latest
            && (*began >= asked || outcome.as_deref().is_ok_and(suffices))
        {
            return outcome.clone();
        }
        let began = Instant::now();
        let outcome = self.discover().await.map(Arc::new).map_err(|error| {
            // A 404 here says that this is no API server, and nothing about any kind.
            let kind = Some(error.kind()).filter(|kind| *kind != ErrorKind::NotFound);
            let doing = format!("cannot discover the kinds of {}", self.connection.server());
            error.with_kind(kind.unwrap_or(ErrorKind::Unavailable)).context(doing)
        });
        if let Ok(mapper) = &outcome {
            *self.discovery.known.lock() = Some(mapper.clone());
        }
        *latest = Some((began, outcome.clone()));
        outcome
    }

    async fn discover(&self) -> Result<RestMapper> {
        let root = |path| self.document::<Root>(path, AGGREGATED, self.request_timeout);
        let (core, named) = futures::future::try_join(root("/api"), root("/apis")).await?;
        let versions: Vec<_> = core.into_versions().chain(named.into_versions()).collect();
        let answers = stream::iter(versions).map(|(group, version)| async move {
            let entries = self.entries(&group, version).await;
            entries.map_err(|cause| Outage { group, cause })
        });
        let mut mapper = RestMapper::default();
        for answer in answers.buffered(GROUPS_AT_ONCE).collect::<Vec<_>>().await {
            match answer {
                Ok(entries) => mapper.entries.extend(entries),
                Err(outage) if outage.group.is_empty() => return Err(outage.cause),
                Err(outage) => mapper.outages.push(outage),
            }
        }
        Ok(mapper)
    }

    async fn entries(&self, group: &str, version: Version) -> Result<Vec<Entry>> {
        let Version { version, resources, freshness, described } = version;
        if freshness == "Stale" {
            return Err(Error::unavailable(format!("the API {group}/{version} is down")));
        }
        let resources = if described {
            resources
        } else {
            let path = match group {
                "" => format!("/api/{version}"),
                _ => format!("/apis/{group}/{version}"),
            };
            let limit = if group.is_empty() { self.request_timeout } else { GROUP_TIMEOUT };
            self.document::<Version>(&path, JSON, limit).await?.resources
        };
        let resources = resources.into_iter().flatten().filter(|it| !it.name.contains('/'));
        Ok(resources.map(|resource| resource.into_entry(group, &version)).collect())
    }

    async fn document<T>(&self, path: &str, accept: &str, limit: Duration) -> Result<T>
    where
        T: DeserializeOwned,
    {
        let text = self.fetch(path, accept, limit).await?;
        serde_json::from_str(&text).map_err(|_| framing::not_json(text.as_bytes()))
    }
}

/// `/api` or `/apis`, in the aggregated form or the older one.
#[derive(Deserialize)]
struct Root {
    items: Option<Vec<ApiGroup>>,
    groups: Option<Vec<ApiGroup>>,
    versions: Option<Vec<String>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ApiGroup {
    name: String,
    metadata: Option<Box<ApiGroup>>,
    versions: Option<Vec<Version>>,
    preferred_version: Version,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Version {
    version: String,
    resources: Option<Vec<DiscoveredResource>>,
    freshness: String,
    #[serde(skip)]
    described: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct DiscoveredResource {
    #[serde(alias = "resource")]
    name: String,
    #[serde(alias = "singularResource")]
    singular_name: String,
    short_names: Option<Vec<String>>,
    verbs: Option<Vec<String>>,
    kind: String,
    response_kind: Option<Box<DiscoveredResource>>,
    namespaced: bool,
    scope: String,
}

impl Root {
    /// Each group's versions, the preferred one first.
    fn into_versions(self) -> impl Iterator<Item = (String, Version)> {
        let described = self.items.is_some();
        let core = self
            .versions
            .into_iter()
            .flatten()
            .map(|version| Version { version, ..Version::default() });
        let core = ApiGroup { versions: Some(core.collect()), ..ApiGroup::default() };
        let groups = self.items.or(self.groups).into_iter().flatten();
        [core].into_iter().chain(groups).flat_map(move |group| {
            let name = group.metadata.map_or(group.name, |metadata| metadata.name);
            let mut versions = group.versions.unwrap_or_default();
            versions.sort_by_key(|it| it.version != group.preferred_version.version);
            versions.into_iter().map(move |it| (name.clone(), Version { described, ..it }))
        })
    }
}

impl DiscoveredResource {
    fn into_entry(self, group: &str, version: &str) -> Entry {
        let kind = Kind {
            group: group.to_owned(),
            version: version.to_owned(),
            name: self.response_kind.map_or(self.kind, |response| response.kind),
            plural: self.name,
            namespaced: self.namespaced || self.scope == "Namespaced",
            watchable: self.verbs.is_none_or(|verbs| verbs.iter().any(|verb| verb == "watch")),
        };
        let short_names = self.short_names.unwrap_or_default();
        Entry { kind: Arc::new(kind), singular: self.singular_name, short_names }
    }
}
