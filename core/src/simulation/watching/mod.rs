//! A server, a faulty network, reflectors and a shared informer, checked against the guarantees of watching:
//! convergence, replay, missed changes, invisible sharing, bounded memory and no silent failure.

mod handle;
mod link;
mod reader;
mod server;
mod shard_filters;

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use fastrand::Rng;

use self::handle::Handle;
use self::link::{Link, Weather};
use self::server::Server;
use super::{for_each_seed, one_in};
use crate::object::Object;
use crate::sharing::{SharedInformer, Sharing, UpstreamId};

const FAULTY_STEPS: usize = 200;
/// Long enough for the slowest recovery: a listing's longest time-out, then the longest backoff.
const CALM: Duration = Duration::from_secs(200);

struct World {
    /// Decides writes, handles and time, so that these are the same however watches are shared.
    script: Rng,
    /// Decides the network's faults.
    random: Rng,
    weather: Weather,
    server: Server,
    /// The steps for which the server stays down.
    downtime: usize,
    sharing: Sharing,
    informer: SharedInformer,
    links: BTreeMap<UpstreamId, Link>,
    handles: Vec<Handle>,
}

impl World {
    fn new(seed: u64, sharing: Sharing) -> Self {
        let mut random = Rng::with_seed(seed);
        let now = Instant::now();
        Self {
            weather: Weather { now, faulty: true, server_is_down: false, streams: random.bool() },
            script: random.fork(),
            random,
            server: Server::new(),
            downtime: 0,
            sharing,
            informer: SharedInformer::new(sharing),
            links: BTreeMap::new(),
            handles: Vec::new(),
        }
    }

    /// Returns what each handle holds in the end.
    fn run(mut self) -> Vec<Vec<Object>> {
        for _ in 0..FAULTY_STEPS {
            self.change_handles();
            self.change_server();
            let longest = if one_in(&mut self.script, 4) { 2000 } else { 200 };
            let wait = Duration::from_millis(self.script.u64(..longest));
            self.step(wait);
        }
        self.calm_down();
        let contents = self.handles.iter_mut().map(|it| it.check_settled(&self.server)).collect();
        let specs: Vec<_> = self.informer.upstreams().map(|(_, spec)| spec).collect();
        let repeated = specs.iter().enumerate().any(|(at, it)| specs[..at].contains(it));
        assert!(self.sharing == Sharing::Off || !repeated, "two upstream watches are the same");
        for handle in self.handles.drain(..) {
            self.informer.leave(&handle.view, self.weather.now);
        }
        self.step(Duration::from_secs(6));
        assert!(self.links.is_empty(), "an upstream watch outlived its handles");
        contents
    }

    fn change_handles(&mut self) {
        let random = &mut self.script;
        let now = self.weather.now;
        while self.handles.is_empty() || (self.handles.len() < 5 && one_in(random, 15)) {
            let handle = Handle::new(random, now);
            self.informer.join(&handle.view, handle.queries.clone(), now);
            self.handles.push(handle);
        }
        for handle in self.handles.iter_mut().filter(|it| it.view.is_divided()) {
            if one_in(random, 20) {
                handle.change_namespaces(random, now);
                self.informer.divide(&handle.view, handle.queries.clone(), now);
            }
        }
        if one_in(random, 50) {
            let handle = self.handles.swap_remove(random.usize(..self.handles.len()));
            self.informer.leave(&handle.view, now);
        }
    }

    fn change_server(&mut self) {
        self.downtime = self.downtime.saturating_sub(1);
        match self.script.u32(..600) {
            0 => {
                self.crash();
                self.server.restore(&mut self.script);
                // Nothing is in flight when a restored server comes up.
                (0..3).for_each(|_| self.step(Duration::from_secs(1)));
                // No client can notice a restore once new writes have passed its own version.
                self.calm_down();
                self.weather.faulty = true;
            }
            1..5 => self.crash(),
            5..25 => self.server.compact(),
            25..250 => {
                (0..self.script.usize(1..4)).for_each(|_| self.server.write(&mut self.script))
            }
            _ => {}
        }
    }

    fn crash(&mut self) {
        self.downtime = self.script.usize(1..10);
        self.links.values_mut().for_each(|link| link.cut(&mut self.random));
    }

    fn calm_down(&mut self) {
        (self.weather.faulty, self.downtime) = (false, 0);
        let end = self.weather.now + CALM;
        while self.weather.now < end {
            let next = self.links.values().filter_map(|link| link.reflector.deadline()).min();
            let wait = next.map_or(CALM, |next| next.saturating_duration_since(self.weather.now));
            self.step(wait.min(Duration::from_secs(3)));
        }
    }

    fn step(&mut self, wait: Duration) {
        self.weather.now += wait;
        self.weather.server_is_down = self.downtime > 0;
        let now = self.weather.now;
        if self.informer.deadline().is_some_and(|deadline| deadline <= now) {
            self.informer.handle_timeout(now);
        }
        self.links.retain(|open, _| self.informer.upstreams().any(|(id, _)| id == *open));
        for (id, spec) in self.informer.upstreams() {
            let open = || Link::new(spec.query.clone(), self.random.u64(..), now);
            self.links.entry(id).or_insert_with(open);
        }
        for (id, link) in &mut self.links {
            link.step(&self.server, self.weather, &mut self.random);
            let changes = link.reflector.poll_changes();
            self.informer.handle_changes(*id, changes, link.reflector.health().clone(), now);
        }
        for handle in &mut self.handles {
            handle.step(&self.server, now, &mut self.random);
        }
    }
}

#[test]
fn watches_keep_their_guarantees_under_random_writes_and_faults() {
    for_each_seed(|seed| {
        let sharing = if seed % 4 == 0 { Sharing::Superset } else { Sharing::Exact };
        assert_eq!(World::new(seed, sharing).run(), World::new(seed, Sharing::Off).run());
    });
}
