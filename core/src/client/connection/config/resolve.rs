//! From a context to its cluster, user and namespace. A user's credentials go only to a server with
//! TLS.
//! <https://github.com/kubernetes/client-go/blob/v0.34.0/tools/clientcmd/client_config.go>

use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use http::HeaderMap;
use http::header::AUTHORIZATION;
use serde_json::{Value, json};

use super::kubeconfig::{Entry, Kubeconfig};
use super::schema::{Cluster, Context};
use super::{Environment, Settings, in_cluster, user};
use crate::client::connection::credentials::{Credentials, Source};
use crate::client::connection::file;
use crate::client::connection::transport::{Proxy, Route, Trust};
use crate::client::connection::url::Url;
use crate::{Error, Result};

pub(super) fn settings(
    kubeconfig: &Kubeconfig,
    context: Option<&str>,
    environment: &Environment,
) -> Result<Settings> {
    let context = choose(kubeconfig, context)?;
    let Context { cluster, user: user_name, namespace } = &context.value;
    let lacks = |what: &str, name: &str| {
        context.blame(Error::config(match name {
            "" => format!("it names no {what}"),
            _ => format!("its {what} {name:?} is not defined"),
        }))
    };

    let cluster = kubeconfig.clusters.get(cluster).ok_or_else(|| lacks("cluster", cluster))?;
    let authority = authority(cluster).map_err(|error| cluster.blame(error))?;
    let route = route(cluster, &authority, environment).map_err(|e| cluster.blame(e))?;

    let mut headers = HeaderMap::new();
    let user = kubeconfig.users.get(user_name);
    if let Some(user) = user {
        user::check(user).map_err(|error| user.blame(error))?;
        headers = user::impersonation(&user.value).map_err(|error| user.blame(error))?;
    }
    if let Some(login) = &route.server.login {
        headers.insert(AUTHORIZATION, login.basic()?);
    }
    // A user's credentials never cross the network in the clear.
    let credentials = if route.server.is_https() {
        let user = user.ok_or_else(|| lacks("user", user_name))?;
        let source = user::source(user, describe(&cluster.value, &authority), environment);
        source.and_then(Credentials::new).map_err(|error| user.blame(error))?
    } else {
        Credentials::new(Source::default())?
    };

    let namespace = match namespace.as_str() {
        "" => in_cluster::namespace(environment),
        named => named.to_owned(),
    };
    Ok(Settings { route: Arc::new(route), credentials, headers, namespace })
}

fn choose<'a>(kubeconfig: &'a Kubeconfig, asked: Option<&str>) -> Result<&'a Entry<Context>> {
    let name = asked.unwrap_or(&kubeconfig.current_context);
    kubeconfig.contexts.get(name).ok_or_else(|| {
        let error = kubeconfig.error(match name {
            "" => "current-context is not set".to_owned(),
            _ => format!("context {name:?} is not defined"),
        });
        let mut names: Vec<_> = kubeconfig.contexts.keys().collect();
        names.sort();
        match names.len() {
            0 => error.advice("it has no contexts"),
            1..=10 => error.advice(format!("choose a context from {names:?}")),
            _ => error.advice("choose one from `kubectl config get-contexts`"),
        }
    })
}

/// The cluster's CA bundle; empty if it has none.
fn authority(cluster: &Entry<Cluster>) -> Result<Vec<u8>> {
    let data = &cluster.value.certificate_authority_data;
    match cluster.path(&cluster.value.certificate_authority) {
        None => Ok(data.clone()),
        Some(path) if data.is_empty() => file::read("certificate-authority", &path),
        Some(_) => Err(Error::config("it sets both certificate-authority and its -data form")),
    }
}

fn route(entry: &Entry<Cluster>, authority: &[u8], environment: &Environment) -> Result<Route> {
    let cluster = &entry.value;
    if cluster.server.is_empty() {
        return Err(Error::config("it has no server"));
    }
    let server =
        Url::parse(&cluster.server, &["https", "http"]).map_err(|e| e.context("server"))?;
    let proxy = match cluster.proxy_url.as_str() {
        "" => Proxy::from_variables(&server, |name| environment.var(name))?,
        url => Some(Proxy::from_url(url).map_err(|error| error.context("proxy-url"))?),
    };
    let has_authority = !authority.is_empty() || !cluster.certificate_authority.is_empty();
    let trust = match cluster.insecure_skip_tls_verify {
        _ if !server.is_https() => Trust::System,
        true if has_authority => {
            return Err(Error::config(
                "it sets both a certificate authority and insecure-skip-tls-verify",
            ));
        }
        true => Trust::Anyone,
        false if authority.is_empty() => Trust::System,
        false => Trust::authority(authority, entry.path(&cluster.certificate_authority))?,
    };
    Route::new(server, &cluster.tls_server_name, &trust, proxy)
}

/// The cluster as an exec plugin with `provideClusterInfo` is told of it.
fn describe(cluster: &Cluster, authority: &[u8]) -> Value {
    let config = cluster.extensions.iter().find(|e| e.name == "client.authentication.k8s.io/exec");
    let mut info = json!({
        "server": cluster.server,
        "tls-server-name": cluster.tls_server_name,
        "insecure-skip-tls-verify": cluster.insecure_skip_tls_verify,
        "certificate-authority-data": BASE64_STANDARD.encode(authority),
        "proxy-url": cluster.proxy_url,
        "disable-compression": cluster.disable_compression,
        "config": config.map(|named| &named.extension),
    });
    if let Value::Object(fields) = &mut info {
        fields.retain(|_, value| *value != "" && *value != false);
    }
    info
}
