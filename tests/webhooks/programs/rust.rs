//! The webhooks that `test_languages.py` describes.

use std::env::var;
use std::future::pending;
use std::time::Duration;

use deckwatch::{
    Admission, Cluster, ConnectOptions, Converter, HandlerError, Object, Reviewer, RunOptions,
    Verdict, WebhookOptions, Webhooks,
};
use serde_json::{Value, json};
use tokio::signal::unix::{SignalKind, signal};

const KIND: &str = "widgets.example.com";

async fn mutate(request: Admission) -> Result<Verdict, HandlerError> {
    let mut widget: Value = request.object.ok_or("no object")?.decode()?;
    widget["spec"]["copy"] = widget["spec"]["big"].clone();
    Ok(Verdict::change_to(&widget)?.warn("copied"))
}

async fn validate(request: Admission) -> Result<Verdict, HandlerError> {
    let size = |object: &Option<Object>| {
        let widget = object.as_ref().and_then(|it| it.decode::<Value>().ok());
        widget.and_then(|it| it["spec"]["size"].as_u64()).unwrap_or(0)
    };
    let new = size(&request.object);
    let old = size(&request.old);
    let seen = json!([
        request.operation,
        request.user["username"],
        request.dry_run,
        new,
        old,
        request.kind.kind,
        request.resource.resource,
        request.options["kind"],
    ]);
    let verdict = match request.name.as_deref() {
        Some("denied") => Verdict::deny("size must be \"odd\"").status(422),
        Some("broken") => return Err("private-matter".into()),
        _ => Verdict::allow(),
    };
    Ok(verdict.warn(seen.to_string()))
}

async fn convert(object: Object, version: String) -> Result<Value, HandlerError> {
    if object.name() == "broken" {
        return Err("cannot-convert".into());
    }
    let mut widget: Value = object.decode()?;
    widget["spec"]["to"] = version.into();
    Ok(widget)
}

#[tokio::main]
async fn main() -> Result<(), HandlerError> {
    tracing_subscriber::fmt().with_writer(std::io::stderr).init();
    let options = WebhookOptions::new(var("CERT")?, var("KEY")?);
    let hooks = Webhooks::new(options.clone().address(var("ADDRESS")?))?;
    hooks
        .mutate_kind("/mutate", KIND, Reviewer::new(mutate))?
        .validate_kind("/validate", KIND, Reviewer::new(validate))?
        .convert("/convert", KIND, Converter::new(convert))?;
    let hasty = Webhooks::new(options.address(var("HASTY")?).timeout(Duration::from_millis(200)))?;
    hasty.validate("/hang", Reviewer::new(|_| pending()))?;

    let mut terminate = signal(SignalKind::terminate())?;
    let shutdown = async move { _ = terminate.recv().await };
    let options = RunOptions::default().webhooks(hooks).webhooks(hasty);
    Ok(Cluster::connect(ConnectOptions::default())?.run(&[], options, shutdown).await?)
}
