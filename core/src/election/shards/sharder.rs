//! One member's term, as a state machine with no I/O. Only its own clock is read.
//!
//! A shard is taken by a conditional write to its Lease, and only if that names no member or a dead
//! one. A member counts as dead later than its own term can last, so no shard has two holders.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::time::{Duration, Instant};

use super::group_lease::{GroupLease, GroupState};
use super::holdings::{Holdings, Stage};
use super::membership::{Membership, Peer};
use super::messages::{ShardAction, ShardReply, ShardRequest};
use crate::election::elector::{Record, Standing, Timing};
use crate::{ErrorKind, Result};

/// How many Leases of a kind are dealt with at once.
const AT_ONCE: usize = 16;

pub(crate) struct Sharder {
    id: String,
    count: u32,
    timing: Timing,
    group_lease: GroupLease,
    membership: Membership,
    holdings: Holdings,
    standing: Standing,
    /// Who has the group Lease, if that is why the term ended.
    rival: Option<String>,
    pause: Duration,
    /// The term ends then, counted from the first write of our Lease until one is confirmed.
    renewed_until: Option<Instant>,
    /// When our Lease was first known to be stored.
    joined: Option<Instant>,
    next_round: Instant,
    next_renewal: Instant,
    /// Since when it has had fewer shards than it should.
    short_since: Option<Instant>,
    leaving: bool,
    /// How many terms before this one, in a row, were given up.
    failures: u32,
    /// Since when it has waited for its shard worker to cache shards or catch up.
    taking_since: Option<Instant>,
    slow_renewals: u32,
    has_given_up: bool,
    /// The shards that the shard worker was last told to cache.
    cached: BTreeSet<u32>,
    /// The shards whose Leases are to be read, as soon as there is room.
    due: BTreeSet<u32>,
    pending: BTreeMap<u64, (ShardRequest, Instant)>,
    steps: VecDeque<ShardAction>,
    serial: u64,
}

impl Sharder {
    /// No other term, of any replica, may ever have this `id`.
    pub(crate) fn new(id: String, count: u32, timing: Timing, now: Instant) -> Self {
        Self {
            id,
            count,
            timing,
            group_lease: GroupLease::new(count, timing),
            membership: Default::default(),
            holdings: Default::default(),
            standing: Standing::Waiting,
            rival: None,
            pause: Duration::ZERO,
            renewed_until: None,
            joined: None,
            next_round: now,
            next_renewal: now,
            short_since: None,
            leaving: false,
            failures: 0,
            taking_since: None,
            slow_renewals: 0,
            has_given_up: false,
            cached: Default::default(),
            due: Default::default(),
            pending: Default::default(),
            steps: Default::default(),
            serial: 0,
        }
    }

    /// The replica has given up so many terms in a row, so this one is more patient.
    pub(crate) fn after_failures(self, failures: u32) -> Self {
        Self { failures, ..self }
    }

    /// Whether it could not work on its share, and so leaves that to the other members for a while.
    pub(crate) fn has_given_up(&self) -> bool {
        self.has_given_up || self.slow_renewals >= 2 && self.live_members() > 1
    }

    /// It is `Leading` while it may work on its open shards, and `Lost` too once it has left.
    pub(crate) fn standing(&self) -> Standing {
        self.standing
    }

    pub(crate) fn rival(&self) -> Option<&str> {
        self.rival.as_deref()
    }

    /// How long the replica must wait before its next term.
    pub(crate) fn pause(&self) -> Duration {
        let aside = self.has_given_up().then(|| self.timing.stand_aside(self.failures));
        self.pause.max(aside.unwrap_or_default())
    }

    /// The longest that any member may go without a renewal.
    pub(crate) fn longest_duration(&self) -> Duration {
        self.membership.longest_duration().max(self.timing.duration)
    }

    pub(crate) fn live_members(&self) -> usize {
        self.membership.live().count()
    }

    /// Whether it has all that it can get for now, and no shard is on its way in or out.
    pub(crate) fn is_settled(&self, now: Instant) -> bool {
        self.has_looked_around(now)
            && self.short_since.is_none()
            && self.holdings.at(|it| it != Stage::Working).is_empty()
    }

