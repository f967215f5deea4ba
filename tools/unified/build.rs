//! Cargo heeds build dependencies only if there is a script.

fn main() {}
