//! The committed files are current, and a new declaration reaches every language.

use super::{Source, generate, read_core, root};

const OPTIONS: &str = "pub struct RequestOptions {";

/// What is generated once `declaration` follows `start` in the core.
fn with(start: &str, declaration: &str) -> anyhow::Result<String> {
    let add = |source: Source| Source {
        text: source.text.replace(start, &format!("{start}\n{declaration}")),
        ..source
    };
    let sources: Vec<_> = read_core()?.into_iter().map(add).collect();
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
        "class PatchOptions(TypedDict, total=False):\n    linger_time: Seconds | None\n",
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
fn a_new_request_is_typed_in_every_language() {
    let call = "/// Evicts.\npub async fn evict_pod(&self, pod_name: String, options: RequestOptions) -> Result<()> {}";
    let text =
        with("pub(crate) struct Library;", &format!("impl Resource {{\n{call}\n}}")).unwrap();
    for expected in [
        r#""evict_pod" => { let r#pod_name = given.take("pod_name")?;"#,
        "async def evict_pod(self, pod_name: str, **options: Unpack[_options.EvictPodOptions]) -> None",
        "    def evict_pod(self, pod_name: str, **",
        "evictPod(podName: string, options: types.EvictPodOptions = {}): Promise<void>",
        "suspend fun evictPod(podName: String, options: RequestOptions = RequestOptions()): Unit",
        "fun evictPodAsync(",
        "fun evictPodBlocking(",
        "Task EvictPodAsync(string @podName, RequestOptions? options = null, CancellationToken",
    ] {
        assert!(text.contains(expected), "{expected}");
    }
}

#[test]
fn a_call_may_give_bytes_or_a_handle_but_no_type_that_a_binding_lacks() {
    let text = with("impl Feed {", "pub async fn dump(&self) -> Vec<Option<Bytes>> {}").unwrap();
    for expected in [
        "def dump(self) -> Operation[builtins.list[bytes | None]]",
        "dump(): Operation<Maybe<Uint8Array>[]>",
        "fun dump(): Pending<List<ByteArray?>>",
        "Pending<byte[]?[]> Dump()",
    ] {
        assert!(text.contains(expected), "{expected}");
    }
    let error = with("impl Feed {", "pub fn names(&self) -> HashSet<String> {}").unwrap_err();
    assert_eq!(format!("{error:#}"), "Feed::names: no binding has the type HashSet<String>");
}
