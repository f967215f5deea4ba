//! The pod's service account gives the same server, authority and token as in client-go.
//! <https://github.com/kubernetes/client-go/blob/v0.34.0/rest/config.go>

use std::sync::Arc;

use http::HeaderMap;

use super::{Environment, Settings};
use crate::Result;
use crate::client::connection::credentials::{Credentials, Source, Stored};
use crate::client::connection::file;
use crate::client::connection::transport::{Proxy, Route, Trust};
use crate::client::connection::url::Url;

/// The API server's URL, or why this is not a pod with a service account.
pub(super) fn server(environment: &Environment) -> Result<String, String> {
    let var = |name| environment.var(name).ok_or_else(|| format!("{name} is not set"));
    let host = var("KUBERNETES_SERVICE_HOST")?;
    let port = var("KUBERNETES_SERVICE_PORT")?;
    let token = environment.service_account.join("token");
    if !token.is_file() {
        return Err(format!("no service account token is mounted at {}", token.display()));
    }
    Ok(match host.trim_matches(['[', ']']) {
        ipv6 if ipv6.contains(':') => format!("https://[{ipv6}]:{port}"),
        host => format!("https://{host}:{port}"),
    })
}

pub(super) fn settings(server: &str, environment: &Environment) -> Result<Settings> {
    let directory = &environment.service_account;
    let load = || -> Result<Settings> {
        let server = Url::parse(server, &["https"])
            .map_err(|error| error.context("KUBERNETES_SERVICE_HOST"))?;
        let proxy = Proxy::from_variables(&server, |name| environment.var(name))?;
        let authority = directory.join("ca.crt");
        let trust = if authority.exists() {
            Trust::authority(&file::read("certificate authority", &authority)?, Some(authority))?
        } else {
            Trust::System
        };
        let stored = Stored { token_file: Some(directory.join("token")), ..Stored::default() };
        Ok(Settings {
            route: Arc::new(Route::new(server, "", &trust, proxy)?),
            credentials: Credentials::new(Source::Stored(stored))?,
            headers: HeaderMap::new(),
            namespace: namespace(environment),
        })
    };
    load().map_err(|error| error.context(format!("service account {}", directory.display())))
}

/// The namespace to use when no context names one: the pod's own, else `default`.
pub(super) fn namespace(environment: &Environment) -> String {
    let of_pod = || {
        server(environment).ok()?;
        environment.var("POD_NAMESPACE").or_else(|| {
            let bytes = file::read("namespace", &environment.service_account.join("namespace"));
            Some(str::from_utf8(&bytes.ok()?).ok()?.trim().to_owned())
        })
    };
    of_pod().filter(|name| !name.is_empty()).unwrap_or_else(|| "default".to_owned())
}
