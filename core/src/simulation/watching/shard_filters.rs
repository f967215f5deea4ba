//! Views by shard, while their shard filter grows and shrinks under the same writes and faults.

use std::sync::Arc;
use std::time::Duration;

use fastrand::Rng;

use super::reader::Reader;
use super::server::{Contents, NAMESPACES, select};
use super::{FAULTY_STEPS, World};
use crate::selector::{Query, Selector, ShardBy, ShardFilter};
use crate::sharing::Sharing;
use crate::simulation::{for_each_seed, one_in, pick};
use crate::store::{Projection, View, ViewOptions};

struct Divided {
    view: Arc<View>,
    queries: Vec<Query>,
    projection: Projection,
    reader: Reader,
}

impl Divided {
    fn join(world: &mut World) -> Self {
        let random = &mut world.script;
        let labels: Selector = pick(random, &["", "app=web"]).parse().unwrap();
        let namespaces = if random.bool() { vec![None] } else { NAMESPACES.map(Some).to_vec() };
        let query = |namespace: Option<&str>| Query {
            namespace: namespace.map(String::from),
            labels: labels.clone(),
            ..Query::default()
        };
        let queries: Vec<_> = namespaces.into_iter().map(query).collect();
        let kept = ["stamp".to_owned()];
        let projection = Projection::parse(random.bool().then_some(&kept[..]), &[], false).unwrap();
        let shard_by = Some(pick(random, &[ShardBy::Uid, ShardBy::Owner]));
        let options =
            ViewOptions { projection: projection.clone(), shard_by, ..ViewOptions::default() };
        let view = Arc::new(View::new(options));
        let reader = Reader::attach(&view, &labels, random);
        world.informer.join(&view, queries.clone(), world.weather.now);
        Self { view, queries, projection, reader }
    }

    /// What it should hold of one state of the server.
    fn part_of(&self, state: &Contents, query: &Query, shard_filter: &ShardFilter) -> Contents {
        let inside =
            select(state, query).filter(|it| shard_filter.admits(it, self.view.shard_by()));
        inside.map(|it| (it.key().to_owned(), self.projection.apply(it.clone()))).collect()
    }

    /// It never holds more than its shard filter, and holds all of it once the shared informer says so.
    fn check(&mut self, world: &mut World, shard_filter: &ShardFilter) {
        if !self.reader.is_stuck {
            self.reader.read(world.random.usize(..4), false);
        }
        for query in self.queries.iter().filter(|_| self.view.is_synced()) {
            let held = self.view.list(query.namespace.as_deref(), &Selector::default()).unwrap();
            assert!(held.iter().all(|it| shard_filter.admits(it, self.view.shard_by())));
            let shows = |state| self.part_of(state, query, shard_filter).values().eq(&held);
            assert!(
                !world.informer.has_its_shard_filter()
                    || world.server.timeline.iter().rev().any(shows)
            );
        }
    }
}

fn any_shard_filter(random: &mut Rng) -> ShardFilter {
    let count = pick(random, &[0, 2, 4, 4, 4, 4, 4, 4]);
    let shards = (0..count).filter(|_| random.bool()).collect();
    if count == 0 { ShardFilter::default() } else { ShardFilter::new(count, shards) }
}

#[test]
fn a_view_ends_with_exactly_its_shard_filter_and_a_valid_history() {
    for_each_seed(|seed| {
        let mut world = World::new(seed, Sharing::Off);
        let mut shard_filter = ShardFilter::default();
        let mut views = Vec::new();
        for step in 0..FAULTY_STEPS / 2 {
            if one_in(&mut world.script, 8) {
                shard_filter = any_shard_filter(&mut world.script);
                world.informer.set_shard_filter(shard_filter.clone());
            }
            if step % 60 == 2 {
                views.push(Divided::join(&mut world));
            }
            match world.script.u8(..30) {
                0 => world.server.compact(),
                1..16 => world.server.write(&mut world.script),
                _ => {}
            }
            let wait = Duration::from_millis(world.script.u64(..600));
            world.step(wait);
            views.iter_mut().for_each(|it| it.check(&mut world, &shard_filter));
        }
        world.calm_down();
        assert!(world.informer.has_its_shard_filter());
        let latest = world.server.timeline.last().unwrap();
        let mut size = 0;
        for it in &mut views {
            let parts =
                it.queries.iter().flat_map(|query| it.part_of(latest, query, &shard_filter));
            let expected: Contents = parts.collect();
            assert!(it.view.list(None, &Selector::default()).unwrap().iter().eq(expected.values()));
            it.reader.read(usize::MAX, false);
            assert_eq!(it.reader.folded, expected);
            size += expected.len();
        }
        assert_eq!(world.informer.size(), size, "the informer stores more than its views show");
    });
}
