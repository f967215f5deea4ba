//! `Check` and `running`. What `settle` tells is in the shared scenarios.
#![cfg(feature = "fake")]

#[expect(dead_code, reason = "its `main`")]
#[path = "../../examples/sample/controller.rs"]
mod sample;

use std::collections::BTreeSet;
use std::future::pending;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex};

use deckwatch::testing::{
    Check, CheckOptions, FakeCluster, FindingKind, Manifests, RunningOptions,
};
use deckwatch::{
    Cluster, Context, ControllerOptions, ErrorKind, Handler, HandlerError, Next, Object,
    RequestOptions, RunOptions, WatchOptions,
};
use serde_json::{Value, json};

const FOO: &str = include_str!("../../examples/sample/foo.yaml");
const CONFIGMAP: &str = "{ apiVersion: v1, kind: ConfigMap, metadata: { name: a } }";

type Listed = Arc<Mutex<BTreeSet<String>>>;

fn manifests(text: &str) -> Manifests {
    let mut manifests = Manifests::default();
    manifests.add_text("the test's", text.as_bytes()).unwrap();
    manifests
}

/// Lists each ConfigMap outside, and marks it. Unless `is_fixed`, the mark comes first.
async fn list(cluster: Cluster, listed: Listed, is_fixed: bool) -> Result<(), HandlerError> {
    let reconcile = move |map: Object, ctx: Context| {
        let listed = listed.clone();
        async move {
            let note = || listed.lock().unwrap().insert(map.key().to_owned());
            if is_fixed {
                note();
            }
            if map.decode::<Value>()?["data"].is_null() {
                ctx.patch_object(
                    &map,
                    &json!({ "data": { "listed": "yes" } }),
                    RequestOptions::default(),
                )
                .await?;
                note();
            }
            Ok(Next::Done)
        }
    };
    let maps = cluster.watch("configmaps", WatchOptions::default())?;
    let controller = cluster.controller(&maps, ControllerOptions::default())?;
    controller.reconcile(Handler::new(reconcile))?;
    Ok(cluster.run(&[controller], RunOptions::default(), pending()).await?)
}

fn lister(is_fixed: bool) -> Check {
    let listed = Listed::default();
    let [to_reset, to_describe] = [listed.clone(), listed.clone()];
    Check::new(
        move |cluster| list(cluster, listed.clone(), is_fixed),
        |fake, _| async move { Ok(fake.load_async(manifests(CONFIGMAP)).await?) },
    )
    .outside(move || to_reset.lock().unwrap().clear(), move || json!(*to_describe.lock().unwrap()))
}

#[tokio::test]
async fn a_bug_is_found_and_its_replay_repeats_it() {
    let report = lister(false).run(CheckOptions::default()).await.unwrap();
    let finding = &report.findings[0];
    assert_eq!(finding.kind, FindingKind::Diverged);
    let again = lister(false).run(CheckOptions::default().replay(&finding.replay)).await.unwrap();
    assert_eq!(again.findings[0].message, finding.message);
    assert!(std::panic::catch_unwind(|| report.panic_if_any()).is_err());
}

#[tokio::test]
async fn its_twin_has_no_finding_and_the_invariant_is_called() {
    static CALLS: AtomicU32 = AtomicU32::new(0);
    let check = lister(true).invariant(|fake| async move {
        CALLS.fetch_add(1, Ordering::Relaxed);
        assert!(fake.objects("configmaps")?.len() <= 1);
        Ok(())
    });
    let report = check.run(CheckOptions::default()).await.unwrap();
    report.panic_if_any();
    assert!(report.runs > 5 && CALLS.load(Ordering::Relaxed) >= report.runs);
}

#[tokio::test]
async fn the_sample_passes() {
    let check = Check::new(
        |cluster| sample::operate(cluster, pending()),
        |fake, _| async move { Ok(fake.load_async(manifests(FOO)).await?) },
    );
    let crd = manifests(&sample::foo_crd().unwrap().to_string());
    check.load(crd).run(CheckOptions::default()).await.unwrap().panic_if_any();
}

#[tokio::test]
async fn running_fails_with_what_the_operator_raised() {
    let fake = FakeCluster::start().unwrap();
    let dying = fake.running(|_| async { Err("no catalog".into()) }, RunningOptions::default());
    let error = dying.await.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Failing);
    assert!(error.to_string().contains("no catalog"));
}
