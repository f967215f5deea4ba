//! A `kube::Config` as a kubeconfig, so that it meets the same checks and the same transport.

use std::fmt;
use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;

use super::kubeconfig::Kubeconfig;
use super::{Environment, Settings, document, resolve};
use crate::Result;

/// Its `Debug` shows nothing, as kube's shows an auth provider's tokens and a plugin's variables.
#[derive(Clone)]
pub(crate) struct GivenConfig(pub Box<kube::Config>);

impl fmt::Debug for GivenConfig {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("kube::Config").finish_non_exhaustive()
    }
}

impl GivenConfig {
    pub(in crate::client::connection) fn settings(
        &self,
        environment: &Environment,
    ) -> Result<Settings> {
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
            (None, Some(roots)) => {
                let bundle: String = roots.iter().map(|it| as_pem(it)).collect();
                cluster["certificate-authority-data"] = BASE64_STANDARD.encode(bundle).into();
            }
            (None, None) => {}
        }
        let context =
            json!({ "cluster": "given", "user": "given", "namespace": config.default_namespace });
        let file = document::decode_tree(json!({
            "current-context": "given",
            "clusters": [{ "name": "given", "cluster": cluster }],
            "users": [{ "name": "given", "user": config.auth_info }],
            "contexts": [{ "name": "given", "context": context }],
        }))?;
        let mut kubeconfig = Kubeconfig::default();
        kubeconfig.merge(file, Path::new("kube::Config"))?;
        let mut settings = resolve::settings(&kubeconfig, None, environment)?;
        settings.headers.extend(config.headers.iter().cloned());
        Ok(settings)
    }
}

fn as_pem(certificate: &[u8]) -> String {
    let text = BASE64_STANDARD.encode(certificate);
    format!("-----BEGIN CERTIFICATE-----\n{text}\n-----END CERTIFICATE-----\n")
}
