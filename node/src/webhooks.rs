//! The core's server of admission webhooks.

use deckwatch::host::Options;
use napi::Result;
use napi_derive::napi;

use crate::calls::Calls;
use crate::throwing;

#[napi]
pub struct Webhooks(pub(crate) deckwatch::Webhooks);

#[napi(catch_unwind)]
pub fn new_webhooks(options: String) -> Result<Webhooks> {
    throwing(|| deckwatch::Webhooks::new(Options::from_camel_case(&options)?).map(Webhooks))
}

#[napi]
impl Webhooks {
    #[napi(catch_unwind)]
    pub fn route(&self, path: String, mutates: bool, calls: &Calls) -> Result<()> {
        let add = if mutates { deckwatch::Webhooks::mutate } else { deckwatch::Webhooks::validate };
        throwing(|| add(&self.0, &path, calls.0.function()?).map(drop))
    }
}
