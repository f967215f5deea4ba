//! Where JNA and NuGet look for this platform's library.

use std::env::consts::{ARCH, OS};

use anyhow::{Result, bail};

pub(crate) fn library_folders() -> Result<[String; 2]> {
    let (jna_os, nuget_os) = match OS {
        "linux" if cfg!(target_env = "musl") => ("linux", "linux-musl"),
        "linux" => ("linux", "linux"),
        "macos" => ("darwin", "osx"),
        "windows" => ("win32", "win"),
        other => bail!("the system {other} is not supported"),
    };
    let (jna_arch, nuget_arch) = match ARCH {
        "x86_64" => ("x86-64", "x64"),
        "aarch64" => ("aarch64", "arm64"),
        other => bail!("the processor {other} is not supported"),
    };
    Ok([
        format!("resources/{jna_os}-{jna_arch}"),
        format!("runtimes/{nuget_os}-{nuget_arch}/native"),
    ])
}
