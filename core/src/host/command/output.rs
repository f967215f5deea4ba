//! The process's stdout and stderr.

use std::io::{self, ErrorKind, Write};
use std::time::Duration;

use crate::{Error, Result};

/// A reader that has seen enough, as `head` has, is no failure.
pub(super) fn print(text: &str) -> Result<()> {
    match write(&mut io::stdout().lock(), text) {
        Err(cause) if cause.kind() != ErrorKind::BrokenPipe => {
            Err(Error::unavailable(format!("cannot write to stdout: {cause}")))
        }
        _ => Ok(()),
    }
}

pub(super) fn complain(text: &str) {
    _ = write(&mut io::stderr().lock(), text);
}

/// Node makes its pipes non-blocking, so `write_all` would give up on a full one.
fn write(stream: &mut impl Write, text: &str) -> io::Result<()> {
    let mut rest = text.as_bytes();
    loop {
        let written = if rest.is_empty() { stream.flush().map(|()| 0) } else { stream.write(rest) };
        match written {
            Ok(0) if rest.is_empty() => return Ok(()),
            Ok(0) => return Err(ErrorKind::WriteZero.into()),
            Ok(count) => rest = &rest[count..],
            Err(it) if matches!(it.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => {
                std::thread::sleep(Duration::from_millis(1));
            }
            Err(cause) => return Err(cause),
        }
    }
}
