//! Asks the server which kinds it has. Callers share one fetch, and an API that is down hides no
//! other group.

use std::sync::Arc;
use std::time::{Duration, Instant};

use futures::{StreamExt, stream};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{APIGroup, APIResource, APIResourceList};
use kube::core::discovery::v2::{
    ACCEPT_AGGREGATED_DISCOVERY_V2, APIGroupDiscovery, APIResourceDiscovery, APIVersionDiscovery,
};
use kube::core::params::GetParams;
use kube::core::request::Error::BuildRequest;
use kube::core::{GroupVersion, Request};
use parking_lot::Mutex;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::rest_mapper::{Entry, Outage, Presence, RestMapper};
use super::{Client, JSON, Kind, framing, lenient};
use crate::{Error, ErrorKind, Result};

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
        let definitions = Request::new("/apis/apiextensions.k8s.io/v1/customresourcedefinitions");
        let request = definitions.get(&kind.to_string(), &GetParams::default());
        match self.fetch(request, JSON, self.request_timeout).await {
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
        // Servers from 1.27 on describe every group in one reply. Older ones are asked group by group.
        // <https://github.com/kubernetes/client-go/blob/v0.34.0/discovery/discovery_client.go>
        let limit = self.request_timeout;
        let root = |path| self.document::<Root>(path, ACCEPT_AGGREGATED_DISCOVERY_V2, limit);
        let roots = futures::future::try_join_all(["/api", "/apis"].map(root)).await?;
        let versions: Vec<_> = roots.into_iter().flat_map(Root::into_versions).collect();
        let answers = stream::iter(versions).map(|(version, described)| async move {
            let entries = match described {
                Some(described) => aggregated_entries(&version, described),
                None => self.fetch_entries(&version).await,
            };
            entries.map_err(|cause| Outage { group: version.group, cause })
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

    async fn fetch_entries(&self, version: &GroupVersion) -> Result<Vec<Entry>> {
        let is_core = version.group.is_empty();
        let path = format!("/{}/{}", if is_core { "api" } else { "apis" }, version.api_version());
        let limit = if is_core { self.request_timeout } else { GROUP_TIMEOUT };
        let list: APIResourceList = self.document(&path, JSON, limit).await?;
        let entry = |it: APIResource| Entry {
            kind: Kind::new(
                version.clone().with_kind(&it.kind),
                &it.name,
                it.namespaced,
                &it.verbs,
            ),
            singular: it.singular_name,
            short_names: it.short_names.unwrap_or_default(),
        };
        Ok(list.resources.into_iter().map(entry).filter(is_not_a_subresource).collect())
    }

    async fn document<T>(&self, path: &str, accept: &'static str, limit: Duration) -> Result<T>
    where
        T: DeserializeOwned,
    {
        let request = http::Request::get(path).body(Vec::new()).map_err(BuildRequest);
        let text = self.fetch(request, accept, limit).await?;
        lenient::decode(&text).map_err(|_| framing::not_json(text.as_bytes()))
    }
}

fn aggregated_entries(
    version: &GroupVersion,
    described: APIVersionDiscovery,
) -> Result<Vec<Entry>> {
    if described.freshness.as_deref() == Some("Stale") {
        let GroupVersion { group, version } = version;
        return Err(Error::unavailable(format!("the API {group}/{version} is down")));
    }
    let entry = |it: APIResourceDiscovery| {
        let name = it.response_kind.and_then(|response| response.kind).unwrap_or_default();
        let plural = it.resource.unwrap_or_default();
        let namespaced = it.scope.as_deref() == Some("Namespaced");
        Entry {
            kind: Kind::new(version.clone().with_kind(&name), &plural, namespaced, &it.verbs),
            singular: it.singular_resource.unwrap_or_default(),
            short_names: it.short_names,
        }
    };
    Ok(described.resources.into_iter().map(entry).filter(is_not_a_subresource).collect())
}

fn is_not_a_subresource(entry: &Entry) -> bool {
    !entry.kind.plural.contains('/')
}

/// `/api` or `/apis`, in whichever form the server chose.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Root {
    /// The aggregated form of either.
    items: Vec<APIGroupDiscovery>,
    /// The older form of `/apis`.
    groups: Vec<APIGroup>,
    /// The older form of `/api`.
    versions: Vec<String>,
}

impl Root {
    /// Each group's versions, the preferred one first, with their resources if those came too.
    fn into_versions(self) -> Vec<(GroupVersion, Option<APIVersionDiscovery>)> {
        let mut all = Vec::new();
        all.extend(self.versions.iter().map(|version| (GroupVersion::gv("", version), None)));
        for APIGroup { name, mut versions, preferred_version, .. } in self.groups {
            let preferred = preferred_version.unwrap_or_default().version;
            versions.sort_by_key(|it| it.version != preferred);
            all.extend(versions.iter().map(|it| (GroupVersion::gv(&name, &it.version), None)));
        }
        for APIGroupDiscovery { metadata, versions } in self.items {
            let name = metadata.and_then(|metadata| metadata.name).unwrap_or_default();
            all.extend(versions.into_iter().map(|it| {
                (GroupVersion::gv(&name, it.version.as_deref().unwrap_or_default()), Some(it))
            }));
        }
        all
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_nulls_that_go_writes_for_empty_lists_hide_no_kind() {
        let text = r#"{"items":[{"metadata":{"name":"a.test"},"versions":[{"version":"v1","resources":[
            {"resource":"foos","verbs":null,"subresources":[{"subresource":"x","verbs":null}]},
            {"resource":"bars","verbs":["get"]}]}]},{"versions":null}]}"#;
        let (version, described) = lenient::decode::<Root>(text).unwrap().into_versions().remove(0);
        let entries = aggregated_entries(&version, described.unwrap()).unwrap();
        let found: Vec<_> =
            entries.iter().map(|it| (it.kind.to_string(), it.kind.watchable)).collect();
        assert_eq!(found, [("foos.a.test".into(), true), ("bars.a.test".into(), false)]);
    }
}
