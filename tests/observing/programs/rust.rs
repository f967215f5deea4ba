//! The part of the operator of `test_languages.py` that Rust has. It prints each span's end.

use std::future::{pending, ready};
use std::time::Duration;

use deckwatch::{
    Cluster, ConnectOptions, Context, ControllerOptions, Handler, HandlerError, Monitoring,
    MonitoringOptions, Next, Object, RequestOptions, RunOptions, WatchOptions,
};
use serde_json::json;
use tracing_subscriber::fmt::format::FmtSpan;

async fn reconcile(object: Object, ctx: Context) -> Result<Next, HandlerError> {
    if ctx.key().ends_with("/broken") {
        return Err("private-matter".into());
    }
    ctx.get("configmaps", "absent", RequestOptions::default()).await?;
    let patch = json!({ "data": { "seen": "yes" } });
    ctx.patch_object(&object, &patch, RequestOptions::default()).await?;
    Ok(Next::Done)
}

#[tokio::main]
async fn main() -> Result<(), HandlerError> {
    tracing_subscriber::fmt().with_span_events(FmtSpan::CLOSE).init();
    let options = MonitoringOptions::default().readiness_timeout(Duration::from_millis(300));
    let monitoring = Monitoring::new(options)?;
    monitoring
        .readiness("fine", || ready(Ok(true)))?
        .readiness("database", || ready(Ok(false)))?
        .readiness("queue", || ready(Err("private-matter".into())))?
        .readiness("cache", pending)?
        .metrics(|| ready(Ok("process_start_time_seconds 1\norders_total 3".into())))?
        .metrics(|| async { panic!("private-matter") })?;

    let cluster = Cluster::connect(ConnectOptions::default())?;
    let selected = WatchOptions::default().namespace(cluster.namespace()).labels("speed=quick");
    let options = ControllerOptions::default().name("seen").backoff(Duration::from_secs(120));
    let seen = cluster.controller(&cluster.watch("configmaps", selected)?, options)?;
    seen.reconcile(Handler::new(reconcile))?;
    let options = RunOptions::default().serve(std::env::var("SERVE")?).monitoring(monitoring);
    Ok(cluster.run(&[seen], options, pending()).await?)
}
