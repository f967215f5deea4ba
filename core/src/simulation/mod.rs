//! Seeded simulations of the state machines, in virtual time and with no I/O.
//!
//! `DECKWATCH_SEEDS` is a count, or `start..end`; a failure prints the range that repeats it.

mod controlling;
mod electing;
mod queueing;
mod sharding;
mod watching;

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};

const QUICK: u64 = 150;

fn seeds() -> Range<u64> {
    let Ok(text) = std::env::var("DECKWATCH_SEEDS") else { return 0..QUICK };
    let number = |text: &str| text.parse().expect("DECKWATCH_SEEDS is COUNT or START..END");
    match text.split_once("..") {
        Some((start, end)) => number(start)..number(end),
        None => 0..number(&text),
    }
}

fn for_each_seed(run: impl Fn(u64) + Sync) {
    for_one_seed_in(1, run);
}

/// For a costly run: only the first of the seeds, and always one.
fn for_one_seed_in(times: usize, run: impl Fn(u64) + Sync) {
    let count = seeds().count().div_ceil(times);
    let threads = std::thread::available_parallelism().map_or(1, usize::from);
    let share = |first| {
        for seed in seeds().take(count).skip(first).step_by(threads) {
            let passed = catch_unwind(AssertUnwindSafe(|| run(seed))).is_ok();
            assert!(
                passed,
                "seed {seed} failed; repeat it with DECKWATCH_SEEDS={seed}..{}",
                seed + 1
            );
        }
    };
    std::thread::scope(|scope| {
        for first in 0..threads {
            scope.spawn(move || share(first));
        }
    });
}

/// True once in `times`.
fn one_in(random: &mut fastrand::Rng, times: u32) -> bool {
    random.u32(..times) == 0
}

fn pick<T: Copy>(random: &mut fastrand::Rng, choices: &[T]) -> T {
    choices[random.usize(..choices.len())]
}
