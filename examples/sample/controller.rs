//! Keeps a Deployment for each Foo, and mirrors its available replicas.
//! With the argument `crd`, it prints the CustomResourceDefinition instead.

use std::time::Duration;

use deckwatch::{
    Cluster, ConnectOptions, Context, ControllerOptions, Handler, HandlerError, Next, Object,
    RequestOptions, RunOptions, WatchOptions,
};
use serde_json::{Value, json};
use tokio::signal::unix::{SignalKind, signal};

pub(crate) fn foo_crd() -> deckwatch::Result<Value> {
    let spec = json!({
        "type": "object",
        "required": ["deploymentName", "replicas"],
        "properties": {
            "deploymentName": { "type": "string" },
            "replicas": { "type": "integer", "minimum": 0 },
        },
    });
    let status =
        json!({ "type": "object", "properties": { "availableReplicas": { "type": "integer" } } });
    let schema = json!({
        "type": "object", "required": ["spec"], "properties": { "spec": spec, "status": status },
    });
    deckwatch::crd([json!({ "apiVersion": "example.com/v1", "kind": "Foo", "schema": schema })])
}

async fn reconcile(object: Object, ctx: Context) -> Result<Next, HandlerError> {
    let spec = &object.decode::<Value>()?["spec"];
    let labels = json!({ "example.com/foo": object.uid() });
    let pod = json!({
        "metadata": { "labels": labels },
        "spec": { "containers": [{ "name": "web", "image": "nginx" }] },
    });
    let body = json!({
        "apiVersion": "apps/v1", "kind": "Deployment",
        "metadata": { "name": spec["deploymentName"], "labels": labels },
        "spec": { "replicas": spec["replicas"], "selector": { "matchLabels": labels }, "template": pod },
    });
    let deployment: Value = ctx.apply(&body, RequestOptions::default()).await?.decode()?;
    ctx.prune().await?;
    let available = deployment["status"]["availableReplicas"].as_u64().unwrap_or_default();
    ctx.status(&json!({ "availableReplicas": available })).await?;
    Ok(Next::Requeue(Duration::from_secs(300)))
}

pub(crate) async fn operate(
    cluster: Cluster,
    shutdown: impl Future<Output = ()> + Send + 'static,
) -> Result<(), HandlerError> {
    let foos = cluster.watch("foos.example.com", WatchOptions::default())?;
    let ours = WatchOptions::default().labels("example.com/foo");
    let controller =
        cluster.controller(&foos, ControllerOptions::default().name("foo-controller"))?;
    controller
        .owns(&cluster.watch("deployments.apps", ours)?)?
        .reconcile(Handler::new(reconcile))?;
    let options = RunOptions::default().lease("foo-controller");
    let options = std::env::var("SERVE").into_iter().fold(options, RunOptions::serve);
    Ok(cluster.run(&[controller], options, shutdown).await?)
}

#[tokio::main]
async fn main() -> Result<(), HandlerError> {
    if std::env::args().nth(1).is_some_and(|it| it == "crd") {
        println!("{:#}", foo_crd()?);
        return Ok(());
    }
    tracing_subscriber::fmt().init();
    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    let shutdown = async move {
        tokio::select! { _ = terminate.recv() => {}, _ = interrupt.recv() => {} }
    };
    operate(Cluster::connect(ConnectOptions::default())?, shutdown).await
}
