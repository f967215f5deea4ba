//! A controller with its rate limit, through refused and lost writes, outages and lost Leases.
//!
//! At all times no key is with two workers, and each reconcile sees the last one's writes. Once
//! faults end every key is reconciled, and the requests stay near the handlers' own.

mod cache;
mod cases;
mod faults;
mod namespaces;
mod server;
mod world;

use std::time::Duration;

use fastrand::Rng;

use self::world::{Operator, World};
use super::{for_each_seed, for_one_seed_in, pick};

const FAULTY: Duration = Duration::from_secs(100);

fn run(seed: u64, keys: usize) {
    let random = &mut Rng::with_seed(seed);
    let operator = Operator {
        workers: pick(random, &[2, 4, 64]),
        children: random.usize(..=5),
        absent_children: pick(random, &[0, 0, 5]),
        finalizes: random.bool(),
        resync: random.bool().then_some(Duration::from_secs(30)),
    };
    let round = keys * (operator.children + operator.absent_children + 3);
    let mut world = World::new(seed, keys, operator);
    world.run_with_faults(FAULTY);
    // The longest fault and backoff, and then three rounds at the rate limit.
    world.run(Duration::from_secs(150) + Duration::from_millis(30) * round as u32);
    world.check_progress();
}

#[test]
fn every_key_is_reconciled_once_faults_end_and_no_request_is_wasted() {
    for_each_seed(|seed| run(seed, 1 + seed as usize % 24));
}

#[test]
fn so_it_is_with_up_to_2000_keys() {
    for_one_seed_in(75, |seed| run(seed, [2000, 400][seed as usize % 2]));
}
