//! The client's side of the line protocol.

use std::env;
use std::error::Error;
use std::sync::Mutex;

pub struct Probe {
    tally: Mutex<Tally>,
    later_burst: u64,
}

struct Tally {
    burst: u64,
    calls: u64,
    checksum: u64,
}

impl Probe {
    pub fn new() -> Result<Self, Box<dyn Error>> {
        let tally = Tally { burst: env::var("BENCH_BURST")?.parse()?, calls: 0, checksum: 0 };
        Ok(Self { tally: Mutex::new(tally), later_burst: env::var("BENCH_EVENTS")?.parse()? })
    }

    pub fn handle(&self, name: &str, phase: &str) {
        let mut tally = self.tally.lock().unwrap();
        tally.checksum += u64::from(crc32fast::hash(format!("{name} {phase}").as_bytes()));
        tally.calls += 1;
        if tally.calls == tally.burst {
            println!("done");
        }
    }

    pub fn report(&self, cached: usize) {
        let mut tally = self.tally.lock().unwrap();
        let Tally { calls, checksum, .. } = *tally;
        println!(
            r#"report {{"calls":{calls},"checksum":{checksum},"cached":{cached},"stall":null}}"#
        );
        *tally = Tally { burst: self.later_burst, calls: 0, checksum: 0 };
    }
}

pub fn say_ready() {
    let mut lock = include_str!("../Cargo.lock").lines();
    let line = lock.find(|line| *line == r#"name = "kube""#).and_then(|_| lock.next());
    let version = line.and_then(|line| line.split('"').nth(1)).unwrap_or("unknown");
    println!(r#"ready "kube {version}""#);
}