    pub(crate) fn poll_step(&mut self) -> Option<ShardAction> {
        self.steps.pop_front()
    }

    /// When [`Self::handle_timeout`] is due.
    pub(crate) fn deadline(&self) -> Instant {
        self.term_ends().map_or(self.next_round, |end| end.min(self.next_round))
    }

    pub(crate) fn handle_timeout(&mut self, now: Instant) {
        if self.is_over(now) || now < self.next_round {
            return;
        }
        self.pending.retain(|_, (_, asked)| now < *asked + self.timing.request_timeout());
        let is_taking = !self
            .holdings
            .at(|it| matches!(it, Stage::Caching(_) | Stage::CatchingUp(_)))
            .is_empty();
        self.taking_since = is_taking.then(|| self.taking_since.unwrap_or(now));
        let is_stuck = |since| now >= since + self.timing.start_limit(self.failures);
        if self.taking_since.is_some_and(is_stuck) && self.live_members() > 1 {
            self.has_given_up = true;
            self.leaving = true;
        }
        let hurries = self.short_since.is_some() || !self.has_looked_around(now) || self.leaving;
        self.next_round = now + self.timing.retry / if hurries { 4 } else { 1 };
        if !self.awaits(|it| {
            matches!(it, ShardRequest::ReadGroupLease | ShardRequest::WriteGroupLease(..))
        }) {
            self.send(ShardRequest::ReadGroupLease, now);
        }
        self.list_members(now);
        self.due.extend(self.holdings.at(|it| matches!(it, Stage::Claiming | Stage::Releasing)));
        self.proceed(now);
    }

    pub(crate) fn handle(&mut self, request: u64, reply: Result<ShardReply>, now: Instant) {
        let Some((ask, asked)) = self.pending.remove(&request) else { return };
        if self.is_over(now) {
            return;
        }
        if ask.is_renewal() && now < asked + self.timing.request_timeout() / 2 {
            self.slow_renewals = 0;
        }
        match (ask, reply) {
            (ShardRequest::ReadGroupLease, Ok(ShardReply::GroupLease(record))) => {
                self.read_group_lease(record, asked, now)
            }
            (ShardRequest::WriteGroupLease(..), Ok(_)) => self.group_lease.written(asked),
            // The write that came first protects us too, but only once we have seen it.
            (ShardRequest::WriteGroupLease(..), Err(error))
                if error.kind() == ErrorKind::Conflict =>
            {
                self.send(ShardRequest::ReadGroupLease, now)
            }
            (ShardRequest::ListMembers, Ok(ShardReply::Members(peers))) => {
                self.read_members(peers, asked, now)
            }
            (ShardRequest::Renew(..), Ok(_)) => {
                self.renewed_until = Some(asked + self.timing.renew_deadline);
                self.next_renewal = asked + self.timing.retry / 2;
                self.joined.get_or_insert(now);
            }
            (ShardRequest::Remove(id), _) if id == self.id => self.standing = Standing::Lost,
            (ShardRequest::Read(shard), Ok(ShardReply::Shard(lease))) => {
                self.read_shard(shard, lease, now)
            }
            (ShardRequest::Claim(shard, _), Ok(_)) => self.holdings.set(shard, Stage::Claimed),
            (ShardRequest::Release(shard, _), Ok(_)) => self.holdings.remove(shard),
            // The next round asks again.
            _ => {}
        }
        self.proceed(now);
    }

    pub(crate) fn handle_cached(&mut self, request: u64, now: Instant) {
        let is_due = |it| matches!(it, Stage::Caching(asked) if asked <= request);
        self.due.extend(self.holdings.advance(is_due, Stage::Claiming));
        self.proceed(now);
    }

    pub(crate) fn handle_caught_up(&mut self, request: u64, now: Instant) {
        let is_due = |it| matches!(it, Stage::CatchingUp(asked) if asked <= request);
        if !self.is_over(now) {
            self.taking_since = None;
            self.steps.push_back(ShardAction::Open(self.holdings.advance(is_due, Stage::Working)));
        }
    }

    pub(crate) fn handle_drained(&mut self, shard: u32, now: Instant) {
        self.holdings.set(shard, Stage::Releasing);
        self.due.insert(shard);
        self.proceed(now);
    }

