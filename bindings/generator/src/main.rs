//! `deckwatch-generator LIBRARY FOLDER` writes uniffi's Kotlin for the native library, and
//! puts the library where each package wants it.
//!
//! `deckwatch-generator api` writes what is generated of every language's API.

mod api;
mod kotlin;
mod platform;

use std::path::Path;

use anyhow::{Context, Result, bail};

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    if arguments == ["api"] {
        let files = api::generate(&api::read_core()?)?;
        return files.iter().try_for_each(|(path, text)| write(&api::root().join(path), text));
    }
    let [library, folder] = &arguments[..] else {
        bail!("usage: deckwatch-generator api | LIBRARY FOLDER");
    };
    for place in platform::library_folders()? {
        let name = Path::new(library).file_name().context("the library has no name")?;
        write(&Path::new(folder).join(place).join(name), std::fs::read(library)?)?;
    }
    let scratch = format!("{folder}/uniffi");
    write(&Path::new(folder).join("kotlin/Native.kt"), kotlin::generate(library, &scratch)?)
}

/// Leaves an equal file alone, so that nothing is compiled again for it.
fn write(path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
    if std::fs::read(path).is_ok_and(|before| before == content.as_ref()) {
        return Ok(());
    }
    path.parent().map_or(Ok(()), std::fs::create_dir_all)?;
    std::fs::write(path, content).with_context(|| format!("cannot write {}", path.display()))
}
