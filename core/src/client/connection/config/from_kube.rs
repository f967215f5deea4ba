//! A `kube::Config` as a kubeconfig, so that it meets the same checks and the same transport.

use std::fmt;

use base64::prelude::{BASE64_STANDARD, Engine};
use kube::config::AuthInfo;
use serde_json::json;

use super::kubeconfig::Kubeconfig;
use super::{Environment, Settings, document, resolve};
use crate::{Error, Result};

/// Its `Debug` shows nothing, as kube's shows an auth provider's tokens and a plugin's variables.
#[derive(Clone)]
pub(crate) struct GivenConfig(pub Box<kube::Config>);

impl fmt::Debug for GivenConfig {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("kube::Config").finish_non_exhaustive()
    }
}

impl GivenConfig {
    pub(in crate::client::connection) fn settings(&self) -> Result<Settings> {
        let config = &self.0;
        let mut cluster = json!({
            "server": config.cluster_url.to_string(),
            "tls-server-name": config.tls_server_name,
            "proxy-url": config.proxy_url.as_ref().map(ToString::to_string),
            "disable-compression": config.disable_compression,
        });
        match (&config.root_cert_file, &config.root_cert) {
            _ if config.accept_invalid_certs => cluster["insecure-skip-tls-verify"] = true.into(),
            (Some(file), _) => cluster["certificate-authority"] = file.to_string_lossy().into(),
            (None, Some(roots)) if roots.is_empty() => {
                return Err(Error::config("kube::Config: its root_cert holds no certificate"));
            }
            (None, Some(roots)) => {
                let bundle: String = roots.iter().map(|it| as_pem(it)).collect();
                cluster["certificate-authority-data"] = BASE64_STANDARD.encode(bundle).into();
            }
            (None, None) => {}
        }
        if let Some(exec) = config.auth_info.exec.as_ref().and_then(|it| it.cluster.as_ref()) {
            cluster["extensions"] =
                json!([{ "name": "client.authentication.k8s.io/exec", "extension": exec.config }]);
        }
        let context =
            json!({ "cluster": "given", "user": "given", "namespace": config.default_namespace });
        let file = document::decode_tree(json!({
            "current-context": "given",
            "clusters": [{ "name": "given", "cluster": cluster }],
            "users": [{ "name": "given", "user": in_kubes_order(config.auth_info.clone())? }],
            "contexts": [{ "name": "given", "context": context }],
        }))?;
        let mut kubeconfig = Kubeconfig::default();
        // Relative paths start from the folder of this name.
        kubeconfig
            .merge(file, &std::env::current_dir().unwrap_or_default().join("kube::Config"))?;
        // It names its own proxy, or has none.
        let environment = Environment { lookup: Box::new(|_| None), ..Environment::of_process() };
        let mut settings = resolve::settings(&kubeconfig, None, &environment)?;
        settings.headers.extend(config.headers.iter().cloned());
        Ok(settings)
    }
}

/// Leaves the one credential that kube would use, since kubectl's order is another.
fn in_kubes_order(mut user: AuthInfo) -> Result<AuthInfo> {
    let mut is_chosen = user.auth_provider.is_some();
    if is_chosen || user.username.is_none() || user.password.is_none() {
        user.username = None;
        user.password = None;
    }
    is_chosen |= user.username.is_some();
    user.token.take_if(|_| is_chosen);
    is_chosen |= user.token.is_some();
    user.token_file.take_if(|_| is_chosen);
    is_chosen |= user.token_file.is_some();
    user.exec.take_if(|_| is_chosen);
    if user.exec.as_ref().is_some_and(|it| it.drop_env.iter().flatten().next().is_some()) {
        return Err(Error::config("kube::Config: an exec plugin's drop_env is not supported"));
    }
    Ok(user)
}

fn as_pem(certificate: &[u8]) -> String {
    let text = BASE64_STANDARD.encode(certificate);
    format!("-----BEGIN CERTIFICATE-----\n{text}\n-----END CERTIFICATE-----\n")
}
