//! The steps that `test_pods.py` describes.

use deckwatch::{
    Cluster, ConnectOptions, ExecOptions, Forward, ForwardOptions, LogOptions, Resource, Result,
};
use futures::{StreamExt, TryStreamExt};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::task::AbortHandle;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Step {
    op: String,
    kubeconfig: String,
    kind: String,
    name: String,
    command: Vec<String>,
    container: Option<String>,
    stdin: String,
    output_bytes: Option<usize>,
    follow: bool,
    take: Option<usize>,
    port: u16,
}

#[derive(Default)]
struct Driver {
    pods: Option<Resource>,
    background: Option<AbortHandle>,
    forward: Option<Forward>,
}

impl Driver {
    async fn run(&mut self, step: Step) -> Result<Value> {
        let pods = || self.pods.clone().unwrap();
        match &*step.op {
            "connect" => {
                let cluster =
                    Cluster::connect(ConnectOptions::default().kubeconfig(step.kubeconfig))?;
                self.pods = Some(cluster.resource(&step.kind, None));
            }
            "exec" => return exec(pods(), step).await,
            "begin" => self.background = Some(tokio::spawn(exec(pods(), step)).abort_handle()),
            "cancel" => self.background.take().unwrap().abort(),
            "logs" => {
                let options = LogOptions::default().follow(step.follow);
                let options = step.container.into_iter().fold(options, LogOptions::container);
                let lines = pods().logs(&step.name, options).take(step.take.unwrap_or(usize::MAX));
                return Ok(lines.try_collect::<Vec<_>>().await?.into());
            }
            "forward" => {
                let forward =
                    pods().forward(&step.name, step.port, ForwardOptions::default()).await?;
                return Ok(self.forward.insert(forward).address().to_string().into());
            }
            _ => self.forward = None,
        }
        Ok(Value::Null)
    }
}

async fn exec(pods: Resource, step: Step) -> Result<Value> {
    let options = step.container.into_iter().fold(ExecOptions::default(), ExecOptions::container);
    let options = step.output_bytes.into_iter().fold(options, ExecOptions::output_bytes);
    let byte_at = |at| u8::from_str_radix(&step.stdin[at..at + 2], 16).unwrap();
    let stdin: Vec<u8> = (0..step.stdin.len()).step_by(2).map(byte_at).collect();
    let done = pods.exec(&step.name, step.command, stdin, options).await?;
    let bytes: String = done.stdout_bytes.iter().map(|it| format!("{it:02x}")).collect();
    Ok(json!({"code": done.code, "stdout": done.stdout(), "stderr": done.stderr(), "bytes": bytes}))
}

#[tokio::main]
async fn main() {
    let mut driver = Driver::default();
    for line in std::io::stdin().lines() {
        let reply = match driver.run(serde_json::from_str(&line.unwrap()).unwrap()).await {
            Ok(value) => json!({"value": value}),
            Err(it) => json!({"error": {"kind": it.kind().as_str(), "message": it.to_string()}}),
        };
        println!("{reply}");
    }
}
