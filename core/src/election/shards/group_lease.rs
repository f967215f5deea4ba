//! The Lease that keeps out a plain election, and replicas with another number of shards.

use std::time::{Duration, Instant};

use crate::election::elector::{Record, Timing};

const PREFIX: &str = "deckwatch/shards=";

/// The group Lease's holder, which all members write alike.
pub(super) fn holder(count: u32) -> String {
    format!("{PREFIX}{count}")
}

/// The number of shards, if this is the holder of a group Lease.
pub(crate) fn shards_named_in(holder: &str) -> Option<&str> {
    holder.strip_prefix(PREFIX)
}

pub(super) enum GroupState {
    Wait,
    Write {
        lasts: Duration,
    },
    /// Others hold it, and are alive.
    Taken {
        by: String,
    },
}

pub(super) struct GroupLease {
    holder: String,
    timing: Timing,
    /// Until when nobody else can take it.
    pub safe_until: Option<Instant>,
    last: Option<GroupObservation>,
}

struct GroupObservation {
    record: Record,
    /// When the latest read that showed it began.
    asked: Instant,
    expires: Instant,
}

impl GroupLease {
    pub(super) fn new(count: u32, timing: Timing) -> Self {
        Self { holder: holder(count), timing, safe_until: None, last: None }
    }

    /// Takes a read that began at `asked`. The `keeper` renews it; others do only if that fails.
    pub(super) fn read(
        &mut self,
        record: Option<&Record>,
        keeper: bool,
        (asked, now): (Instant, Instant),
    ) -> GroupState {
        // Members with a longer duration than ours may still rely on the one that we replace.
        let promised = record.filter(|it| it.holder == self.holder).map(|it| it.duration);
        let write =
            GroupState::Write { lasts: self.timing.duration.max(promised.unwrap_or_default()) };
        let Some(record) = record else {
            // One that was deleted under other holders is still waited out.
            let held = self
                .last
                .as_ref()
                .is_some_and(|it| self.is_foreign(&it.record) && now < it.expires);
            return if held { GroupState::Wait } else { write };
        };
        let before = self.last.take();
        let renewed = before.as_ref().filter(|it| it.record.stamp != record.stamp);
        let unchanged = before.as_ref().filter(|_| renewed.is_none());
        let expires = unchanged.map_or(now + record.duration, |it| it.expires);
        self.last = Some(GroupObservation { record: record.clone(), asked, expires });
        if self.is_foreign(record) {
            return match renewed.is_some() || self.safe_until.is_some() {
                true => GroupState::Taken { by: record.holder.clone() },
                false if now < expires => GroupState::Wait,
                false => write,
            };
        }
        if let Some(before) = renewed.filter(|_| record.holder == self.holder) {
            // It was written after the read before began, perhaps with a shorter duration than ours.
            let share = record.duration.div_duration_f64(self.timing.duration).min(1.0);
            self.extend(before.asked + self.timing.renew_deadline.mul_f64(share));
        }
        let runs_low = self.safe_until.is_none_or(|until| self.timing.runs_low(until, now));
        if keeper || runs_low { write } else { GroupState::Wait }
    }

    /// Our write, which began at `asked`, is stored.
    pub(super) fn written(&mut self, asked: Instant) {
        self.extend(asked + self.timing.renew_deadline);
    }

    fn extend(&mut self, until: Instant) {
        self.safe_until = self.safe_until.max(Some(until));
    }

    fn is_foreign(&self, record: &Record) -> bool {
        !record.holder.is_empty() && record.holder != self.holder
    }
}
