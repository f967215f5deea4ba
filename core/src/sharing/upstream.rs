//! The contents of one upstream watch.

use std::time::Instant;

use super::hub::Demand;
use crate::object::{Object, Packer};
use crate::store::{Contact, Delta, Health, Table};

/// One watch on the source, and its copy of what that selects.
pub(super) struct Upstream {
    pub demand: Demand,
    pub table: Table,
    /// The listing on its way in.
    staged: Table,
    pub health: Health,
    pub contact: Contact,
    /// When its last handle left.
    pub idle_since: Option<Instant>,
}

impl Upstream {
    pub(super) fn new(demand: Demand) -> Self {
        let (table, staged) = (Table::default(), Table::default());
        Self {
            demand,
            table,
            staged,
            health: Health::default(),
            contact: Contact::default(),
            idle_since: None,
        }
    }

    /// `object` as it is stored. An equal one already held is reused, so a relist copies nothing.
    pub(super) fn intern(&self, object: Object, packer: &mut Packer) -> Object {
        let object = self.demand.shape.apply(object);
        match self.table.get(object.key()) {
            Some(held) if *held == object => held.clone(),
            _ => packer.pack(object),
        }
    }

    pub(super) fn stage(&mut self, object: Object) {
        self.staged.insert(object);
    }

    pub(super) fn abandon(&mut self) {
        self.staged = Table::default();
    }

    pub(super) fn commit(&mut self) {
        self.table = std::mem::take(&mut self.staged);
    }

    pub(super) fn put(&mut self, object: Object) -> Delta {
        self.table.insert(object.clone());
        Delta { object, deleted: false }
    }

    pub(super) fn delete(&mut self, object: Object) -> Delta {
        self.table.remove(object.key());
        Delta { object, deleted: true }
    }
}
