//! The committed files are current, and a new declaration reaches every language.

use super::{generate, read_core, root};

const OPTIONS: &str = "pub struct RequestOptions {";

/// What is generated once `declaration` follows `start` in the core.
fn with(start: &str, declaration: &str) -> anyhow::Result<String> {
    let add = |source: &String| source.replace(start, &format!("{start}\n{declaration}"));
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
    let text = with(
        OPTIONS,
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
        let error = format!("{:#}", with(OPTIONS, field).unwrap_err());
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn a_new_call_is_typed_in_every_language() {
    let call = "/// Evicts.\nasync fn evict_pod(&self, pod_name: String, options: RequestOptions) -> Result<()> {}";
    let text = with("declares.\n    is_model: bool,\n}\n\nimpl ContextCalls {", call).unwrap();
    for expected in [
        r#""evict_pod" => self.evict_pod(Argument::take(texts)?, options)"#,
        "async def evict_pod(self, pod_name: str, **options: Unpack[_options.ContextEvictPodOptions]) -> None",
        "    def evict_pod(self, ",
        "evictPod(podName: string, options: types.ContextEvictPodOptions = {}): Promise<void>",
        "suspend fun evictPod(podName: String, options: RequestOptions = RequestOptions()): Unit",
        "fun evictPodAsync(",
        "fun evictPodBlocking(",
        "public Task EvictPodAsync(string podName, RequestOptions? options = null)",
    ] {
        assert!(text.contains(expected), "{expected}");
    }
}
