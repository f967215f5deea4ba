//! Objects from the rows of a source that is not Kubernetes.

use std::str::FromStr;

use foldhash::HashSet;

use super::{MAX_OBJECT_BYTES, Object};
use crate::json::{self, FieldPath};
use crate::{Error, Result};

/// The field that names each row. Errors quote its value and nothing else of a row.
#[derive(Clone)]
pub(crate) struct RowKey {
    text: String,
    path: FieldPath,
}

impl FromStr for RowKey {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Ok(Self { text: text.to_owned(), path: text.parse()? })
    }
}

impl RowKey {
    /// One row, from a JSON object.
    pub(crate) fn row(&self, text: &str) -> Result<Object> {
        json::validate(text)?;
        self.keyed(text.trim_ascii()).map_err(|cause| Error::invalid(format!("the row {cause}")))
    }

    /// All the rows of a JSON array, or none.
    pub(crate) fn rows(&self, text: &str) -> Result<Vec<Object>> {
        json::validate(text)?;
        if !text.trim_ascii_start().starts_with('[') {
            return Err(Error::invalid("the rows are not a list"));
        }
        let keyed = |(at, row)| {
            self.keyed(row).map_err(|cause| Error::invalid(format!("row {at} {cause}")))
        };
        let rows: Vec<_> = json::elements(text).enumerate().map(keyed).collect::<Result<_>>()?;
        let mut keys = HashSet::default();
        if let Some(at) = rows.iter().position(|row| !keys.insert(row.key())) {
            let field = &self.text;
            let key = rows[at].key();
            return Err(Error::invalid(format!(
                "row {at} has a repeated key: {field} is {key:?} again"
            )));
        }
        Ok(rows)
    }

    fn keyed(&self, row: &str) -> Result<Object, String> {
        match self.path.scalars(row).as_slice() {
            _ if !row.starts_with('{') => Err("is not a mapping".into()),
            _ if row.len() > MAX_OBJECT_BYTES => {
                Err(format!("is larger than the limit of {} MiB", MAX_OBJECT_BYTES >> 20))
            }
            [key] if !key.is_empty() => {
                Object::from_valid_row(key, row).map_err(|it| it.to_string())
            }
            _ => Err(format!("has no key: {:?} must be one string or number", self.text)),
        }
    }
}
