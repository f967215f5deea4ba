//! kube-rs's reflector with default settings: typed pods, on tokio's default runtime.

mod probe;

use std::error::Error;
use std::pin::pin;
use std::sync::Arc;

use futures::StreamExt;
use k8s_openapi::api::core::v1::Pod;
use kube::runtime::reflector::{self, store::Writer};
use kube::runtime::watcher::{self, Event};
use kube::{Api, Client};

use probe::Probe;

fn main() -> Result<(), Box<dyn Error>> {
    let probe = Arc::new(Probe::new()?);
    let runtime = tokio::runtime::Runtime::new()?;
    let (store, writer) = reflector::store();
    let mut lines = std::io::stdin().lines();
    probe::say_ready();
    if lines.next().is_some() {
        let client = runtime.block_on(Client::try_default())?;
        runtime.spawn(watch(client, writer, probe.clone()));
        lines.for_each(|_| probe.report(store.len()));
    }
    Ok(())
}

async fn watch(client: Client, writer: Writer<Pod>, probe: Arc<Probe>) {
    let source = watcher::watcher(Api::all(client), watcher::Config::default());
    let mut events = pin!(reflector::reflector(writer, source));
    let mut synced = false;
    while let Some(event) = events.next().await {
        match event {
            Ok(Event::InitDone) => synced = true,
            Ok(Event::Init) => {}
            // A relist repeats every object.
            Ok(Event::InitApply(_)) if synced => {}
            Ok(Event::InitApply(pod) | Event::Apply(pod) | Event::Delete(pod)) => {
                let phase = pod.status.as_ref().and_then(|status| status.phase.as_deref());
                probe.handle(pod.metadata.name.as_deref().unwrap_or(""), phase.unwrap_or(""));
            }
            Err(error) => eprintln!("kube-rs: {error}"),
        }
    }
}
