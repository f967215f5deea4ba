//! What only Rust can show of a running controller.

use futures::FutureExt;
use tokio_util::sync::CancellationToken;

use super::*;
use crate::controller::{Handler, Next};
use crate::endpoints::Probe;
use crate::facade::{ControllerOptions, Run, RunOptions, WatchOptions};
use crate::runtime::STUCK;
use crate::store::HealthState;

/// Time must pass while a handler is still running, which `advance` would wait for.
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
            unstuck.cancelled().map(|()| Err(crate::controller::Failure::TimedOut)).await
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

#[tokio::test]
async fn what_a_handler_logs_names_its_controller_key_and_attempt() {
    let log = tempfile::NamedTempFile::new().unwrap();
    let subscriber =
        tracing_subscriber::fmt().with_writer(Arc::new(log.reopen().unwrap())).finish();
    let _default = tracing::subscriber::set_default(subscriber);
    let fake = FakeCluster::start().unwrap();
    let cluster = fake.connect(ConnectOptions::default()).unwrap();
    let watch = cluster.watch("namespaces", WatchOptions::default()).unwrap();
    let controllers =
        [cluster.controller(&watch, ControllerOptions::default().name("mine")).unwrap()];
    let handler = Handler(Arc::new(|_| {
        async {
            tracing::info!("hello");
            Ok(Next::Done)
        }
        .boxed()
    }));
    controllers[0].reconcile(handler).unwrap();

    let stop = CancellationToken::new();
    let run = cluster.run(&controllers, RunOptions::default(), stop.clone().cancelled_owned());
    let (outcome, settled) = tokio::join!(run, fake.settle(None).inspect(|_| stop.cancel()));
    outcome.and(settled).unwrap();
    let text = std::fs::read_to_string(log.path()).unwrap();
    let span = r#"reconcile{controller="mine" key="default" attempt=1 reconcile_id="#;
    assert!(text.lines().any(|it| it.contains(span) && it.ends_with("hello")), "{text}");
}

#[tokio::test]
async fn a_run_whose_cluster_closes_before_its_first_step_ends_quietly() {
    let fake = FakeCluster::start().unwrap();
    let cluster = fake.connect(ConnectOptions::default()).unwrap();
    let run = Run::new(&cluster, &[], RunOptions::default(), None).unwrap();
    cluster.close();
    assert_eq!(run.until(std::future::pending()).await, Ok(()));
}
