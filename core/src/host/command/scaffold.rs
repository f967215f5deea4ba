//! `deckwatch new`: a project from the templates of its language.

use super::arguments::{Language, NewArguments, label};
use crate::{Error, Result};

/// Each file's path in the project, and its text.
type Templates = &'static [(&'static str, &'static str)];

macro_rules! templates {
    ($folder:literal: $($name:literal $(in $place:literal)?),+) => {
        &[$((
            concat!($($place, "/",)? $name),
            include_str!(concat!("templates/", $folder, "/", $name, ".in")),
        )),+]
    };
}

const PYTHON: Templates = templates!("python":
    "controller.py", "test_controller.py", "requirements.txt", "Dockerfile", "README.md");
const NODE: Templates = templates!("node":
    "controller.mjs", "controller.test.mjs", "package.json", "Dockerfile", "README.md");
const KOTLIN: Templates = templates!("kotlin":
    "Operator.kt" in "src/main/kotlin", "OperatorTest.kt" in "src/test/kotlin", "pom.xml");
const JAVA: Templates = templates!("java":
    "Operator.java" in "src/main/java/com/example",
    "OperatorTest.java" in "src/test/java/com/example", "pom.xml");
const JVM: Templates = templates!("jvm": "Dockerfile", "README.md");
const CSHARP: Templates = templates!("csharp":
    "Operator.cs" in "src", "Operator.csproj" in "src", "Tests.cs" in "tests",
    "Tests.csproj" in "tests", "nuget.config", "Dockerfile", "README.md");
const COMMON: Templates = templates!("common": "example.yaml");

/// Returns what to tell the user. It overwrites nothing.
pub(super) fn write(arguments: &NewArguments, own_language: Language) -> Result<String> {
    let folder = &arguments.folder;
    let shown = folder.display();
    let refuse = |cause: &dyn std::fmt::Display| {
        Error::invalid(format!("cannot make a project in {shown}: {cause}"))
    };
    let sets: &[Templates] = match arguments.language.unwrap_or(own_language) {
        Language::Python => &[PYTHON],
        Language::Node => &[NODE],
        Language::Kotlin => &[KOTLIN, JVM],
        Language::Java => &[JAVA, JVM],
        Language::Csharp => &[CSHARP],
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
    for (file, template) in sets.iter().copied().flatten().chain(COMMON) {
        let text =
            template.replace("@NAME@", &name).replace("@VERSION@", env!("CARGO_PKG_VERSION"));
        let path = folder.join(file);
        path.parent().map_or(Ok(()), std::fs::create_dir_all).map_err(|it| refuse(&it))?;
        std::fs::write(path, text).map_err(|it| refuse(&it))?;
    }
    Ok(format!("Made the operator {name} in {shown}. Its README.md says how to test and run it.\n"))
}
