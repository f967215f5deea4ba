//! The kube crate's configuration, client and types, on the real server that `make test-rust` starts.

use deckwatch::{Cluster, ConnectOptions, ErrorKind, SubscribeOptions, WatchOptions};
use futures::executor::block_on;
use futures::{StreamExt, TryStreamExt};
use k8s_openapi::api::core::v1::{ConfigMap, Pod};
use k8s_openapi::api::rbac::v1::ClusterRole;
use kube::api::{Api, PostParams, WatchEvent, WatchParams};
use kube::config::{Config, KubeConfigOptions, Kubeconfig};
use serde_json::json;

fn config() -> Config {
    let path = std::env::var("DECKWATCH_TEST_KUBECONFIG").expect("run it with `make test-rust`");
    let file = Kubeconfig::read_from(path).unwrap();
    block_on(Config::from_custom_kubeconfig(file, &KubeConfigOptions::default())).unwrap()
}

fn connect(config: Config) -> Cluster {
    Cluster::connect(ConnectOptions::default().kube_config(config)).unwrap()
}

#[test]
fn what_kubes_client_writes_is_read_as_kubes_type_on_any_executor() {
    let cluster = connect(config());
    let maps = Api::<ConfigMap>::default_namespaced(cluster.kube_client());
    let body = json!({ "metadata": { "name": "typed", "labels": { "by": "kube" } }, "data": { "a": "1" } });
    block_on(async {
        let watch =
            cluster.watch_of::<ConfigMap>(WatchOptions::default().labels("by=kube")).unwrap();
        let mut events = watch.subscribe(SubscribeOptions::default()).unwrap();
        let body = serde_json::from_value(body).unwrap();
        let created = maps.create(&PostParams::default(), &body).await.unwrap();
        let seen = loop {
            if let Some(object) = events.try_next().await.unwrap().unwrap().object() {
                break object.decode::<ConfigMap>().unwrap();
            }
        };
        assert_eq!((&seen.metadata.uid, &seen.data), (&created.metadata.uid, &created.data));

        let stream = maps.watch(&WatchParams::default().labels("by=kube"), "0").await.unwrap();
        let first = stream.boxed().try_next().await.unwrap();
        assert!(matches!(first, Some(WatchEvent::Added(it)) if it.data == created.data));
        let again = maps.create(&PostParams::default(), &body).await;
        assert!(matches!(again, Err(kube::Error::Api(status)) if status.code == 409));
    });
    assert!(cluster.metrics().contains(r#"code="409""#));
    cluster.close();
    assert!(block_on(maps.get("typed")).unwrap_err().to_string().contains("closed"));
}

#[tokio::test]
async fn the_real_server_knows_the_user_who_asks_for_a_websocket() {
    let pods = Api::<Pod>::default_namespaced(connect(config()).kube_client());
    let error = pods.exec("absent", ["true"], &Default::default()).await.err().unwrap();
    assert!(matches!(&error, kube::Error::Api(status) if status.is_not_found()), "{error}");
}

#[tokio::test]
async fn a_configs_impersonation_and_headers_reach_the_server() {
    let mut config = config();
    config.auth_info.impersonate = Some("nobody".into());
    let refusal = async |config| {
        let roles = connect(config).resource_of::<ClusterRole>(None);
        roles.get("view", Default::default()).await.err().map(|it| it.kind())
    };
    assert_eq!(refusal(config.clone()).await, Some(ErrorKind::Forbidden));
    let group = ("impersonate-group".parse().unwrap(), "system:masters".parse().unwrap());
    config.headers.push(group);
    assert_eq!(refusal(config).await, None);
}

#[test]
fn a_config_excludes_a_kubeconfig_and_is_never_shown() {
    let mut config = config();
    let provider = json!({ "name": "oidc", "config": { "id-token": "SECRET" } });
    config.auth_info.auth_provider = serde_json::from_value(provider).unwrap();
    let options = ConnectOptions::default().kube_config(config).context("other");
    assert!(!format!("{options:?}").contains("SECRET"));
    assert!(Cluster::connect(options).unwrap_err().to_string().contains("excludes"));
}

#[test]
fn a_token_wins_over_a_token_file_as_it_does_in_kube() {
    let mut config = config();
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, "wrong").unwrap();
    config.auth_info.token_file = Some(file.path().display().to_string());
    let roles = connect(config).resource_of::<ClusterRole>(None);
    assert_eq!(block_on(roles.get("view", Default::default())).unwrap().name(), "view");
}

#[test]
fn an_empty_list_of_authorities_is_not_taken_for_the_systems() {
    let mut config = config();
    config.root_cert = Some(Vec::new());
    config.root_cert_file = None;
    let error = Cluster::connect(ConnectOptions::default().kube_config(config)).unwrap_err();
    assert!(error.to_string().contains("holds no certificate"), "{error}");
}
