//! Exec plugins: programs that print an `ExecCredential`. Each run has a time limit.
//! <https://github.com/kubernetes/client-go/blob/v0.34.0/plugin/pkg/client/auth/exec/exec.go>

use std::path::PathBuf;
use std::process::Command;
use std::time::{Duration, SystemTime};

use serde::Deserialize;
use serde_json::{Value, json};

use super::{Credential, certificate, process};
use crate::client::connection::config::document;
use crate::client::connection::config::schema::Exec;
use crate::client::connection::url::authorization;
use crate::{Error, ErrorKind, Result};

const V1: &str = "client.authentication.k8s.io/v1";
const V1_BETA: &str = "client.authentication.k8s.io/v1beta1";
const TIMEOUT: Duration = Duration::from_secs(25);
const STDERR_CHARS: usize = 2000;

pub(crate) struct Plugin {
    exec: Exec,
    program: PathBuf,
    /// The value of `KUBERNETES_EXEC_INFO`.
    info: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ExecCredential {
    api_version: String,
    kind: String,
    status: ExecCredentialStatus,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ExecCredentialStatus {
    token: String,
    client_certificate_data: String,
    client_key_data: String,
    expiration_timestamp: Option<String>,
}

impl Plugin {
    /// Checks that the required fields are there.
    pub fn check(exec: &Exec) -> Result<()> {
        let problem = match exec.interactive_mode.as_str() {
            _ if exec.command.is_empty() => "exec needs a command",
            _ if exec.api_version.is_empty() => "exec needs an apiVersion",
            _ if exec.env.iter().any(|var| var.name.is_empty()) => "exec has an env with no name",
            "Never" | "IfAvailable" | "Always" => return Ok(()),
            "" if exec.api_version != V1 => return Ok(()),
            _ => "exec needs an interactiveMode of Never, IfAvailable or Always",
        };
        Err(Error::config(problem))
    }

    pub fn new(exec: &Exec, program: PathBuf, cluster: Value) -> Result<Self> {
        if exec.api_version != V1 && exec.api_version != V1_BETA {
            let found = &exec.api_version;
            return Err(Error::config(format!("exec's apiVersion {found:?} is not supported"))
                .advice(format!("use {V1} or {V1_BETA}")));
        }
        let spec = match exec.provide_cluster_info {
            true => json!({"interactive": false, "cluster": cluster}),
            false => json!({"interactive": false}),
        };
        let info = json!({"apiVersion": exec.api_version, "kind": "ExecCredential", "spec": spec});
        Ok(Self { exec: exec.clone(), program, info: info.to_string() })
    }

    /// Runs the plugin, blocking until it ends, times out or is unwanted.
    pub(super) fn run(&self, is_unwanted: &dyn Fn() -> bool) -> Result<Credential> {
        self.attempt(is_unwanted).map_err(|error| {
            let doing = format!("exec plugin {}", self.program.display());
            error.with_kind(ErrorKind::Unauthorized).context(doing)
        })
    }

    fn attempt(&self, is_unwanted: &dyn Fn() -> bool) -> Result<Credential> {
        // `Command` alone would search the plugin's PATH, not ours, and miss `.cmd` on Windows.
        let program = which::which(&self.program).map_err(|_| {
            let error = Error::config("no such executable was found");
            match printable(&self.exec.install_hint).as_str() {
                "" => error,
                hint => error.advice(hint),
            }
        })?;
        let mut command = Command::new(program);
        command.args(&self.exec.args);
        command.envs(self.exec.env.iter().map(|var| (&var.name, &var.value)));
        command.env("KUBERNETES_EXEC_INFO", &self.info);
        let output = process::run(command, TIMEOUT, is_unwanted)
            .map_err(|cause| Error::config(format!("cannot start it: {cause}")))?;

        let reply = document::decode::<ExecCredential>(&output.stdout);
        let stderr = self.redact(&output, reply.as_ref().ok());
        let credential = match output.failure {
            Some(failure) => Err(Error::config(failure)),
            None => reply.and_then(|r| self.accept(r)).map_err(|e| e.context("bad output")),
        };
        credential.map_err(|error| match stderr.as_str() {
            "" => error,
            stderr => error.advice(format!("its stderr: {stderr}")),
        })
    }

    fn accept(&self, reply: ExecCredential) -> Result<Credential> {
        let ExecCredential { api_version, kind, status } = reply;
        let expected = &self.exec.api_version;
        if api_version != *expected {
            let problem = format!("apiVersion is {api_version:?}, and must be {expected:?}");
            return Err(Error::config(problem));
        }
        if !matches!(kind.as_str(), "" | "ExecCredential") {
            return Err(Error::config("kind must be ExecCredential"));
        }
        let authorization = match status.token.as_str() {
            "" => None,
            token => Some(authorization("Bearer", token)?),
        };
        let certificate = match (&*status.client_certificate_data, &*status.client_key_data) {
            ("", "") if authorization.is_some() => None,
            ("", _) | (_, "") => {
                return Err(Error::config("status needs a token, or a certificate and its key"));
            }
            (chain, key) => Some(certificate::parse("client", chain.as_bytes(), key.as_bytes())?),
        };
        let expires = status.expiration_timestamp.map(|text| text.parse::<jiff::Timestamp>());
        let expires = expires
            .transpose()
            .map_err(|_| Error::config("expirationTimestamp must be an RFC 3339 time"))?;
        // Plugins written in Go print year 1 for "never".
        let expires = expires.filter(|time| time.as_second() >= 0).map(SystemTime::from);
        Ok(Credential { authorization, certificate, expires, generation: 0 })
    }

    /// The end of `stderr`, less the secrets that we know of: a traced script echoes them all.
    fn redact(&self, output: &process::Output, reply: Option<&ExecCredential>) -> String {
        // Output that cannot be read may have a secret anywhere.
        let unread = reply.map_or(String::from_utf8_lossy(&output.stdout), |_| "".into());
        let words = unread.split(|it: char| !it.is_alphanumeric() && !"._~+/=-".contains(it));

        let Exec { args, env, .. } = &self.exec;
        let joined = args.iter().filter_map(|arg| arg.split_once('='));
        let apart = args.iter().zip(args.iter().skip(1)).map(|(flag, value)| (&**flag, &**value));
        let apart = apart.filter(|(flag, _)| flag.starts_with('-') && !flag.contains('='));
        let named = env.iter().map(|var| (&*var.name, &*var.value)).chain(joined).chain(apart);
        let given = named.filter(|(name, _)| sounds_secret(name)).map(|(_, value)| value);

        let printed = reply.iter().flat_map(|r| [&*r.status.token, &*r.status.client_key_data]);

        let mut text = String::from_utf8_lossy(&output.stderr).into_owned();
        let suspect = words.filter(|word| word.len() >= 8).take(256);
        for secret in
            given.chain(printed).chain(suspect).flat_map(str::lines).filter(|line| line.len() > 3)
        {
            text = text.replace(secret, "[redacted]");
        }
        let excess = text.chars().count().saturating_sub(STDERR_CHARS);
        printable(&text.chars().skip(excess).collect::<String>())
    }
}

fn sounds_secret(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    ["secret", "token", "pass", "key"].iter().any(|word| name.contains(word))
}

/// Drops the control characters that could drive the reader's terminal.
fn printable(text: &str) -> String {
    text.trim().replace(|c: char| c.is_control() && c != '\n' && c != '\t', "")
}
