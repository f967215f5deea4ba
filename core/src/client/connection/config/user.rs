//! A kubeconfig's user, read as kubectl reads it: which forms conflict, which one wins, and whom it
//! impersonates.
//! <https://github.com/kubernetes/client-go/blob/v0.34.0/tools/clientcmd/validation.go>

use std::path::{PathBuf, is_separator};

use http::{HeaderMap, HeaderName, HeaderValue};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;

use super::Environment;
use super::kubeconfig::Entry;
use super::schema::{OidcConfig, User};
use super::token_store::{TokenStore, Tokens};
use crate::client::connection::credentials::{Issuer, Oidc, Pem, Plugin, Source, Stored};
use crate::client::connection::file;
use crate::client::connection::transport::Trust;
use crate::client::connection::url::{Login, Url, authorization};
use crate::{Error, Result};

/// The checks that kubectl makes even when the credentials will not be sent.
pub(super) fn check(entry: &Entry<User>) -> Result<()> {
    let user = &entry.value;
    let has_login = !user.username.is_empty() || !user.password.is_empty();
    if has_login && !user.token.is_empty() {
        return Err(Error::config("it has both a token and a username or password"));
    }
    if let Some((certificate, key)) = key_pair(entry)? {
        certificate.read("client-certificate")?;
        key.read("client-key")?;
    }
    match &user.exec {
        Some(_) if user.auth_provider.is_some() => {
            Err(Error::config("it has both exec and auth-provider"))
        }
        Some(exec) => Plugin::check(exec),
        None => Ok(()),
    }
}

/// Where the user's credentials come from. `cluster` is what an exec plugin may be told.
pub(super) fn source(
    entry: &Entry<User>,
    cluster: Value,
    environment: &Environment,
) -> Result<Source> {
    let user = &entry.value;
    if let Some(provider) = user.auth_provider.as_ref().filter(|it| it.name != "oidc") {
        return Err(Error::config(format!("auth-provider {:?} is not supported", provider.name))
            .advice("use an exec plugin, such as kubelogin or gke-gcloud-auth-plugin"));
    }
    let token_file = entry.path(&user.token_file);
    let authorization = match (user.token.as_str(), user.username.as_str()) {
        ("", "") => None,
        ("", _) if token_file.is_some() => {
            return Err(Error::config("it has both a tokenFile and a username"));
        }
        ("", name) => Some(Login { user: name.into(), password: user.password.clone() }.basic()?),
        (token, _) => Some(authorization("Bearer", token)?),
    };
    let stored = Stored { authorization, token_file, key_pair: key_pair(entry)? };
    let has_token = stored.authorization.is_some() || stored.token_file.is_some();
    if let Some(provider) = user.auth_provider.as_ref().filter(|_| !has_token) {
        let oidc = oidc(entry, &provider.config, stored, environment);
        return oidc.map(Source::Oidc).map_err(|error| error.context("auth-provider oidc"));
    }
    let has_stored = has_token || stored.key_pair.is_some();

    let plugin = user.exec.as_ref().map(|exec| {
        // A bare name is looked up in PATH.
        let path = entry.path(&exec.command).filter(|_| exec.command.contains(is_separator));
        Plugin::new(exec, path.unwrap_or_else(|| PathBuf::from(&exec.command)), cluster)
    });
    match plugin.transpose()? {
        _ if has_stored => Ok(Source::Stored(stored)),
        Some(_) if user.exec.as_ref().is_some_and(|exec| exec.interactive_mode == "Always") => {
            Err(Error::config("exec plugins get no terminal, and interactiveMode is Always"))
        }
        Some(plugin) => Ok(Source::Plugin(plugin)),
        // kubectl would prompt for a name and a password here.
        None => Err(Error::config("it has no credentials")
            .advice("give it a token, a client certificate or an exec plugin")),
    }
}

fn oidc(
    entry: &Entry<User>,
    config: &OidcConfig,
    beside: Stored,
    environment: &Environment,
) -> Result<Box<Oidc>> {
    if config.idp_issuer_url.is_empty() || config.client_id.is_empty() {
        return Err(Error::config("it needs idp-issuer-url and client-id"));
    }
    let url =
        Url::parse(&config.idp_issuer_url, &["https"]).map_err(|e| e.context("idp-issuer-url"))?;
    let trust = match (&*config.idp_certificate_authority_data, &*config.idp_certificate_authority)
    {
        ([], "") => Trust::System,
        // kubectl takes this one path from the working directory, and not from the file's.
        ([], path) => {
            let path = std::path::absolute(path).unwrap_or_else(|_| path.into());
            Trust::authority(&file::read("idp-certificate-authority", &path)?, Some(path))?
        }
        (data, _) => Trust::authority(data, None)?,
    };
    let names = ["HTTPS_PROXY", "https_proxy", "NO_PROXY", "no_proxy"];
    let variables = names.into_iter().filter_map(|it| Some((it, environment.var(it)?))).collect();
    let client = Login { user: config.client_id.clone(), password: config.client_secret.clone() };
    let tokens =
        Tokens { id_token: config.id_token.clone(), refresh_token: config.refresh_token.clone() };
    let store = entry.file.is_file().then(|| TokenStore {
        file: entry.file.clone(),
        user: entry.name.clone(),
        issuer_url: config.idp_issuer_url.clone(),
        client_id: config.client_id.clone(),
    });
    Ok(Box::new(Oidc::new(Issuer { url, client, trust, variables }, tokens, store, beside)))
}

fn key_pair(entry: &Entry<User>) -> Result<Option<(Pem, Pem)>> {
    let user = &entry.value;
    let pem = |field: &str, path: &str, data: &[u8]| match (entry.path(path), data) {
        (path, []) => Ok(path.map(Pem::File)),
        (None, data) => Ok(Some(Pem::Inline(data.to_vec()))),
        (Some(_), _) => Err(Error::config(format!("it sets both {field} and its -data form"))),
    };
    let certificate =
        pem("client-certificate", &user.client_certificate, &user.client_certificate_data)?;
    let Some(certificate) = certificate else { return Ok(None) };
    match pem("client-key", &user.client_key, &user.client_key_data)? {
        Some(key) => Ok(Some((certificate, key))),
        None => Err(Error::config("it has a client certificate but no client-key")),
    }
}

pub(super) fn impersonation(user: &User) -> Result<HeaderMap> {
    let mut fields = Vec::new();
    if !user.as_uid.is_empty() {
        fields.push(("uid".to_owned(), &user.as_uid));
    }
    fields.extend(user.as_groups.iter().map(|group| ("group".to_owned(), group)));
    for (key, values) in &user.as_user_extra {
        let key = utf8_percent_encode(key, NON_ALPHANUMERIC);
        fields.extend(values.iter().map(|value| (format!("extra-{key}"), value)));
    }
    if !user.as_user.is_empty() {
        fields.push(("user".to_owned(), &user.as_user));
    } else if !fields.is_empty() {
        return Err(Error::config("as-uid, as-groups and as-user-extra need `as`"));
    }

    let mut headers = HeaderMap::new();
    for (suffix, value) in fields {
        let name = HeaderName::try_from(format!("impersonate-{suffix}")).ok();
        let header = name.zip(HeaderValue::from_bytes(value.as_bytes()).ok());
        if header.is_none_or(|(name, value)| headers.try_append(name, value).is_err()) {
            return Err(Error::config(format!("the impersonated {suffix} does not fit a header")));
        }
    }
    Ok(headers)
}
