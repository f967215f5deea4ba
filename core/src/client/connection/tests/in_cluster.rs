//! A pod's service account, against the real server.

use http::header::CONTENT_TYPE;
use http_body_util::BodyExt;

use super::server::Authority;
use super::*;

async fn create(connection: &Connection, path: &str, body: Value) -> Value {
    let request =
        Request::post(path).header(CONTENT_TYPE, "application/json").body(body.to_string().into());
    let response = connection.send(request.unwrap()).await.unwrap();
    assert_eq!(response.status(), 201, "{path}");
    serde_json::from_slice(&response.into_body().collect().await.unwrap().to_bytes()).unwrap()
}

#[tokio::test]
async fn a_pod_is_its_service_account_and_follows_its_token_and_certificate_authority() {
    let kubeconfig =
        std::env::var("DECKWATCH_TEST_KUBECONFIG").expect("run it with `make test-rust`");
    let config: Value = serde_json::from_slice(&fs::read(&kubeconfig).unwrap()).unwrap();
    let authority =
        fs::read(config["clusters"][0]["cluster"]["certificate-authority"].as_str().unwrap())
            .unwrap();
    let admin = Home::new().load(Some(kubeconfig.into()), None).unwrap();
    let accounts = "/api/v1/namespaces/default/serviceaccounts";
    let account = create(&admin, accounts, json!({"metadata": {"generateName": "pod-"}})).await;
    let name = account["metadata"]["name"].as_str().unwrap();
    let issued = create(&admin, &format!("{accounts}/{name}/token"), json!({"spec": {}})).await;

    let mut home = Home::new();
    let (host, port) = admin.server().trim_start_matches("https://").split_once(':').unwrap();
    home.set("KUBERNETES_SERVICE_HOST", host);
    home.set("KUBERNETES_SERVICE_PORT", port.trim_end_matches('/'));
    home.write("account/namespace", "ops");
    home.write("account/token", "expired");
    home.write("account/ca.crt", Authority::new().pem());
    let pod = home.load(None, None).unwrap();
    assert_eq!(pod.namespace(), "ops");
    assert_error(&get(&pod, "/api").await.unwrap_err().error, ErrorKind::Unavailable, &["TLS"]);

    home.write("account/ca.crt", authority);
    assert_eq!(get(&pod, "/api").await.unwrap().status(), 401);
    home.write("account/token", issued["status"]["token"].as_str().unwrap());
    let review = create(&pod, "/apis/authentication.k8s.io/v1/selfsubjectreviews", json!({})).await;
    assert_eq!(
        review["status"]["userInfo"]["username"],
        format!("system:serviceaccount:default:{name}")
    );
}
