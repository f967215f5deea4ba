//! Finds the configuration by kubectl's rules, and checks it before any request is made.
//! <https://github.com/kubernetes/client-go/blob/v0.34.0/tools/clientcmd/loader.go>

pub(super) mod document;
mod environment;
pub(super) mod from_kube;
mod in_cluster;
mod kubeconfig;
mod resolve;
pub(super) mod schema;
pub(super) mod token_store;
mod user;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use http::HeaderMap;

pub(super) use self::environment::Environment;
use self::kubeconfig::Kubeconfig;
use super::credentials::Credentials;
use super::transport::Route;
use crate::{Error, Result};

/// Everything needed to reach a server, already checked.
pub(super) struct Settings {
    pub route: Arc<Route>,
    pub credentials: Arc<Credentials>,
    /// Sent with every request.
    pub headers: HeaderMap,
    pub namespace: String,
}

pub(super) fn load(
    kubeconfig: Option<&Path>,
    context: Option<&str>,
    environment: &Environment,
) -> Result<Settings> {
    let context = context.filter(|name| !name.is_empty());
    if let Some(path) = kubeconfig.filter(|path| !path.as_os_str().is_empty()) {
        return resolve::settings(&Kubeconfig::read(&[path.to_owned()])?, context, environment);
    }

    if let Some(list) = environment.var_os("KUBECONFIG") {
        let files: Vec<PathBuf> = std::env::split_paths(&list).filter(|p| may_exist(p)).collect();
        // Whoever set the variable meant some cluster, and it need not be the one we run in.
        if files.is_empty() {
            let list = list.display();
            return Err(Error::config(format!("no file named by KUBECONFIG exists: {list}")));
        }
        return resolve::settings(&Kubeconfig::read(&files)?, context, environment);
    }

    let default = environment.home.join(".kube").join("config");
    let mut state = "does not exist";
    if may_exist(&default) {
        let kubeconfig = Kubeconfig::read(std::slice::from_ref(&default))?;
        if !kubeconfig.is_empty() {
            return resolve::settings(&kubeconfig, context, environment);
        }
        state = "is empty";
    }
    let looked = format!("KUBECONFIG is not set, {} {state}", default.display());
    if let Some(context) = context {
        return Err(Error::config(format!("cannot find context {context:?}: {looked}")));
    }
    match in_cluster::server(environment) {
        Ok(server) => in_cluster::settings(&server, environment),
        Err(why) => Err(Error::config(format!("cannot find a cluster: {looked}, and {why}"))
            .advice("pass a kubeconfig or set KUBECONFIG")),
    }
}

/// A file that we may not look at counts, so that reading it fails aloud.
fn may_exist(path: &Path) -> bool {
    path.try_exists().unwrap_or(true)
}
