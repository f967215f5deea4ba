//! uniffi's own Kotlin, made internal.

use anyhow::Result;
use uniffi_bindgen::bindings::{self, GenerateOptions, TargetLanguage};

const DECLARATIONS: [&str; 11] = [
    "abstract",
    "class",
    "const",
    "data",
    "fun",
    "inline",
    "interface",
    "object",
    "open",
    "sealed",
    "typealias",
];

pub(crate) fn generate(library: &str, scratch: &str) -> Result<String> {
    bindings::generate(GenerateOptions {
        languages: vec![TargetLanguage::Kotlin],
        source: library.into(),
        out_dir: scratch.into(),
        ..GenerateOptions::default()
    })?;
    let code = std::fs::read_to_string(format!("{scratch}/uniffi/deckwatch_ffi/deckwatch_ffi.kt"))?;
    std::fs::remove_dir_all(scratch)?;
    Ok(internal(&without_comments(&code)).replace("uniffi.deckwatch_ffi", "deckwatch.internal"))
}

/// uniffi has no setting for visibility, so each declaration outside all braces gets it here.
fn internal(code: &str) -> String {
    let mut depth = 0;
    // Its templates leave no line break before the first function.
    let code = code.replace("FfiConverterString fun ", "FfiConverterString\nfun ");
    let lines = code.lines().map(|line| {
        let is_outermost = depth == 0;
        depth = depth + line.matches('{').count() - line.matches('}').count();
        let words = line.split_whitespace().filter(|word| *word != "public");
        let (annotations, rest): (Vec<_>, Vec<_>) = words.partition(|word| word.starts_with('@'));
        if is_outermost && rest.first().is_some_and(|word| DECLARATIONS.contains(word)) {
            format!("{} internal {}\n", annotations.join(" "), rest.join(" "))
        } else {
            format!("{line}\n")
        }
    });
    lines.collect()
}

fn without_comments(mut code: &str) -> String {
    let mut bare = String::new();
    while let Some(at) = ["//", "/*"].iter().filter_map(|mark| code.find(mark)).min() {
        let end = if code[at..].starts_with("//") { "\n" } else { "*/" };
        bare.extend([&code[..at], "\n"]);
        code = code[at..].split_once(end).map_or("", |(_, rest)| rest);
    }
    bare + code
}
