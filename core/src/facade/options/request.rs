//! Options of the requests that read and write objects.

use serde::Deserialize;

use super::{Options, Selection, setters, text_setters};
use crate::Result;
use crate::client::{FieldValidation, PatchType, Propagation, RequestOptions, check_namespace};
use crate::selector::Query;

impl Options for RequestOptions {}

impl RequestOptions {
    text_setters! {
        /// The namespace, unless the body or the key names one.
        namespace;
        /// A subresource, such as `status` or `scale`.
        subresource;
        /// Who owns the fields that are written: by default the controller's or the connection's name.
        field_manager;
        /// Deletes only the object with this uid.
        uid;
        /// Deletes only this version.
        resource_version;
    }

    setters! {
        /// Has the server check the write, and store nothing.
        dry_run: bool;
        /// How a patch is read.
        patch_type: PatchType;
        /// Lets an apply take fields from other managers.
        force: bool;
        /// What a deletion does to owned objects.
        propagation: Propagation;
        /// The seconds that a deleted object has to shut down.
        grace_period: u32;
        /// Whether a reconcile's primary owns what it creates or applies. The default is that it does.
        owned: bool;
        /// Lets a reconcile's apply take over an object that has no controller.
        adopt: bool;
        /// Makes each top-level field of a status exactly the value given.
        replace: bool;
        /// What the server does about an unknown field. By default it refuses the write.
        field_validation: FieldValidation;
    }
}

/// Options for [`Resource::list`](crate::Resource::list).
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ListOptions {
    namespace: Option<String>,
    labels: Selection,
    fields: Selection,
}

impl Options for ListOptions {}

impl ListOptions {
    text_setters! {
        /// The namespace, in place of the resource's.
        namespace;
    }

    super::selector_setters!();

    pub(crate) fn query(&self, home: Option<&str>) -> Result<Query> {
        let namespace = self.namespace.as_deref().or(home);
        namespace.map_or(Ok(()), check_namespace)?;
        Ok(Query {
            namespace: namespace.map(String::from),
            labels: self.labels.labels()?,
            fields: self.fields.fields()?,
        })
    }
}
