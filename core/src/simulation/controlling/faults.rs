//! What goes wrong, and what users do meanwhile.

use std::time::Duration;

use super::server::{CHILDREN, Change, PRIMARIES};
use super::world::{Happening, World, primary_key};

impl World {
    pub(super) fn run_with_faults(&mut self, span: Duration) {
        let end = self.time + span;
        self.mishaps = Some(crate::simulation::pick(&mut self.random, &[5, 30, 300]));
        while self.time < end {
            self.disturb();
            self.run(Duration::from_secs(1));
        }
        self.mishaps = None;
    }

    fn disturb(&mut self) {
        let key = primary_key(self.random.usize(..self.keys));
        let watch = self.random.usize(..2);
        let until = self.time + self.up_to(40_000);
        match self.random.u8(..100) {
            0..3 => self.cut_watch(watch, until),
            3 => {
                self.server_is_down_until = until;
                [PRIMARIES, CHILDREN].into_iter().for_each(|it| self.cut_watch(it, until));
            }
            // It lags, and does not know.
            4..6 => self.silence_watch(watch, until),
            6..8 => {
                let now = self.now();
                let drain = if self.random.bool() { self.up_to(20_000) } else { Duration::ZERO };
                self.scheduler.handle_stop(drain, now);
            }
            8..30 => self.user_writes(PRIMARIES, &key, Change::Spec(self.server.version)),
            30..36 => self.user_writes(PRIMARIES, &key, Change::Delete),
            36..42 => self.user_writes(PRIMARIES, &key, Change::Create),
            42..50 => self.user_writes(CHILDREN, &format!("{key}-0"), Change::Delete),
            _ => {}
        }
    }

    fn cut_watch(&mut self, watch: usize, until: Duration) {
        self.caches[watch].set_live(false);
        self.note_status(watch);
        self.silence_watch(watch, until);
    }

    fn silence_watch(&mut self, watch: usize, until: Duration) {
        let cache = &mut self.caches[watch];
        cache.silent_until = cache.silent_until.max(until);
        self.schedule(until - self.time, Happening::Events(watch));
    }

    fn user_writes(&mut self, kind: usize, key: &str, change: Change) {
        self.wakings += 1;
        self.store(kind, key, change);
    }
}
