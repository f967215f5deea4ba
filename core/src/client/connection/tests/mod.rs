//! Tests through `Connection`, against files and loopback servers that they set up.

mod credentials;
mod in_cluster;
mod kubeconfig;
#[cfg(unix)]
mod plugins;
mod proxies;
mod server;
mod tls;
mod transport;
mod websockets;

use std::collections::HashMap;
use std::ffi::OsString;
use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use bytes::Bytes;
use http::{Request, Response};
use serde_json::{Value, json};
use tempfile::TempDir;

use super::config::{self, Environment};
use super::{Connection, ResponseBody, SendError};
use crate::{Error, ErrorKind, Result};

/// A home directory and an environment, apart from the real ones.
struct Home {
    directory: TempDir,
    variables: HashMap<&'static str, OsString>,
}

impl Home {
    fn new() -> Self {
        Self { directory: TempDir::new().unwrap(), variables: HashMap::new() }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.directory.path().join(name)
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, contents).unwrap();
        path
    }

    fn set(&mut self, name: &'static str, value: impl Into<OsString>) {
        self.variables.insert(name, value.into());
    }

    fn load(&self, file: Option<PathBuf>, context: Option<&str>) -> Result<Connection> {
        let variables = self.variables.clone();
        let environment = Environment {
            lookup: Box::new(move |name| variables.get(name).cloned()),
            home: self.directory.path().to_owned(),
            service_account: self.path("account"),
        };
        config::load(file.as_deref(), context, &environment).map(Connection::new)
    }

    fn open(&self, contents: impl AsRef<[u8]>) -> Result<Connection> {
        self.load(Some(self.write("kubeconfig", contents)), None)
    }

    fn connect(&self, cluster: Value, user: Value) -> Connection {
        self.open(kubeconfig(cluster, user).to_string()).unwrap()
    }
}

fn kubeconfig(cluster: Value, user: Value) -> Value {
    json!({
        "current-context": "main",
        "clusters": [{"name": "c", "cluster": cluster}],
        "users": [{"name": "u", "user": user}],
        "contexts": [{"name": "main", "context": {"cluster": "c", "user": "u"}}],
    })
}

fn token() -> Value {
    json!({"token": "SECRET"})
}

async fn get(connection: &Connection, path: &str) -> Result<Response<ResponseBody>, SendError> {
    connection.send(Request::get(path).body(Bytes::new()).unwrap()).await
}

/// Moves the virtual clock, and lets it run again for the sake of real sockets.
async fn skip(time: Duration) {
    tokio::time::pause();
    tokio::time::advance(time).await;
    tokio::time::resume();
}

#[track_caller]
fn assert_error(error: &Error, kind: ErrorKind, parts: &[&str]) {
    assert_eq!(error.kind(), kind, "{error}");
    for part in parts {
        assert!(error.to_string().contains(part), "{part:?} is not in: {error}");
    }
    assert!(!format!("{error:?}").contains("SECRET"), "{error}");
}
