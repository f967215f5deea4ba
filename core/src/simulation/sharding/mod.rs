//! Replicas with skewed clocks share shards over a faulty network.
//!
//! Every test checks at all times that no shard is open at two members, that nobody works beside
//! replicas of another kind, and that each shard is cached, caught up and drained in order.

mod replica;
mod server;
mod worker;
mod world;

use std::collections::BTreeSet;
use std::time::Duration;

use self::world::World;
use super::{for_each_seed, for_one_seed_in, one_in, pick};
use crate::election::Timing;

const USUAL: Timing =
    Timing { duration: seconds(15), renew_deadline: seconds(10), retry: seconds(2) };
const SLOW: Timing =
    Timing { duration: seconds(45), renew_deadline: seconds(30), retry: seconds(6) };
/// The longest freeze, and then the longest Lease for the group Lease, a member, and a shard's holder.
const RECOVERY: Duration = seconds(220);

const fn seconds(count: u64) -> Duration {
    Duration::from_secs(count)
}

fn settled_group(seed: u64, replicas: usize, count: u32) -> World {
    let mut world = World::new(seed);
    (0..replicas).for_each(|_| _ = world.start(Some(count), USUAL));
    world.settle(count, seconds(20));
    world
}

fn any_replica(world: &mut World) -> usize {
    *world.replicas.keys().nth(world.random.usize(..world.replicas.len())).unwrap()
}

/// A second of faults. Replicas that end are replaced through `start`.
fn trouble(world: &mut World, replicas: usize, start: impl Fn(&mut World)) {
    while world.replicas.is_empty()
        || world.replicas.len() <= replicas && one_in(&mut world.random, 4)
    {
        start(world);
    }
    for _ in 0..replicas.div_ceil(10) {
        let at = any_replica(world);
        let until = world.time + world.up_to(40_000);
        let replica = world.replicas.get_mut(&at).unwrap();
        match world.random.u8(..60) {
            0..2 => replica.frozen_until = until,
            2..4 => replica.cut_off_until = until,
            4 => drop(world.server.members.remove(&replica.caller.id)),
            5..7 => drop(world.replicas.remove(&at)),
            7..9 if replica.sharder().is_some() => world.leave(at),
            9 => world.replicas.values_mut().step_by(2).for_each(|it| it.cut_off_until = until),
            _ => {}
        }
    }
    world.run(seconds(1));
}

#[test]
fn no_shard_is_open_twice_and_all_are_spread_evenly_once_faults_end() {
    for_each_seed(|seed| {
        let mut world = World::new(seed);
        let replicas = world.random.usize(1..5);
        let count = pick(&mut world.random, &[1, 3, 8, 21]);
        world.mishaps = Some(pick(&mut world.random, &[20, 60, 500]));
        let start = |world: &mut World| {
            let is_slow = seed % 2 == 0 && world.random.bool();
            let is_stranger = seed % 3 == 0 && one_in(&mut world.random, 3);
            let kind = if is_stranger { world.random.bool().then_some(2) } else { Some(count) };
            world.start(kind, if is_slow { SLOW } else { USUAL });
        };
        (0..100).for_each(|_| trouble(&mut world, replicas, start));
        world.mishaps = None;
        world.replicas.retain(|_, it| it.caller.count == Some(count));
        // What is still on its way arrives, and a stranger's last renewal may turn replicas away.
        world.run(seconds(25));
        world.start(Some(count), USUAL);
        world.settle(count, RECOVERY);
        world.opened.clear();
        world.run(seconds(10));
        assert!(world.is_settled(count) && world.opened.is_empty(), "shards move in calm");
    });
}

#[test]
fn a_hundred_replicas_keep_1024_shards_apart_through_faults() {
    for_one_seed_in(150, |seed| {
        let mut world = settled_group(seed, 100, 1024);
        world.mishaps = Some(200);
        world.opened.clear();
        let until = world.time + seconds(25);
        world.replicas.values_mut().step_by(7).for_each(|it| it.cut_off_until = until);
        (0..30).for_each(|_| trouble(&mut world, 100, |it| _ = it.start(Some(1024), USUAL)));
        world.mishaps = None;
        world.settle(1024, RECOVERY);
        assert!(world.opened.len() > 100, "the faults moved too little to show anything");
    });
}

#[test]
fn a_newcomer_moves_only_its_share_and_a_leaver_only_its_own() {
    for_one_seed_in(5, |seed| {
        let replicas = 1 + seed as usize % 6;
        let count = [4, 16, 37, 64, 9][seed as usize % 5];
        let mut world = settled_group(seed, replicas, count);
        world.opened.clear();
        let newcomer = world.start(Some(count), USUAL);
        world.settle(count, seconds(10));
        assert_eq!(world.opened.len(), count as usize / (replicas + 1));
        assert_eq!(world.holdings()[&newcomer], world.opened.drain(..).collect());

        let leaver = any_replica(&mut world);
        let crashes = world.random.bool();
        let its_own = Vec::from_iter(world.holdings().remove(&leaver).unwrap());
        if crashes {
            drop(world.replicas.remove(&leaver))
        } else {
            world.leave(leaver)
        }
        world.settle(count, seconds(if crashes { 30 } else { 8 }));
        world.opened.sort_unstable();
        assert_eq!(world.opened, its_own);
    });
}

