//! Reaches into a running pod: its commands, its logs and its ports.
//!
//! No error quotes a command, its input or its output, since any of them may hold a secret.

mod channels;
mod exec;
mod forward;
mod lines;
mod logs;

use std::sync::Arc;

use serde_json::Value;

pub use self::exec::ExecResult;
use super::{Client, Kind, Request, RequestOptions, Verb};
use crate::{Error, ErrorKind, Result};

/// How the server refuses to choose among several containers, before it calls the node.
/// <https://github.com/kubernetes/kubernetes/blob/v1.34.0/pkg/registry/core/pod/strategy.go>
const SEVERAL_CONTAINERS: &str = "a container name must be specified";
const DEFAULT_CONTAINER: &str = "kubectl.kubernetes.io/default-container";

/// One pod, whose name and namespace have been checked.
pub(crate) struct Pod {
    client: Arc<Client>,
    name: String,
    get: Request,
}

impl Pod {
    /// `name` may be a key, whose namespace comes before `namespace`. The pod is not read.
    pub(crate) async fn named(
        client: Arc<Client>,
        kind: &str,
        name: &str,
        namespace: Option<&str>,
    ) -> Result<Self> {
        let kind = client.with_kind(Verb::Get, kind, None, async |it: Arc<Kind>| Ok(it)).await?;
        if !kind.group.is_empty() || kind.plural != "pods" {
            return Err(Error::invalid(format!(
                "only pods have exec, logs and forward, and this resource is for {kind}"
            )));
        }
        let home = namespace.unwrap_or(client.connection.namespace());
        let options = RequestOptions::default();
        let get = Request::new((Verb::Get, kind), Some(name), String::new(), options, home)?;
        Ok(Self { name: get.name.clone().unwrap_or_default(), get, client })
    }

    fn requests(&self) -> kube::core::Request {
        self.get.kind.requests(self.get.namespace.as_deref())
    }

    /// Calls `open` with the container. If none is given, only a pod that has several is read.
    async fn in_container<T, Opened: Future<Output = Result<T>>>(
        &self,
        given: Option<String>,
        open: impl Fn(Option<String>) -> Opened,
    ) -> Result<T> {
        let refusal = match open(given).await {
            Err(it) if it.status() == Some(400) && it.to_string().contains(SEVERAL_CONTAINERS) => {
                it
            }
            outcome => return outcome,
        };
        match self.get.reply(&self.client).await {
            Ok(pod) => open(default_container(&pod)).await,
            Err(error) if error.kind() == ErrorKind::Forbidden => {
                Err(refusal.advice("pass `container`, or grant get on pods to use the default one"))
            }
            Err(error) => Err(error),
        }
    }

    /// Says in `error` what was being done, and which `rights` that takes.
    fn explain(&self, error: Error, doing: &str, rights: &str) -> Error {
        let lacks_right = error.status() == Some(403) && error.to_string().contains("cannot ");
        let error = match rights.split_once(" on ") {
            Some((verbs, resource)) if lacks_right => {
                let verbs: Vec<_> = verbs.split(" and ").collect();
                error.advice(super::missing_right::grant(&verbs, resource))
            }
            _ => error,
        };
        error.context(format!("cannot {doing} pod {:?}", self.get.key().unwrap_or_default()))
    }
}

/// The one that the annotation names, if there is such a one, and else the first.
/// <https://github.com/kubernetes/kubectl/blob/v0.34.0/pkg/cmd/util/podcmd/podcmd.go>
fn default_container(pod: &str) -> Option<String> {
    let pod: Value = serde_json::from_str(pod).ok()?;
    let annotated = &pod["metadata"]["annotations"][DEFAULT_CONTAINER];
    let lists = ["containers", "initContainers", "ephemeralContainers"];
    let containers = lists.iter().filter_map(|it| pod["spec"][it].as_array()).flatten();
    let names: Vec<_> = containers.filter_map(|it| it["name"].as_str()).collect();
    names.iter().find(|name| annotated == **name).or(names.first()).map(|it| (*it).to_owned())
}
