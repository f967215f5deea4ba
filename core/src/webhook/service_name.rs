//! The Service that the API server calls, and the names that follow from it.

use std::fmt;

use serde_json::Value;

use crate::client::check_namespace;
use crate::{Error, Result};

#[derive(Clone, Debug)]
pub(crate) struct ServiceName {
    pub namespace: String,
    pub name: String,
}

impl ServiceName {
    /// `text` is in `home`, unless it is `namespace/name`.
    pub(crate) fn parse(text: &str, home: &str) -> Result<Self> {
        let (namespace, name) = text.split_once('/').unwrap_or((home, text));
        let is_label =
            |it: &str| check_namespace(it).is_ok() && !it.starts_with('-') && !it.ends_with('-');
        if !is_label(namespace) || !is_label(name) {
            let cause = format!("{text:?} is not a Service like \"ops/db-webhooks\"");
            return Err(Error::bad_option("service", cause));
        }
        Ok(Self { namespace: namespace.into(), name: name.into() })
    }

    /// The name that the API server expects in the certificate.
    /// <https://kubernetes.io/docs/reference/access-authn-authz/extensible-admission-controllers/#service-reference>
    pub(crate) fn host(&self) -> String {
        format!("{}.{}.svc", self.name, self.namespace)
    }

    pub(crate) fn secret(&self) -> String {
        format!("{}-tls", self.name)
    }

    /// Configurations have no namespace, so their name holds the Service's.
    pub(crate) fn configuration(&self) -> String {
        format!("{}.{}", self.name, self.namespace)
    }

    pub(super) fn is_called_by(&self, client_config: &Value) -> bool {
        let service = &client_config["service"];
        service["name"] == *self.name && service["namespace"] == *self.namespace
    }
}

impl fmt::Display for ServiceName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.namespace, self.name)
    }
}