#[test]
fn replicas_beyond_the_number_of_shards_stand_by_and_step_in() {
    for_one_seed_in(15, |seed| {
        let mut world = settled_group(seed, 5, 2);
        world.replicas.retain(|_, it| it.worker.open.is_empty());
        assert_eq!(world.replicas.len(), 3);
        world.settle(2, seconds(30));
        world.run(seconds(25));
        assert_eq!(world.server.members.len(), 3, "the Leases of the dead are left behind");
    });
}

#[test]
fn a_replica_refuses_beside_live_ones_of_another_kind_and_follows_dead_ones() {
    for_one_seed_in(15, |seed| {
        for theirs in [None, Some(4)] {
            let mut world = World::new(seed);
            let others = [(); 2].map(|()| world.start(theirs, USUAL));
            world.run(seconds(5));
            let ids = others.map(|at| world.replicas[&at].caller.id.clone());
            world.start(Some(8), USUAL);
            world.run(seconds(5));
            let [rival] = &world.refusals[..] else { panic!("it did not refuse") };
            assert!(if theirs.is_some() {
                rival == "deckwatch/shards=4"
            } else {
                ids.contains(rival)
            });
            assert!(world.replicas.keys().eq(&others));

            // They work on for as long as their terms last.
            world.replicas.values_mut().for_each(|it| it.cut_off_until = Duration::MAX);
            world.run(seconds(1));
            let heir = world.start(Some(8), USUAL);
            world.run(seconds(45));
            assert_eq!(world.holdings()[&heir], BTreeSet::from_iter(0..8));
        }
    });
}

#[test]
fn a_plain_election_waits_out_the_longest_term_of_any_member() {
    for_one_seed_in(15, |seed| {
        let mut world = World::new(seed);
        let slow = world.start(Some(4), SLOW);
        world.run(seconds(8));
        let quick = world.start(Some(4), USUAL);
        let plain = world.start(None, USUAL);
        world.run(seconds(30));
        assert!(!world.replicas[&plain].works(world.time));
        world.replicas.get_mut(&slow).unwrap().cut_off_until = Duration::MAX;
        world.run(seconds(8));
        world.replicas.remove(&quick);
        world.run(seconds(55));
        assert!(world.replicas[&plain].works(world.time));
    });
}

#[test]
fn a_member_that_is_cut_off_is_waited_out_even_if_all_leases_are_deleted() {
    for_one_seed_in(15, |seed| {
        let mut world = settled_group(seed, 2, 4);
        let at = any_replica(&mut world);
        world.replicas.get_mut(&at).unwrap().cut_off_until = world.time + seconds(30);
        world.server.delete_all();
        world.run(seconds(30));
        world.settle(4, seconds(60));
    });
}

#[test]
fn members_that_all_renew_the_group_lease_survive_their_conflicts() {
    for_one_seed_in(5, |seed| {
        let mut world = World::new(seed);
        let retry = Duration::from_millis([6000, 5000, 8000, 4500, 9500][seed as usize % 5]);
        (0..6).for_each(|_| _ = world.start(Some(12), Timing { retry, ..USUAL }));
        world.settle(12, seconds(90));
        world.opened.clear();
        world.run(seconds(900));
        assert!(world.opened.is_empty(), "shards move in calm");
    });
}

#[test]
fn a_settled_replica_sends_three_requests_a_round_however_many_shards_it_has() {
    for count in [10, 1024] {
        let mut world = settled_group(0, 10, count);
        world.run(seconds(2));
        world.requests = 0;
        world.run(seconds(60));
        let each_second = world.requests as f64 / 10.0 / 60.0;
        println!("{count} shards: {each_second:.2} requests a second from each replica");
        assert!((1.4..1.7).contains(&each_second), "{each_second}");
    }
}

#[test]
fn a_member_that_cannot_work_leaves_its_share_to_the_others() {
    for_one_seed_in(15, |seed| {
        let mut world = settled_group(seed, 2, 9);
        let ailing = world.start(Some(9), USUAL);
        match seed % 2 {
            0 => world.never_syncs = Some(ailing),
            _ => world.slow_writer = Some((ailing, seconds(7))),
        }
        world.run(seconds(15));
        let is_whole = |_: u32| {
            world.run(seconds(1));
            world
                .holdings()
                .into_iter()
                .filter(|it| it.0 != ailing)
                .map(|it| it.1.len())
                .sum::<usize>()
                == 9
        };
        assert!((0..60).any(is_whole), "its share has no worker");
    });
}

#[test]
fn a_member_whose_writes_are_answered_after_3_6_s_keeps_its_share() {
    for_one_seed_in(15, |seed| {
        let mut world = settled_group(seed, 2, 9);
        world.slow_writer = Some((world.start(Some(9), USUAL), Duration::from_millis(3600)));
        world.settle(9, seconds(60));
        world.opened.clear();
        world.run(seconds(120));
        assert!(world.opened.is_empty(), "shards move in calm");
    });
}
