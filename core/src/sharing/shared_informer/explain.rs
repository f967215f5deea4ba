//! Says which upstream watch serves which handle, and why.

use super::{Registration, SharedInformer};
use crate::selector::Query;
use crate::sharing::planner::WatchSpec;
use crate::store::HealthState;

/// One watch on the API server.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct UpstreamWatch {
    /// The kind, as RBAC names it: `deployments.apps`.
    pub kind: String,
    /// What the server is asked for.
    pub query: Query,
    /// Where it stands.
    pub state: HealthState,
    /// How many objects it holds.
    pub objects: usize,
    /// The handles that it serves. With none, it lingers or is about to take some over.
    pub handles: Vec<ServedHandle>,
}

/// One handle of an [`UpstreamWatch`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ServedHandle {
    /// What it watches, in words.
    pub description: String,
    /// Why this upstream watch serves it, in words.
    pub reason: String,
}

impl SharedInformer {
    pub(crate) fn explain(&self, kind: &str) -> Vec<UpstreamWatch> {
        let explained = self.upstreams.iter().map(|(id, upstream)| {
            let registrations = || {
                upstream
                    .registrations
                    .iter()
                    .map(|at| &self.registrations[at])
                    .filter(|registration| registration.upstream == Some(*id))
            };
            let asked_for =
                registrations().any(|registration| registration.spec.query == upstream.spec.query);
            let handle = |registration: &Registration| {
                let description = registration.view()?.0.description().to_owned();
                Some(ServedHandle {
                    description,
                    reason: reason(registration, &upstream.spec, asked_for),
                })
            };
            UpstreamWatch {
                kind: kind.to_owned(),
                query: upstream.spec.query.clone(),
                state: upstream.health.state,
                objects: upstream.table.len(),
                handles: registrations().filter_map(handle).collect(),
            }
        });
        explained.collect()
    }
}

fn reason(registration: &Registration, upstream: &WatchSpec, asked_for: bool) -> String {
    let mut reason = String::from(match asked_for {
        _ if registration.spec.query == upstream.query => "it asks for exactly this",
        true => "this contains its query, so it is filtered locally",
        false => "its selector was joined with others, so it is filtered locally",
    });
    if registration.spec.projection != upstream.projection {
        reason += "; it is pruned locally";
    }
    if let Some((query, _)) =
        registration.refused.as_ref().filter(|(query, _)| *query != registration.spec.query)
    {
        reason += &format!("; the server failed or refused a shared watch of {query}");
    }
    if registration.successor.is_some() {
        reason += "; it is moving to another upstream watch";
    }
    reason
}
