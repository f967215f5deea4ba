//! The OIDC tokens of one user in one kubeconfig file, which kubectl reads and writes too.
//!
//! A write replaces the file in one step where it can, and changes no other value in it.

use std::fs::{self, File};
use std::io::ErrorKind::{PermissionDenied, ResourceBusy};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Deserialize;
use serde_json::Value;

use super::document;
use crate::client::connection::file;
use crate::{Error, Result};

const LOCK_TRIES: u32 = 40;
const LOCK_PAUSE: Duration = Duration::from_millis(50);

#[derive(Clone, Default, Deserialize, PartialEq)]
#[serde(default, rename_all = "kebab-case")]
pub(crate) struct Tokens {
    pub id_token: String,
    pub refresh_token: String,
}

#[derive(Clone, PartialEq)]
pub(crate) struct TokenStore {
    pub file: PathBuf,
    pub user: String,
    /// If the user comes to name others, its tokens are no longer ours to read or replace.
    pub issuer_url: String,
    pub client_id: String,
}

impl TokenStore {
    /// `None` if the file cannot be read now, or no longer has the user.
    pub fn read(&self) -> Option<Tokens> {
        let mut tree = document::parse(&file::read("kubeconfig", &self.file).ok()?).ok()?;
        Tokens::deserialize(&*self.provider_in(&mut tree)?).ok()
    }

    /// Returns what the file then holds, which is left as it is unless that was `old`.
    pub fn replace(&self, old: &Tokens, tokens: &Tokens) -> Result<Tokens> {
        let failure = |cause: io::Error| Error::config(cause.to_string());
        let replace = || -> Result<Tokens> {
            let _lock = LockFile::acquire(&self.file).map_err(failure)?;
            let mut tree = document::parse(&file::read("kubeconfig", &self.file)?)?;
            let provider =
                self.provider_in(&mut tree).ok_or_else(|| Error::config("its user is gone"))?;
            if let Some(newer) = Tokens::deserialize(&*provider).ok().filter(|it| it != old) {
                return Ok(newer);
            }
            provider["id-token"] = tokens.id_token.as_str().into();
            provider["refresh-token"] = tokens.refresh_token.as_str().into();
            write(&self.file, &document::to_yaml(&tree)?).map_err(failure)?;
            Ok(tokens.clone())
        };
        replace().map_err(|error| error.context(format!("cannot write {}", self.file.display())))
    }

    fn provider_in<'a>(&self, tree: &'a mut Value) -> Option<&'a mut Value> {
        let mut users = tree.get_mut("users")?.as_array_mut()?.iter_mut();
        let user = users.find(|it| it["name"] == *self.user)?;
        let is_ours = |it: &&mut Value| {
            it["idp-issuer-url"] == *self.issuer_url && it["client-id"] == *self.client_id
        };
        user.pointer_mut("/user/auth-provider/config").filter(is_ours)
    }
}

/// A file that is mounted singly, or is somebody else's, can only be written in place.
fn write(path: &Path, text: &str) -> io::Result<()> {
    match rename_over(path, text) {
        Err(it) if matches!(it.kind(), ResourceBusy | PermissionDenied) => fs::write(path, text),
        outcome => outcome,
    }
}

/// Follows a symbolic link, and keeps the file's mode and owner.
fn rename_over(path: &Path, text: &str) -> io::Result<()> {
    let path = fs::canonicalize(path)?;
    let old = File::options().write(true).open(&path)?.metadata()?;
    let mut new = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(&path))?;
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        fchown(new.as_file(), Some(old.uid()), Some(old.gid()))?;
    }
    new.as_file().set_permissions(old.permissions())?;
    new.write_all(text.as_bytes())?;
    new.as_file().sync_all()?;
    new.persist(path).map(drop).map_err(|failure| failure.error)
}

/// What kubectl holds while it changes a kubeconfig.
/// <https://github.com/kubernetes/client-go/blob/v0.34.0/tools/clientcmd/loader.go>
struct LockFile(PathBuf);

impl LockFile {
    fn acquire(file: &Path) -> io::Result<Self> {
        let path = file.with_added_extension("lock");
        for _ in 0..LOCK_TRIES {
            match File::create_new(&path) {
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {
                    std::thread::sleep(LOCK_PAUSE);
                }
                created => return created.map(|_| Self(path)),
            }
        }
        Err(io::Error::other(format!("{} exists", path.display())))
    }
}

impl Drop for LockFile {
    fn drop(&mut self) {
        _ = fs::remove_file(&self.0);
    }
}
