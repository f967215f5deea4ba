//! One line on a terminal that says how far a check has come.

use std::io::{IsTerminal, Write, stderr};

use super::report::counted;

/// Returns to the start of the line, and erases it.
const ERASE: &str = "\r\x1b[2K";

pub(super) struct Progress {
    is_shown: bool,
}

impl Progress {
    pub(super) fn new() -> Self {
        Self { is_shown: stderr().is_terminal() }
    }

    pub(super) fn show(&self, tried: usize, faults: usize, findings: usize) {
        self.write(&format!(
            "check: {tried} of {}, {}",
            counted(faults, "fault"),
            counted(findings, "finding")
        ));
    }

    fn write(&self, line: &str) {
        if self.is_shown {
            _ = write!(stderr(), "{ERASE}{line}");
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.write("");
    }
}