    /// Gives up every shard, and then its own Lease.
    pub(crate) fn handle_leave(&mut self, now: Instant) {
        self.leaving = true;
        self.next_round = self.next_round.min(now + self.timing.retry / 4);
        self.proceed(now);
    }

    fn read_group_lease(&mut self, record: Option<Record>, asked: Instant, now: Instant) {
        let keeper = self.membership.is_most_senior(&self.id);
        match self.group_lease.read(record.as_ref(), keeper, (asked, now)) {
            GroupState::Wait => {}
            GroupState::Write { lasts } => {
                self.send(ShardRequest::WriteGroupLease(record, lasts), now)
            }
            GroupState::Taken { by } => (self.standing, self.rival) = (Standing::Lost, Some(by)),
        }
    }

    fn list_members(&mut self, now: Instant) {
        if !self.awaits(|it| matches!(it, ShardRequest::ListMembers | ShardRequest::Renew(..))) {
            self.send(ShardRequest::ListMembers, now);
        }
    }

    fn read_members(&mut self, peers: Vec<Peer>, asked: Instant, now: Instant) {
        self.membership.update(peers, (asked, now));
        let own = self.membership.listed(&self.id).cloned();
        if own.is_none() && self.joined.is_some() {
            // Whoever deleted our Lease may have deleted those of members who are still at work,
            // and the next term would not know of them.
            self.standing = Standing::Lost;
            self.pause = self.membership.longest_duration();
            return;
        }
        if !self.leaving && self.has_looked_around(now) {
            self.balance(now);
        }
        let shards = self.holdings.all();
        let is_news = own.as_ref().is_none_or(|it| !it.shards.iter().eq(&shards));
        let departs = self.leaving && shards.is_empty();
        let runs_low = self.renewed_until.is_some_and(|until| self.timing.runs_low(until, now));
        let is_due = is_news || runs_low || now >= self.next_renewal;
        if self.group_lease.safe_until.is_some() && !departs && is_due {
            self.renewed_until.get_or_insert(now + self.timing.renew_deadline);
            self.send(ShardRequest::Renew(own.map(|it| it.record), shards), now);
        }
        if self.membership.is_most_senior(&self.id)
            && !self.awaits(|it| matches!(it, ShardRequest::Remove(_)))
        {
            let dead: Vec<_> = self.membership.long_dead(now).take(AT_ONCE).cloned().collect();
            dead.into_iter().for_each(|id| self.send(ShardRequest::Remove(id), now));
        }
    }

    fn balance(&mut self, now: Instant) {
        let kept = self.holdings.kept();
        let Some(mut share) = self.membership.share(&self.id, self.count, kept) else { return };
        self.shed(share.quota);
        let wanted = share.quota.saturating_sub(kept);
        self.short_since = (wanted > 0).then(|| self.short_since.unwrap_or(now));
        share.free.retain(|it| self.holdings.stage(*it).is_none());
        // Each taking costs a listing, so it waits a little for all who have something to give.
        let is_patient = self.short_since.is_some_and(|since| now < since + self.timing.retry * 2);
        let is_caching = !self.holdings.at(|it| matches!(it, Stage::Caching(_))).is_empty();
        if wanted == 0
            || share.free.is_empty()
            || is_caching
            || share.free.len() < wanted && is_patient
        {
            return;
        }
        self.serial += 1;
        share
            .free
            .iter()
            .take(wanted)
            .for_each(|it| self.holdings.set(*it, Stage::Caching(self.serial)));
        self.cached = self.holdings.all();
        self.steps.push_back(ShardAction::Cache(self.serial, self.cached.clone()));
    }

    fn shed(&mut self, quota: usize) {
        if self.holdings.kept() > quota {
            self.steps.extend(self.holdings.shed(quota).into_iter().map(ShardAction::Drain));
            self.due.extend(self.holdings.at(|it| it == Stage::Releasing));
        }
    }

