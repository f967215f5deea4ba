//! The verbs of requests, and their names.

use std::fmt;

use crate::{Error, Result};

/// What is done to one object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Verb {
    /// Read it.
    Get,
    /// Make it.
    Create,
    /// Write it whole.
    Replace,
    /// Change a part of it.
    Patch,
    /// Server-side apply.
    Apply,
    /// Delete it.
    Delete,
}

impl Verb {
    const NAMED: [(Self, &str); 6] = [
        (Self::Get, "get"),
        (Self::Create, "create"),
        (Self::Replace, "replace"),
        (Self::Patch, "patch"),
        (Self::Apply, "apply"),
        (Self::Delete, "delete"),
    ];

    pub(super) fn in_rbac(self) -> String {
        match self {
            Self::Replace => "update".into(),
            Self::Apply => "patch and create".into(),
            other => other.to_string(),
        }
    }
}

impl fmt::Display for Verb {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(Self::NAMED[*self as usize].1)
    }
}

impl std::str::FromStr for Verb {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let found = Self::NAMED.iter().find(|(_, name)| *name == text).map(|(verb, _)| *verb);
        found.ok_or_else(|| Error::invalid(format!("{text:?} is not a verb")))
    }
}
