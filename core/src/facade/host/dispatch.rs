//! Written by `make bindings` from the declarations in core/src. Do not edit.

use super::context_calls::{Argument, ContextCalls};
use crate::client::RequestOptions;
use crate::object::Object;
use crate::{Error, Result};

impl ContextCalls {
    /// The one way in for every binding.
    pub async fn call(self, method: &str, arguments: Vec<String>, options: RequestOptions) -> Result<Option<Object>> {
        let texts = &mut arguments.into_iter();
        match method {
            "apply" => self.apply(Argument::take(texts)?, options).await.map(Some),
            "create" => self.create(Argument::take(texts)?, options).await.map(Some),
            "patch" => self.patch(Argument::take(texts)?, options).await.map(Some),
            "patch_named" => self.patch_named(Argument::take(texts)?, Argument::take(texts)?, Argument::take(texts)?, options).await.map(Some),
            "patch_object" => self.patch_object(Argument::take(texts)?, Argument::take(texts)?, options).await.map(Some),
            "delete_named" => self.delete_named(Argument::take(texts)?, Argument::take(texts)?, options).await,
            "delete_object" => self.delete_object(Argument::take(texts)?, options).await,
            "status" => self.status(Argument::take(texts)?, options).await.map(Some),
            "event" => self.event(Argument::take(texts)?, Argument::take(texts)?, Argument::take(texts)?).await.map(|()| None),
            _ => Err(Error::invalid(format!("a context has no call {method}"))),
        }
    }
}
