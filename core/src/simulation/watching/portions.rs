//! Views by shard, while their portion grows and shrinks under the same writes and faults.

use std::sync::Arc;
use std::time::Duration;

use fastrand::Rng;

use super::reader::Reader;
use super::server::{Contents, NAMESPACES, select};
use super::{FAULTY_STEPS, World};
use crate::selector::{Portion, Query, Selector, ShardBy};
use crate::sharing::Sharing;
use crate::simulation::{for_each_seed, one_in, pick};
use crate::store::{Shape, View, ViewOptions};

struct Divided {
    view: Arc<View>,
    queries: Vec<Query>,
    shape: Shape,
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
        let shape = Shape::parse(random.bool().then_some(&kept[..]), &[], false).unwrap();
        let shard_by = Some(pick(random, &[ShardBy::Uid, ShardBy::Owner]));
        let options = ViewOptions { shape: shape.clone(), shard_by, ..ViewOptions::default() };
        let view = Arc::new(View::new(options));
        let reader = Reader::attach(&view, &labels, random);
        world.hub.join(&view, queries.clone(), world.weather.now);
        Self { view, queries, shape, reader }
    }

    /// What it should hold of one state of the server.
    fn part_of(&self, state: &Contents, query: &Query, portion: &Portion) -> Contents {
        let inside = select(state, query).filter(|it| portion.admits(it, self.view.shard_by()));
        inside.map(|it| (it.key().to_owned(), self.shape.apply(it.clone()))).collect()
    }

    /// It never holds more than its portion, and holds all of it once the hub says so.
    fn check(&mut self, world: &mut World, portion: &Portion) {
        if !self.reader.is_stuck {
            self.reader.read(world.random.usize(..4), false);
        }
        for query in self.queries.iter().filter(|_| self.view.is_synced()) {
            let held = self.view.list(query.namespace.as_deref(), &Selector::default()).unwrap();
            assert!(held.iter().all(|it| portion.admits(it, self.view.shard_by())));
            let shows = |state| self.part_of(state, query, portion).values().eq(&held);
            assert!(!world.hub.has_its_portion() || world.server.timeline.iter().rev().any(shows));
        }
    }
}

fn any_portion(random: &mut Rng) -> Portion {
    let count = pick(random, &[0, 2, 4, 4, 4, 4, 4, 4]);
    let shards = (0..count).filter(|_| random.bool()).collect();
    if count == 0 { Portion::default() } else { Portion::new(count, shards) }
}

#[test]
fn a_view_ends_with_exactly_its_portion_and_a_valid_history() {
    for_each_seed(|seed| {
        let (mut world, mut portion) = (World::new(seed, Sharing::Off), Portion::default());
        let mut views = Vec::new();
        for step in 0..FAULTY_STEPS / 2 {
            if one_in(&mut world.script, 8) {
                portion = any_portion(&mut world.script);
                world.hub.set_portion(portion.clone());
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
            views.iter_mut().for_each(|it| it.check(&mut world, &portion));
        }
        world.calm_down();
        assert!(world.hub.has_its_portion());
        let (latest, mut size) = (world.server.timeline.last().unwrap(), 0);
        for it in &mut views {
            let parts = it.queries.iter().flat_map(|query| it.part_of(latest, query, &portion));
            let expected: Contents = parts.collect();
            assert!(it.view.list(None, &Selector::default()).unwrap().iter().eq(expected.values()));
            it.reader.read(usize::MAX, false);
            assert_eq!(it.reader.folded, expected);
            size += expected.len();
        }
        assert_eq!(world.hub.size(), size, "the hub stores more than its views show");
    });
}
