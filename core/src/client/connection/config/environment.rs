//! Configuration reads the process only through this value, so tests can supply their own.

use std::env;
use std::ffi::OsString;
use std::path::PathBuf;

type Lookup = Box<dyn Fn(&str) -> Option<OsString>>;

pub(crate) struct Environment {
    pub lookup: Lookup,
    pub home: PathBuf,
    /// Where a pod's token, CA and namespace are mounted.
    pub service_account: PathBuf,
}

impl Environment {
    pub fn of_process() -> Self {
        Self {
            lookup: Box::new(|name| env::var_os(name)),
            home: home(),
            service_account: "/var/run/secrets/kubernetes.io/serviceaccount".into(),
        }
    }

    /// A variable's value; an empty one counts as unset.
    pub fn var_os(&self, name: &str) -> Option<OsString> {
        (self.lookup)(name).filter(|value| !value.is_empty())
    }

    pub fn var(&self, name: &str) -> Option<String> {
        self.var_os(name).map(|value| value.to_string_lossy().into_owned())
    }
}

fn home() -> PathBuf {
    // Windows has three candidates, and kubectl takes the first that holds a kubeconfig.
    if cfg!(windows) {
        let on_drive = env::var_os("HOMEDRIVE").zip(env::var_os("HOMEPATH"));
        let on_drive = on_drive.map(|(drive, path)| OsString::from_iter([drive, path]));
        let mut homes = [env::var_os("HOME"), on_drive].into_iter().flatten().map(PathBuf::from);
        if let Some(home) = homes.find(|home| home.join(".kube").join("config").exists()) {
            return home;
        }
    }
    env::home_dir().unwrap_or_default()
}
