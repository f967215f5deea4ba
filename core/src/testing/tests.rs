//! What needs time to pass while a handler is still running, which `advance` would wait for.

use futures::FutureExt;
use tokio_util::sync::CancellationToken;

use super::*;
use crate::controller::Handler;
use crate::endpoints::Probe;
use crate::facade::{ControllerOptions, RunOptions, WatchOptions};
use crate::runtime::STUCK;
use crate::store::HealthState;

#[tokio::test]
async fn a_controller_whose_workers_are_all_stuck_says_so_and_fails_its_liveness() {
    let fake = FakeCluster::start().unwrap();
    let cluster = fake.connect(ConnectOptions::default()).unwrap();
    let watch = cluster.watch("namespaces", WatchOptions::default()).unwrap();
    let options = ControllerOptions::default().workers(1_usize).timeout(Duration::from_millis(1));
    let cancelled = CancellationToken::new();
    let unstuck = CancellationToken::new();
    let tokens = (cancelled.clone(), unstuck.clone());
    let handler = Handler(Arc::new(move |(_, context)| {
        let (cancelled, unstuck) = tokens.clone();
        async move {
            context.cancellation().cancelled().await;
            cancelled.cancel();
            unstuck.cancelled().map(|()| None).await
        }
        .boxed()
    }));
    let controllers = [cluster.controller(&watch, options).unwrap()];
    controllers[0].reconcile(handler).unwrap();

    let run = cluster.run(&controllers, RunOptions::default(), unstuck.clone().cancelled_owned());
    let (outcome, ()) = tokio::join!(run, async {
        cancelled.cancelled().await;
        assert_eq!((cluster.health().state, cluster.failures().len()), (HealthState::Live, 0));
        fake.0.runtime.clock.skip(STUCK);
        let health = cluster.health();
        assert_eq!(health.state, HealthState::Stalled);
        assert!(health.error.unwrap().to_string().ends_with("s for a worker"));
        assert!(cluster.failures()[0].ends_with("such as that of default"));
        assert!(cluster.not_ready_reasons().is_empty());
        unstuck.cancel();
    });
    outcome.unwrap();
    assert!(cluster.failures().is_empty());
}
