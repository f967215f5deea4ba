//! Writes each language's options, errors, native declarations and requests from their declarations in the core.
//!
//! The files are committed, so that a clone installs with no generator. A test fails if one is stale.

mod csharp {
    pub mod calls;
    pub mod options;
}
mod description;
mod handles;
mod kotlin {
    pub mod calls;
    pub mod options;
}
mod python {
    pub mod calls;
    pub mod options;
}
mod rust;
mod syntax;
#[cfg(test)]
mod tests;
mod typescript {
    pub mod calls;
    pub mod options;
}

use std::path::{Path, PathBuf};

use anyhow::Result;

use self::description::Api;

const NOTICE: &str = "Written by `make bindings` from the declarations in core/src. Do not edit.";
const WIDTH: usize = 100;

/// Each file's path from the repository's root, and its text.
type Files = Vec<(&'static str, String)>;

pub fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// One file of the core.
pub struct Source {
    text: String,
    declares_calls: bool,
}

pub fn read_core() -> Result<Vec<Source>> {
    let mut sources = Vec::new();
    for entry in walkdir::WalkDir::new(root().join("core/src")).sort_by_file_name() {
        let path = entry?.into_path();
        if path.extension().is_some_and(|it| it == "rs") {
            let declares_calls = path.parent().is_some_and(|it| it.ends_with("host/api"));
            sources.push(Source { text: std::fs::read_to_string(path)?, declares_calls });
        }
    }
    Ok(sources)
}

pub fn generate(sources: &[Source]) -> Result<Files> {
    let api = Api::parse(sources)?;
    let languages = [
        rust::files,
        python::options::files,
        python::calls::files,
        typescript::options::files,
        typescript::calls::files,
        kotlin::options::files,
        kotlin::calls::files,
        csharp::options::files,
        csharp::calls::files,
    ];
    Ok(languages.iter().map(|files| files(&api)).collect::<Result<Vec<_>>>()?.concat())
}

/// `text` between `open` and `close`: on one line if it fits, and else with `inside` before each.
fn comment(text: &str, indent: &str, [open, inside, close]: [&str; 3]) -> String {
    let line = format!("{indent}{open}{text}{close}\n");
    if line.len() <= WIDTH {
        return line;
    }
    let prefix = format!("{indent}{inside}");
    let options = textwrap::Options::new(WIDTH).initial_indent(&prefix).subsequent_indent(&prefix);
    let lines = textwrap::fill(text, options.word_splitter(textwrap::WordSplitter::NoHyphenation));
    let last = if inside.starts_with("///") { inside } else { "" };
    format!("{indent}{}\n{lines}\n{indent}{last}{close}\n", open.trim_end())
}

/// As Kotlin and TypeScript write documentation.
fn block_comment(text: &str, indent: &str) -> String {
    comment(&text.replace("*/", "*&#47;").replace("/*", "/&#42;"), indent, ["/** ", " * ", " */"])
}
