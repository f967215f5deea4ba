//! The contents of one upstream watch.

use super::planner::Demand;
use super::router::Router;
use crate::object::Object;
use crate::store::{Contact, Health, HealthState, Table};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct UpstreamId(pub(super) u64);

/// One watch on the source, and its copy of what that selects.
#[derive(Default)]
pub(super) struct Upstream {
    pub demand: Demand,
    pub table: Table,
    /// The source's version that the table reflects.
    pub version: String,
    /// The listing on its way in.
    pub staged: Table,
    pub health: Health,
    pub contact: Contact,
    /// Built when first needed after the seats change.
    pub router: Option<Router>,
}

impl Upstream {
    pub(super) fn is_live(&self) -> bool {
        self.health.state == HealthState::Live
    }

    /// Its own copy of `object`. The text must be equal, as uid and version settle nothing: an
    /// object that leaves a selector is sent with its old body and its new version.
    pub(super) fn equal_to(&self, object: &Object) -> Option<&Object> {
        let held = [&self.table, &self.staged].into_iter().filter_map(|it| it.get(object.key()));
        held.into_iter().find(|held| *held == object)
    }
}
