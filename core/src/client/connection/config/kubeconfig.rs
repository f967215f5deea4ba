//! Kubeconfig files, merged: the first file to define a name or a value wins.
//! <https://github.com/kubernetes/client-go/blob/v0.34.0/tools/clientcmd/loader.go>

use std::collections::{HashMap, HashSet};
use std::path::{Component, Path, PathBuf};

use super::document;
use super::schema::{Cluster, Context, File, User};
use crate::client::connection::file;
use crate::{Error, Result};

#[derive(Default)]
pub(super) struct Kubeconfig {
    pub files: Vec<PathBuf>,
    pub current_context: String,
    pub clusters: HashMap<String, Entry<Cluster>>,
    pub users: HashMap<String, Entry<User>>,
    pub contexts: HashMap<String, Entry<Context>>,
}

/// A cluster, user or context, and the file that it came from.
pub(super) struct Entry<T> {
    pub value: T,
    pub name: String,
    label: String,
    pub file: PathBuf,
}

impl Kubeconfig {
    pub fn read(paths: &[PathBuf]) -> Result<Self> {
        let mut merged = Self::default();
        for path in paths {
            // Files named in it are read again later, when the working directory may differ.
            let path = std::path::absolute(path).unwrap_or_else(|_| path.clone());
            document::decode(&file::read("kubeconfig", &path)?)
                .and_then(|file| merged.merge(file, &path))
                .map_err(|error| error.context(format!("kubeconfig {}", path.display())))?;
            merged.files.push(path);
        }
        Ok(merged)
    }

    pub fn is_empty(&self) -> bool {
        self.current_context.is_empty() && self.contexts.is_empty() && self.clusters.is_empty()
    }

    /// An error about the merged whole.
    pub fn error(&self, problem: impl Into<String>) -> Error {
        let files: Vec<_> = self.files.iter().map(|file| file.display().to_string()).collect();
        Error::config(problem).context(format!("kubeconfig {}", files.join(", ")))
    }

    pub fn merge(&mut self, file: File, path: &Path) -> Result<()> {
        if !matches!((&*file.api_version, &*file.kind), ("" | "v1", "" | "Config")) {
            return Err(Error::config("its apiVersion and kind must be v1 and Config"));
        }
        if self.current_context.is_empty() {
            self.current_context = file.current_context;
        }
        let clusters = file.clusters.into_iter().map(|named| (named.name, named.cluster));
        let users = file.users.into_iter().map(|named| (named.name, named.user));
        let contexts = file.contexts.into_iter().map(|named| (named.name, named.context));
        add(&mut self.clusters, "cluster", clusters, path)?;
        add(&mut self.users, "user", users, path)?;
        add(&mut self.contexts, "context", contexts, path)
    }
}

fn add<T>(
    entries: &mut HashMap<String, Entry<T>>,
    what: &str,
    new: impl Iterator<Item = (String, T)>,
    file: &Path,
) -> Result<()> {
    let mut seen = HashSet::new();
    for (name, value) in new {
        let label = format!("{what} {name:?}");
        if !seen.insert(name.clone()) {
            return Err(Error::config(format!("{label} is defined twice")));
        }
        entries.entry(name.clone()).or_insert_with(|| Entry {
            value,
            name,
            label,
            file: file.to_owned(),
        });
    }
    Ok(())
}

impl<T> Entry<T> {
    /// Names this entry and its file in front of `error`.
    pub fn blame(&self, error: Error) -> Error {
        error.context(format!("kubeconfig {}: {}", self.file.display(), self.label))
    }

    /// Where a path written in this entry points; `None` if it is blank.
    pub fn path(&self, written: &str) -> Option<PathBuf> {
        if written.is_empty() {
            return None;
        }
        if Path::new(written).is_absolute() {
            return Some(written.into());
        }
        // kubectl cancels `..` by text, which differs from the system's way below a symlink.
        let mut resolved = PathBuf::new();
        for component in self.file.parent()?.join(written).components() {
            match component {
                Component::ParentDir => drop(resolved.pop()),
                other => resolved.push(other),
            }
        }
        Some(resolved)
    }
}
