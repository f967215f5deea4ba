//! `deckwatch new`: a project from the templates of its language.

use std::path::Path;

use super::arguments::{Language, label};
use crate::{Error, Result};

macro_rules! templates {
    ($folder:literal: $($name:literal),+) => {
        &[$(($name, include_str!(concat!("templates/", $folder, "/", $name, ".in")))),+]
    };
}

const PYTHON: &[(&str, &str)] = templates!("python":
    "controller.py", "test_controller.py", "requirements.txt", "Dockerfile", "README.md");
const NODE: &[(&str, &str)] = templates!("node":
    "controller.mjs", "controller.test.mjs", "package.json", "Dockerfile", "README.md");
const COMMON: &[(&str, &str)] = templates!("common": "example.yaml");

/// Returns what to tell the user. It overwrites nothing.
pub(super) fn write(folder: &Path, language: Language) -> Result<String> {
    let shown = folder.display();
    let refuse = |cause: &dyn std::fmt::Display| {
        Error::invalid(format!("cannot make a project in {shown}: {cause}"))
    };
    let files = match language {
        Language::Python => PYTHON,
        Language::Node => NODE,
        Language::Jvm | Language::DotNet => {
            return Err(refuse(&"only Python and Node have a template"));
        }
    };
    let whole = std::path::absolute(folder).map_err(|it| refuse(&it))?;
    let name = whole.file_name().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
    let name = label(&name.replace(['_', '.', ' '], "-")).map_err(|it| refuse(&it))?;
    std::fs::create_dir_all(folder).map_err(|it| refuse(&it))?;
    let mut entries = folder.read_dir().map_err(|it| refuse(&it))?;
    let is_hidden = |it: std::fs::DirEntry| it.file_name().as_encoded_bytes().starts_with(b".");
    if !entries.all(|it| it.is_ok_and(is_hidden)) {
        return Err(refuse(&"it is not empty"));
    }
    for (file, template) in files.iter().chain(COMMON) {
        let text =
            template.replace("@NAME@", &name).replace("@VERSION@", env!("CARGO_PKG_VERSION"));
        std::fs::write(folder.join(file), text).map_err(|it| refuse(&it))?;
    }
    Ok(format!("Made the operator {name} in {shown}. Its README.md says how to test and run it.\n"))
}
