//! Finding, decoding, merging and refusing kubeconfigs.

use super::*;

const YAML: &str = "\
current-context: main
clusters:
- name: c
  cluster: {server: 'https://one.test', insecure-skip-tls-verify: yes}
users:
- name: u
  user:
    token: SECRET
contexts:
- name: main
  context: {cluster: c, user: u, namespace: shop}
";

fn cluster() -> Value {
    json!({"server": "https://one.test", "insecure-skip-tls-verify": true})
}

fn pod() -> Home {
    let mut home = Home::new();
    home.set("KUBERNETES_SERVICE_HOST", "fd00::1");
    home.set("KUBERNETES_SERVICE_PORT", "443");
    home.write("account/token", "SECRET");
    home.write("account/ca.crt", server::Authority::new().pem());
    home.write("account/namespace", "own\n");
    home
}

#[track_caller]
fn assert_refused(contents: impl AsRef<[u8]>, cause: &str) {
    let home = Home::new();
    let file = home.path("kubeconfig").display().to_string();
    assert_error(&home.open(contents).unwrap_err(), ErrorKind::Config, &[&file, cause]);
}

#[test]
fn files_saved_by_other_tools_are_read() {
    let utf16 = |unit: fn(u16) -> [u8; 2]| -> Vec<u8> {
        format!("\u{feff}{YAML}").encode_utf16().flat_map(unit).collect()
    };
    for contents in [
        YAML.replace('\n', "\r\n").into_bytes(),
        format!("\u{feff}{YAML}").into_bytes(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
        format!("{:#}", kubeconfig(cluster(), token())).replace("  ", "\t").into_bytes(),
    ] {
        assert_eq!(Home::new().open(contents).unwrap().server(), "https://one.test");
    }
}

#[test]
fn untidy_files_that_kubectl_accepts_are_accepted() {
    for contents in [
        format!("{YAML}- name: unused\n  context: {{}}\n- name: bare\n"),
        format!("{YAML}extensions:\n- name: no-body\npreferences: null\n"),
        format!("current-context: overridden\n{YAML}"),
        format!("{YAML}---\ncurrent-context: ignored\n"),
        format!("base: &base {{token: t}}\n{}", YAML.replace("token: SECRET", "<<: *base")),
        YAML.replace("SECRET", "t\n    tokenFile: ''\n    client-key-data: ''\n    exec:"),
    ] {
        assert_eq!(Home::new().open(contents).unwrap().namespace(), "shop");
    }
}

#[test]
fn malformed_files_are_refused_without_being_quoted() {
    assert_refused(YAML.replace("SECRET", "\"SECRET"), "not valid YAML at line");
    assert_refused(YAML.replace("SECRET", "*SECRET"), "not valid YAML at line");
    assert_refused(YAML.replace("SECRET", "[SECRET]"), "users[0].user.token must be a string");
    assert_refused(YAML.replace("token: SECRET", "SECRET"), "users[0].user must be a mapping");
    assert_refused(YAML.replace("token: SECRET", "client-key-data: SECRET!"), "must be base64");
    assert_refused("SECRET", "not a YAML or JSON mapping");
    assert_refused(b"\xff\xfeodd", "neither UTF-8 nor UTF-16");
    assert_refused(format!("{YAML}kind: Pod"), "v1 and Config");
    assert_refused(format!("{YAML}- name: main"), "context \"main\" is defined twice");
}

#[test]
fn huge_files_and_alias_bombs_are_refused() {
    assert_refused(vec![b'#'; (16 << 20) + 1], "16 MiB");
    let levels = (1..20).map(|n| format!("a{n}: &a{n} [{}]\n", format!("*a{},", n - 1).repeat(9)));
    assert_refused(format!("a0: &a0 x\n{}", levels.collect::<String>()), "limits");
    assert_refused(
        format!("a: &a {}\nb: [{}]", "x".repeat(1 << 16), "*a,".repeat(40_000)),
        "limits",
    );
    assert_refused("[".repeat(100_000), "YAML");
}

#[test]
fn what_is_named_but_not_defined_is_refused() {
    assert_refused("", "current-context is not set");
    assert_refused(YAML.replace("context: main", "context: gone"), "from [\"main\"]");
    assert_refused(YAML.replace("cluster: c", "cluster: gone"), "cluster \"gone\" is not defined");
    assert_refused(YAML.replace("user: u", "user: gone"), "user \"gone\" is not defined");
}

#[test]
fn unusable_clusters_are_refused() {
    for (key, value, cause) in [
        ("server", "", "no server"),
        ("server", "https://me:SECRET/x@one.test", "no valid host and port"),
        ("server", "https://one.test:99999", "no valid host and port"),
        ("server", "ftp://one.test", "scheme"),
        ("proxy-url", "ftp://me:SECRET@proxy.test", "proxy-url"),
        ("certificate-authority-data", "AAAA", "insecure-skip-tls-verify"),
        ("certificate-authority", "gone.crt", "gone.crt"),
    ] {
        let mut cluster = cluster();
        cluster[key] = json!(value);
        assert_refused(kubeconfig(cluster, token()).to_string(), cause);
    }
}

#[test]
fn unusable_users_are_refused() {
    let exec = |version: &str, mode: &str| {
        let version = format!("client.authentication.k8s.io/{version}");
        json!({"exec": {"command": "x", "apiVersion": version, "interactiveMode": mode}})
    };
    for (user, cause) in [
        (json!({}), "no credentials"),
        (json!({"token": "SECRET", "password": "SECRET"}), "both a token and"),
        (json!({"token": "SECRET\n"}), "line break"),
        (json!({"tokenFile": "gone"}), "cannot read token file"),
        (json!({"client-certificate-data": "AAAA"}), "no client-key"),
        (json!({"token": "SECRET", "as-groups": ["ops"]}), "need `as`"),
        (json!({"auth-provider": {"name": "gcp"}}), "auth-provider \"gcp\""),
        (json!({"auth-provider": {"name": "oidc"}}), "needs idp-issuer-url and client-id"),
        (exec("v1", ""), "interactiveMode"),
        (exec("v1", "Always"), "no terminal"),
        (exec("v1alpha1", "Never"), "v1alpha1"),
    ] {
        assert_refused(kubeconfig(cluster(), user).to_string(), cause);
    }
}

#[test]
fn the_first_file_to_set_a_value_wins_and_paths_follow_their_own_file() {
    let mut home = Home::new();
    let first = "current-context: ''\nusers: [{name: u, user: {tokenFile: sub/../token}}]";
    home.write("a/token", "SECRET");
    let files = [
        home.path("missing"),
        home.write("a/config", first),
        home.write("b/config", YAML.replace("token: SECRET", "tokenFile: gone")),
        home.write("c/config", YAML.replace("one.test", "two.test").replace("main", "other")),
    ];
    home.set("KUBECONFIG", std::env::join_paths(files).unwrap());
    assert_eq!(home.load(None, None).unwrap().server(), "https://one.test");
    assert_eq!(home.load(None, Some("other")).unwrap().server(), "https://one.test");
}

#[test]
fn a_pod_uses_its_service_account_unless_it_has_a_kubeconfig() {
    let home = pod();
    let connection = home.load(None, None).unwrap();
    assert_eq!((connection.server(), connection.namespace()), ("https://[fd00::1]:443", "own"));

    home.write(".kube/config", YAML.replace(", namespace: shop", ""));
    let connection = home.load(None, None).unwrap();
    assert_eq!((connection.server(), connection.namespace()), ("https://one.test", "own"));
}

#[test]
fn a_pod_does_not_fall_back_to_its_own_cluster_when_told_to_use_another() {
    let mut home = pod();
    assert!(home.load(None, Some("prod")).is_err());
    assert!(home.load(Some(home.path("gone")), None).is_err());
    assert!(home.open("").is_err());
    home.set("KUBECONFIG", home.path("gone"));
    assert_error(&home.load(None, None).unwrap_err(), ErrorKind::Config, &["KUBECONFIG", "gone"]);
}

#[test]
fn finding_nothing_says_where_it_looked() {
    let places = ["KUBECONFIG", ".kube", "KUBERNETES_SERVICE_HOST"];
    assert_error(&Home::new().load(None, None).unwrap_err(), ErrorKind::Config, &places);
}

#[test]
fn the_server_is_shown_without_its_login() {
    let cluster = json!({"server": "http://me:SECRET@one.test:8/a//b/?query"});
    let connection = Home::new().connect(cluster, token());
    assert_eq!(connection.server(), "http://one.test:8/a/b");
    assert!(!format!("{connection:?}").contains("SECRET"));
}
