//! Exec plugins, written as shell scripts.

use futures::FutureExt;
use futures::future::join_all;

use super::server::Server;
use super::*;

const VERSION: &str = "client.authentication.k8s.io/v1";
const COUNT_AND_REPLY: &str = "cd \"$DIR\"; echo >> runs; cat reply";

fn connect(home: &Home, server: &Server, script: &str) -> Connection {
    // A link, since a script that was only just written can be too busy to run.
    let _ = std::os::unix::fs::symlink("/bin/sh", home.path("sh"));
    let exec = json!({
        "apiVersion": VERSION, "interactiveMode": "IfAvailable", "provideClusterInfo": true,
        "command": "./sh", "args": ["-c", script],
        "env": [{"name": "DIR", "value": home.path("")}, {"name": "API_KEY", "value": "SECRET-1"}],
    });
    home.connect(server.cluster(&[]), json!({"exec": exec}))
}

fn reply(home: &Home, status: Value) {
    let reply = json!({"apiVersion": VERSION, "kind": "ExecCredential", "status": status});
    home.write("reply", reply.to_string());
}

fn runs(home: &Home) -> usize {
    fs::read(home.path("runs")).map_or(0, |lines| lines.len())
}

#[tokio::test]
async fn a_plugin_runs_once_however_many_requests_wait_or_give_up() {
    let home = Home::new();
    let server = Server::start("h2").await;
    reply(&home, json!({"token": "t", "expirationTimestamp": "2999-01-01T00:00:00Z"}));
    let connection = connect(&home, &server, COUNT_AND_REPLY);
    assert_eq!(runs(&home), 0);
    assert!(get(&connection, "/").now_or_never().is_none());
    join_all((0..10).map(|_| get(&connection, "/"))).await;
    get(&connection.separate(), "/").await.unwrap();
    assert_eq!(server.authorizations(), ["Bearer t"; 11]);
    assert_eq!(runs(&home), 1);
}

#[tokio::test]
async fn a_plugin_runs_again_on_expiry_and_once_for_many_401s() {
    let home = Home::new();
    let server = Server::start("h2").await;
    let connection = connect(&home, &server, COUNT_AND_REPLY);
    reply(&home, json!({"token": "t", "expirationTimestamp": "2001-01-01T00:00:00+02:00"}));
    get(&connection, "/").await.unwrap();
    reply(&home, json!({"token": "stale"}));
    assert_eq!(get(&connection, "/").await.unwrap().status(), 401);
    assert_eq!(runs(&home), 3);

    reply(&home, json!({"token": "new"}));
    for response in join_all((0..10).map(|_| get(&connection, "/"))).await {
        assert_eq!(response.unwrap().status(), 200);
    }
    assert_eq!(runs(&home), 4);
}

#[tokio::test]
async fn a_plugins_renewed_certificate_retires_the_old_connection() {
    let home = Home::new();
    let server = Server::start("h2").await;
    let connection = connect(&home, &server, COUNT_AND_REPLY);
    for identity in [server.authority.issue("old"), server.authority.issue("new")] {
        let status = json!({
            "clientCertificateData": identity.certificate.pem(),
            "clientKeyData": identity.key.serialize_pem(),
            "expirationTimestamp": "2001-01-01T00:00:00Z",
        });
        reply(&home, status);
        get(&connection, "/").await.unwrap();
        get(&connection, "/").await.unwrap();
        assert_eq!(server.last().certificate.as_ref(), Some(identity.certificate.der()));
    }
    server.closed(1).await;
    assert_eq!(server.connections().opened, 2);
}

#[tokio::test]
async fn a_plugin_is_told_of_the_cluster_and_that_it_has_no_terminal() {
    let home = Home::new();
    let server = Server::start("h2").await;
    let script = "printf %s \"$KUBERNETES_EXEC_INFO\" > \"$DIR/info\"";
    get(&connect(&home, &server, script), "/").await.unwrap_err();
    let info: Value = serde_json::from_slice(&fs::read(home.path("info")).unwrap()).unwrap();
    assert_eq!(info["spec"]["interactive"], false);
    assert_eq!(info["spec"]["cluster"]["server"], server.url());
}

#[tokio::test]
async fn a_failing_plugin_is_reported_with_its_stderr_and_no_secret() {
    let home = Home::new();
    let server = Server::start("h2").await;
    home.write("reply", r#"{"apiVersion": "v0", "status": {"token": "SECRET-2"}}"#);
    for (script, cause) in [
        ("echo $API_KEY >&2; exit 3", "exit status: 3"),
        ("cat \"$DIR/reply\"; cat \"$DIR/reply\" >&2", "apiVersion is \"v0\""),
        ("echo SECRET", "bad output"),
        (&format!("echo 'apiVersion: {VERSION}'"), "needs a token"),
    ] {
        let connection = connect(&home, &server, &format!("echo log in again >&2; {script}"));
        let failure = get(&connection, "/").await.unwrap_err();
        assert_error(&failure.error, ErrorKind::Unauthorized, &[cause, "log in again"]);
        assert!(!failure.maybe_sent);
    }
}

#[tokio::test]
async fn a_missing_plugin_gives_its_install_hint_and_a_token_makes_it_needless() {
    let home = Home::new();
    let server = Server::start("h2").await;
    let mut user = json!({"exec": {
        "apiVersion": format!("{VERSION}beta1"), "command": "./gone", "args": null,
        "installHint": "install it",
    }});
    let failure = get(&home.connect(server.cluster(&[]), user.clone()), "/").await.unwrap_err();
    assert_error(&failure.error, ErrorKind::Unauthorized, &["gone", "install it"]);
    user["token"] = json!("t");
    get(&home.connect(server.cluster(&[]), user), "/").await.unwrap();
}