    fn read_shard(&mut self, shard: u32, lease: Option<(Record, Option<String>)>, now: Instant) {
        let (record, member) = lease.map_or((None, None), |(record, it)| (Some(record), it));
        let is_ours = member.as_ref() == Some(&self.id);
        match (self.holdings.stage(shard), record, member) {
            (Some(Stage::Releasing), Some(record), _) if is_ours => {
                self.send(ShardRequest::Release(shard, record), now)
            }
            (Some(Stage::Releasing), ..) => self.holdings.remove(shard),
            (Some(Stage::Claiming), ..) if is_ours => self.holdings.set(shard, Stage::Claimed),
            (Some(Stage::Claiming), Some(record), Some(other)) => {
                // Dropped while it still looks free, it would be cached again, with a new listing.
                let is_spoken_for = |it: &Peer| it.shards.contains(&shard);
                if self.membership.is_dead(&other, record.duration, now) {
                    self.send(ShardRequest::Claim(shard, Some(record)), now);
                } else if self.leaving || self.membership.listed(&other).is_some_and(is_spoken_for)
                {
                    self.holdings.remove(shard);
                }
            }
            (Some(Stage::Claiming), record, _) => {
                self.send(ShardRequest::Claim(shard, record), now)
            }
            _ => {}
        }
    }

    /// Does whatever the last event made possible.
    fn proceed(&mut self, now: Instant) {
        if self.is_over(now) {
            return;
        }
        if let Some(until) = self.term_ends().filter(|_| self.joined.is_some()) {
            self.standing = Standing::Leading { until };
        }
        if self.leaving {
            self.shed(0);
        }
        let shard_of = |(ask, _): &(ShardRequest, Instant)| match ask {
            ShardRequest::Read(shard)
            | ShardRequest::Claim(shard, _)
            | ShardRequest::Release(shard, _) => Some(*shard),
            _ => None,
        };
        let mut busy: BTreeSet<_> = self.pending.values().filter_map(shard_of).collect();
        while let Some(shard) = (busy.len() < AT_ONCE).then(|| self.due.pop_first()).flatten() {
            let is_due =
                matches!(self.holdings.stage(shard), Some(Stage::Claiming | Stage::Releasing));
            if is_due && busy.insert(shard) {
                self.send(ShardRequest::Read(shard), now);
            }
        }
        if busy.is_empty() {
            self.conclude(now);
        }
    }

    /// What is done once for a whole batch of shards.
    fn conclude(&mut self, now: Instant) {
        let serial = self.serial + 1;
        if !self.holdings.advance(|it| it == Stage::Claimed, Stage::CatchingUp(serial)).is_empty() {
            self.serial = serial;
            self.steps.push_back(ShardAction::CatchUp(serial));
        }
        let shards = self.holdings.all();
        if self.leaving {
            let removes_us =
                |it: &ShardRequest| matches!(it, ShardRequest::Remove(id) if *id == self.id);
            if self.renewed_until.is_none() {
                self.standing = Standing::Lost;
            } else if shards.is_empty() && !self.awaits(removes_us) {
                self.send(ShardRequest::Remove(self.id.clone()), now);
            }
        } else if shards != self.cached {
            self.cached = shards.clone();
            self.steps.push_back(ShardAction::Cache(0, shards));
            // The others wait to hear of it.
            self.list_members(now);
        }
    }

    /// Replicas that start together see each other before any takes everything.
    fn has_looked_around(&self, now: Instant) -> bool {
        self.joined.is_some_and(|joined| now >= joined + self.timing.retry / 2)
    }

    fn term_ends(&self) -> Option<Instant> {
        self.group_lease.safe_until.into_iter().chain(self.renewed_until).min()
    }

    fn is_over(&mut self, now: Instant) -> bool {
        if self.term_ends().is_some_and(|end| now >= end) {
            self.standing = Standing::Lost;
        }
        self.standing == Standing::Lost
    }

    fn awaits(&self, is_it: impl Fn(&ShardRequest) -> bool) -> bool {
        self.pending.values().any(|(ask, _)| is_it(ask))
    }

    fn send(&mut self, ask: ShardRequest, now: Instant) {
        // It counts as slow until it is answered in good time.
        self.slow_renewals += u32::from(ask.is_renewal() && !self.awaits(ShardRequest::is_renewal));
        self.serial += 1;
        self.pending.insert(self.serial, (ask.clone(), now));
        self.steps.push_back(ShardAction::Send(self.serial, ask));
    }
}
