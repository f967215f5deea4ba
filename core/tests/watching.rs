//! The crate as a Rust program uses it, against the server that `make test-rust` starts.

use std::process::Command;
use std::time::Duration;

use deckwatch::{Cluster, ConnectOptions, ErrorKind, EventKind, SubscribeOptions, WatchOptions};
use futures::executor::block_on;
use futures::{StreamExt, TryStreamExt};

const PATIENCE: Duration = Duration::from_secs(30);

fn kubeconfig() -> String {
    std::env::var("DECKWATCH_TEST_KUBECONFIG").expect("run this through `make test-rust`")
}

fn connect() -> Cluster {
    Cluster::connect(ConnectOptions::default().kubeconfig(kubeconfig())).unwrap()
}

fn kubectl(arguments: &str) {
    let mut command = Command::new("kubectl");
    let status =
        command.env("KUBECONFIG", kubeconfig()).args(arguments.split(' ')).status().unwrap();
    assert!(status.success(), "kubectl {arguments}");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_subscription_is_a_stream_that_ends_with_its_watch() {
    let cluster = connect();
    kubectl("create namespace stream");
    kubectl("-n stream create configmap first --from-literal=size=1");
    let maps = cluster.watch("cm", WatchOptions::default().namespace("stream")).unwrap();
    let mut events = maps.subscribe(SubscribeOptions::default()).unwrap();
    maps.synced(Some(PATIENCE)).await.unwrap();
    kubectl("-n stream label configmap first app=web");
    kubectl("-n stream delete configmap first");

    let three = events.by_ref().take(3).try_collect::<Vec<_>>();
    let seen = tokio::time::timeout(PATIENCE, three).await.unwrap().unwrap();
    let kinds: Vec<_> = seen.iter().map(|event| event.kind()).collect();
    assert_eq!(kinds, [EventKind::Added, EventKind::Modified, EventKind::Deleted]);
    let last: serde_json::Value = seen[2].object().unwrap().decode().unwrap();
    assert_eq!((&last["kind"], &last["data"]["size"]), (&"ConfigMap".into(), &"1".into()));

    maps.close();
    assert!(events.next().await.is_none());
}

#[test]
fn it_works_without_a_tokio_runtime() {
    let cluster = connect();
    let namespaces = cluster.watch("namespaces", WatchOptions::default()).unwrap();
    block_on(namespaces.synced(Some(PATIENCE))).unwrap();
    assert!(namespaces.get("default", None).unwrap().is_some());

    let unknown = cluster.watch("gizmos", WatchOptions::default()).unwrap();
    assert_eq!(block_on(unknown.synced(Some(PATIENCE))).unwrap_err().kind(), ErrorKind::NotFound);
}
