//! The core's server of admission webhooks.

use std::sync::Arc;

use deckwatch::Webhooks;
use deckwatch::host::Options;

use crate::calls::NativeCalls;
use crate::values::Result;

#[derive(uniffi::Object)]
pub struct NativeWebhooks(pub Webhooks);

#[uniffi::export]
fn new_webhooks(options: String) -> Result<NativeWebhooks> {
    Ok(NativeWebhooks(Webhooks::new(Options::from_json(&options)?)?))
}

#[uniffi::export]
impl NativeWebhooks {
    fn route(&self, path: String, mutates: bool, calls: Arc<NativeCalls>) -> Result<()> {
        let add = if mutates { Webhooks::mutate } else { Webhooks::validate };
        Ok(add(&self.0, &path, calls.0.function()?).map(drop)?)
    }
}
