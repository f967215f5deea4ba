//! Reads a configuration file up to a limit, since it may turn out to be endless.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use crate::{Error, Result};

const MAX_BYTES: u64 = 16 << 20;

/// Reads a file of at most 16 MiB. `what` names it in errors.
pub(crate) fn read(what: &str, path: &Path) -> Result<Vec<u8>> {
    read_bounded(path)
        .map_err(|cause| Error::config(format!("cannot read {what} {}: {cause}", path.display())))
}

fn read_bounded(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if File::open(path)?.take(MAX_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_BYTES {
        return Err(io::Error::other("it is larger than the limit of 16 MiB"));
    }
    Ok(bytes)
}
