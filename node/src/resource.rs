//! The core's handle for requests.

use std::sync::Arc;

use deckwatch::host::{self, Options};
use napi::Result;
use napi_derive::napi;

use crate::operation::Operation;
use crate::throwing;

#[napi]
pub struct Resource(pub(crate) deckwatch::Resource);

#[napi]
impl Resource {
    #[napi(catch_unwind)]
    pub fn send(
        &self,
        verb: String,
        name: Option<String>,
        body: String,
        options: String,
    ) -> Operation {
        let resource = self.0.clone();
        Operation::new(async move {
            let options = Options::from_camel_case(&options)?;
            resource.send(verb.parse()?, name.as_deref(), body, options).await
        })
    }

    #[napi(catch_unwind)]
    pub fn list(&self, options: String) -> Operation {
        let resource = self.0.clone();
        Operation::new(async move { resource.list(Options::from_camel_case(&options)?).await })
    }

    #[napi(catch_unwind)]
    pub fn modify(&self, name: String, options: String) -> Result<Modification> {
        let options = throwing(|| Options::from_camel_case(&options))?;
        Ok(Modification(Arc::new(host::Modification::new(self.0.clone(), &name, options))))
    }

    #[napi(catch_unwind)]
    pub fn modify_named_in(&self, body: String, options: String) -> Result<Modification> {
        let made = throwing(|| {
            host::Modification::of_body(self.0.clone(), &body, Options::from_camel_case(&options)?)
        });
        Ok(Modification(Arc::new(made?)))
    }

    #[napi(catch_unwind)]
    pub fn is_kind(&self, name: String) -> bool {
        self.0.is_kind(&name)
    }
}

#[napi]
pub struct Modification(Arc<host::Modification>);

#[napi]
impl Modification {
    #[napi(catch_unwind)]
    pub fn read(&self) -> Operation {
        let modification = self.0.clone();
        Operation::new(async move { modification.read().await })
    }

    #[napi(catch_unwind)]
    pub fn write_body(
        &self,
        edited: String,
        returned: Option<String>,
        knowns: Vec<String>,
    ) -> Operation {
        let modification = self.0.clone();
        Operation::new(async move {
            modification.write_body(&edited, returned.as_deref(), &knowns).await
        })
    }
}
