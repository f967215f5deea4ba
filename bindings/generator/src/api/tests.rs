//! The committed files are current, and a new declaration reaches every language.

use super::{generate, read_core, root};

/// What is generated once `field` is the first of `RequestOptions`.
fn with_option(field: &str) -> anyhow::Result<String> {
    let start = "pub struct RequestOptions {";
    let add = |source: &String| source.replace(start, &format!("{start}\n{field}"));
    let sources: Vec<_> = read_core()?.iter().map(add).collect();
    Ok(generate(&sources)?.into_iter().map(|(_, text)| text).collect())
}

#[test]
fn the_committed_files_are_current() {
    for (path, text) in generate(&read_core().unwrap()).unwrap() {
        let committed = std::fs::read_to_string(root().join(path)).unwrap();
        assert!(committed == text, "{path} is stale; run `make bindings`");
    }
}

#[test]
fn a_new_option_is_typed_in_every_language_and_its_doc_stays_text() {
    let text = with_option(
        r#"/// Ends "*/" & <b>. Applies to `patch`.
        #[serde(deserialize_with = "seconds")]
        linger_time: Option<Duration>,"#,
    )
    .unwrap();
    for expected in [
        "pub fn linger_time(mut self, value: Duration)",
        "class PatchOptions(TypedDict, total=False):\n    linger_time: float | None\n",
        r#""""Ends \"*/\" & <b>.""""#,
        "/** Ends \"*&#47;\" & <b>. */\n  lingerTimeMs?: number | undefined;",
        "var lingerTime: Duration? = null",
        "fun lingerTime(value: Duration): Builder",
        "&amp; &lt;b&gt;. Applies to <c>patch</c>.</summary>\n    public TimeSpan? LingerTime {",
    ] {
        assert!(text.contains(expected), "{expected}");
    }
    assert_eq!(text.matches("lingerTimeMs").count(), 1);
}

#[test]
fn a_declaration_that_no_binding_could_follow_is_refused() {
    for (field, cause) in [
        ("bare: bool,", "no doc text"),
        ("/// A time.\nlinger: Duration,", "deserialize_with"),
        ("/// A set.\nnames: HashSet<String>,", "which no binding has"),
    ] {
        let error = format!("{:#}", with_option(field).unwrap_err());
        assert!(error.contains(cause), "{error}");
    }
}
