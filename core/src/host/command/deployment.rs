//! The operator's Deployment, at the `restricted` Pod Security level.
//! <https://kubernetes.io/docs/concepts/security/pod-security-standards/#restricted>

use serde_json::{Value, json};

use super::arguments::{Language, ManifestsArguments};
use crate::facade::Usage;
use crate::webhook::SERVING_PATH;

const FIRST_PORT: u16 = 8080;
/// `nonroot` in distroless images.
const USER: u32 = 65532;
/// Seconds after the drain, for the Lease's release and the program's own clean-up.
const AFTER_DRAIN: u64 = 10;
/// Seconds for a Service to drop a pod that got SIGTERM. They pass during the drain. A `preStop`
/// would need a shell in the image, or Kubernetes 1.30.
/// <https://kubernetes.io/docs/concepts/workloads/pods/pod-lifecycle/#pod-termination>
const SHUTDOWN_DELAY: u64 = 5;

pub(super) fn deployment(
    arguments: &ManifestsArguments,
    language: Language,
    usage: &Usage,
    webhook_ports: &[u16],
    conversion_port: Option<u16>,
) -> Value {
    let ManifestsArguments { name, namespace, image, program, .. } = arguments;
    let port = endpoints_port(usage, webhook_ports);
    let mut args = vec!["run".to_owned(), format!("--serve=:{port}"), "--log-format=json".into()];
    // With no Lease, even a rollout must not have two replicas at once.
    let is_alone = usage.works_unelected || usage.leases.is_empty() && usage.webhooks.is_empty();
    if !is_alone {
        // The Lease may have come from a setting that the pods lack.
        args.push("--require-lease".into());
    }
    let mut stopping = usage.longest_drain.as_secs();
    if !usage.webhooks.is_empty() {
        args.push(format!("--shutdown-delay={SHUTDOWN_DELAY}"));
        stopping = stopping.max(SHUTDOWN_DELAY);
    }
    // The kubelet would expand `$(NAME)`.
    args.extend(program.iter().map(|it| format!("{}:{}", it.file, it.function).replace('$', "$$")));
    let mut ports = vec![json!({ "name": "metrics", "containerPort": port })];
    ports.extend(webhook_ports.iter().map(|it| json!({ "containerPort": it })));
    let get = |path: &str| json!({ "path": path, "port": "metrics" });
    // A watch may need the conversion before it can sync, so the Service must not wait for that.
    // The kubelet needs a certificate for its handshake, and does not verify it.
    // https://kubernetes.io/docs/tasks/configure-pod-container/configure-liveness-readiness-startup-probes/#http-probes
    let readiness = match conversion_port {
        Some(port) => json!({ "path": SERVING_PATH, "port": port, "scheme": "HTTPS" }),
        None => get("/readyz"),
    };
    let memory =
        if matches!(language, Language::Kotlin | Language::Java) { "256Mi" } else { "128Mi" };
    let mut container = json!({
        "name": "operator",
        "image": image,
        "args": args,
        "ports": ports,
        "startupProbe": { "httpGet": get("/healthz"), "periodSeconds": 2, "failureThreshold": 150 },
        "livenessProbe": { "httpGet": get("/healthz"), "timeoutSeconds": 5 },
        "readinessProbe": { "httpGet": readiness },
        "resources": { "requests": { "cpu": "50m", "memory": memory } },
        "securityContext": {
            "allowPrivilegeEscalation": false,
            "capabilities": { "drop": ["ALL"] },
            "readOnlyRootFilesystem": true,
        },
        // The JVM unpacks the native library there.
        "volumeMounts": [{ "name": "tmp", "mountPath": "/tmp" }],
    });
    if let Some(executable) = language.executable() {
        container["command"] = json!([executable]);
    }
    // The usual label alone may also be on the pods of what the operator manages.
    let labels = json!({ "app.kubernetes.io/name": name, "deckwatch/operator": name });
    json!({
        "apiVersion": "apps/v1",
        "kind": "Deployment",
        "metadata": { "name": name, "namespace": namespace, "labels": labels },
        "spec": {
            "replicas": if is_alone { 1 } else { 2 },
            "strategy": { "type": if is_alone { "Recreate" } else { "RollingUpdate" } },
            "selector": { "matchLabels": labels },
            "template": {
                "metadata": { "labels": labels },
                "spec": {
                    "serviceAccountName": name,
                    "terminationGracePeriodSeconds": stopping.saturating_add(AFTER_DRAIN),
                    "securityContext": {
                        "runAsNonRoot": true,
                        "runAsUser": USER,
                        "runAsGroup": USER,
                        "seccompProfile": { "type": "RuntimeDefault" },
                    },
                    "containers": [container],
                    "volumes": [{ "name": "tmp", "emptyDir": {} }],
                },
            },
        },
    })
}

/// That of the first run's `serve`, or else one that nothing else of the program's has.
fn endpoints_port(usage: &Usage, webhook_ports: &[u16]) -> u16 {
    let port_of = |address: &Option<String>| {
        address.as_ref()?.rsplit_once(':')?.1.parse::<u16>().ok().filter(|it| *it != 0)
    };
    let is_free = |port: &u16| {
        !webhook_ports.contains(port)
            && !usage.addresses.iter().any(|it| port_of(it) == Some(*port))
    };
    let own = usage.addresses.first().and_then(port_of);
    own.or_else(|| (FIRST_PORT..u16::MAX).find(is_free)).unwrap_or(FIRST_PORT)
}
