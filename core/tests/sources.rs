//! Watches on sources other than Kubernetes.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use deckwatch::{
    Error, ErrorKind, EventKind, HealthState, Object, Page, Source, SourceOptions,
    SubscribeOptions, Update, Updates, Watch,
};
use futures::{StreamExt, TryStreamExt, stream};
use serde_json::json;

const PATIENCE: Option<Duration> = Some(Duration::from_secs(30));

/// Lists its keys one to a page, then reports that "a" was deleted.
struct Keys(&'static [&'static str]);

fn row(key: &str) -> Object {
    Object::from_row(key, "{}").unwrap()
}

impl Source for Keys {
    fn describe(&self) -> String {
        "keys".into()
    }

    fn list(&self, page: Page) -> Updates {
        let at = if let Page::Next(token) = page { token.parse().unwrap() } else { 0 };
        let next = (at + 1 < self.0.len()).then(|| (at + 1).to_string());
        let updates = [Update::Put(row(self.0[at])), Update::Listed { version: "1".into(), next }];
        stream::iter(updates.map(Ok)).boxed()
    }

    fn watch(&self, _: &str) -> Updates {
        let updates = [Update::Opened { lasts: None }, Update::Delete(row("a"))];
        stream::iter(updates.map(Ok)).chain(stream::pending()).boxed()
    }
}

#[tokio::test]
async fn any_source_gets_a_cache_and_events() {
    let watch = Watch::of_source(Keys(&["a", "b"]), SourceOptions::default()).unwrap();
    let events = watch.subscribe(SubscribeOptions::default()).unwrap();
    let kinds: Vec<_> = events.take(3).map_ok(|event| event.kind()).try_collect().await.unwrap();
    assert_eq!(kinds, [EventKind::Added, EventKind::Added, EventKind::Deleted]);
    assert_eq!((watch.count(), watch.get("b", None)), (Ok(1), Ok(Some(row("b")))));
}

#[tokio::test]
async fn a_key_repeated_across_pages_fails_the_listing() {
    let watch = Watch::of_source(Keys(&["a", "b", "a"]), SourceOptions::default()).unwrap();
    let error = watch.synced(PATIENCE).await.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Invalid);
    assert!(error.to_string().contains(r#""a" is repeated"#), "{error}");
}

#[tokio::test]
async fn a_poll_delivers_differences_and_keeps_its_rows_through_a_failure() {
    let answer = Arc::new(Mutex::new(Ok(vec![json!({"id": 1})])));
    let shared = answer.clone();
    let fetch = move || std::future::ready(shared.lock().unwrap().clone());
    let watch =
        Watch::poll(fetch, "id", Duration::from_millis(10), SourceOptions::default()).unwrap();
    watch.synced(PATIENCE).await.unwrap();
    let mut events = watch.subscribe(SubscribeOptions::default().initial(false)).unwrap();

    *answer.lock().unwrap() = Err(Error::new(ErrorKind::Unavailable, "down"));
    let failing = async {
        while watch.health().state != HealthState::Retrying {
            tokio::time::sleep(Duration::from_millis(5)).await;
        }
    };
    tokio::time::timeout(PATIENCE.unwrap(), failing).await.unwrap();
    assert_eq!(watch.count(), Ok(1));

    *answer.lock().unwrap() = Ok(vec![json!({"id": 1}), json!({"id": 2})]);
    assert_eq!(events.try_next().await.unwrap().unwrap().key(), Some("2"));
}
