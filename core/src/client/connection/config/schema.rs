//! The kubeconfig format. As in kubectl, every field is optional and a blank one is absent.
//! <https://github.com/kubernetes/client-go/blob/v0.34.0/tools/clientcmd/api/v1/types.go>
//!
//! Nothing here derives `Debug`, because much of it is secret.

use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::de::{Error, Unexpected};
use serde::{Deserialize, Deserializer};
use serde_json::Value;

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct File {
    #[serde(rename = "apiVersion")]
    pub api_version: String,
    pub kind: String,
    #[serde(rename = "current-context")]
    pub current_context: String,
    pub clusters: Vec<NamedCluster>,
    pub users: Vec<NamedUser>,
    pub contexts: Vec<NamedContext>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct NamedCluster {
    pub name: String,
    pub cluster: Cluster,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct NamedUser {
    pub name: String,
    pub user: User,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct NamedContext {
    pub name: String,
    pub context: Context,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct NamedExtension {
    pub name: String,
    pub extension: Value,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Context {
    pub cluster: String,
    pub user: String,
    pub namespace: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub(crate) struct Cluster {
    pub server: String,
    pub tls_server_name: String,
    pub insecure_skip_tls_verify: bool,
    pub certificate_authority: String,
    #[serde(deserialize_with = "base64")]
    pub certificate_authority_data: Vec<u8>,
    pub proxy_url: String,
    pub disable_compression: bool,
    pub extensions: Vec<NamedExtension>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub(crate) struct User {
    pub client_certificate: String,
    #[serde(deserialize_with = "base64")]
    pub client_certificate_data: Vec<u8>,
    pub client_key: String,
    #[serde(deserialize_with = "base64")]
    pub client_key_data: Vec<u8>,
    pub token: String,
    #[serde(rename = "tokenFile")]
    pub token_file: String,
    pub username: String,
    pub password: String,
    #[serde(rename = "as")]
    pub as_user: String,
    pub as_uid: String,
    pub as_groups: Vec<String>,
    pub as_user_extra: BTreeMap<String, Vec<String>>,
    pub auth_provider: Option<AuthProvider>,
    pub exec: Option<Exec>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct AuthProvider {
    pub name: String,
    pub config: OidcConfig,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub(crate) struct OidcConfig {
    pub idp_issuer_url: String,
    pub idp_certificate_authority: String,
    #[serde(deserialize_with = "base64")]
    pub idp_certificate_authority_data: Vec<u8>,
    pub client_id: String,
    pub client_secret: String,
    pub id_token: String,
    pub refresh_token: String,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Exec {
    pub api_version: String,
    pub command: String,
    pub args: Vec<String>,
    pub env: Vec<Variable>,
    pub install_hint: String,
    pub provide_cluster_info: bool,
    pub interactive_mode: String,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub(crate) struct Variable {
    pub name: String,
    pub value: String,
}

fn base64<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<u8>, D::Error> {
    let unwrapped = String::deserialize(deserializer)?.replace(['\r', '\n'], "");
    let decoded = BASE64_STANDARD.decode(unwrapped);
    decoded.map_err(|_| D::Error::invalid_value(Unexpected::Other("text"), &"base64"))
}
