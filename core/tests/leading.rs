//! An election on the real server that `make test-rust` starts.

use std::time::Duration;

use deckwatch::{Cluster, ConnectOptions, ElectionOptions};

#[tokio::test]
async fn a_lease_is_renewed_while_the_cores_thread_is_busy() {
    let kubeconfig =
        std::env::var("DECKWATCH_TEST_KUBECONFIG").expect("run it with `make test-rust`");
    let cluster = Cluster::connect(ConnectOptions::default().kubeconfig(kubeconfig)).unwrap();
    let options = ElectionOptions::default()
        .lease_duration(Duration::from_secs(3))
        .renew_deadline(Duration::from_secs(2))
        .retry_period(Duration::from_millis(200));
    let term = cluster.leader("busy-core", options).unwrap();
    term.won().await.unwrap();
    // The test's one thread is the core's.
    std::thread::sleep(Duration::from_secs(4));
    assert!(term.is_leading());
    term.release().await;
}
