//! Watches on what a host fetches or pushes.

use std::sync::Arc;

use deckwatch::Feed;
use deckwatch::host::{Options, duration, poll};

use crate::calls::NativeCalls;
use crate::values::Result;
use crate::watch::NativeWatch;

#[uniffi::export]
fn start_poll(
    fetch: Arc<NativeCalls>,
    key: String,
    every: f64,
    options: String,
) -> Result<NativeWatch> {
    let every = duration(every).map_err(|error| error.context("bad option `every`"))?;
    Ok(poll(fetch.0.function()?, &key, every, Options::from_json(&options)?)?.into())
}

#[derive(uniffi::Object)]
pub struct NativeFeed(Feed);

#[uniffi::export]
fn new_feed(key: String) -> Result<NativeFeed> {
    Ok(NativeFeed(Feed::new(&key)?))
}

#[uniffi::export]
impl NativeFeed {
    fn reset(&self, rows: String) -> Result<()> {
        Ok(self.0.reset(&rows)?)
    }

    fn put(&self, row: String) -> Result<()> {
        Ok(self.0.put(&row)?)
    }

    fn remove(&self, key: String) -> Result<()> {
        Ok(self.0.remove(&key)?)
    }

    fn fail(&self, cause: String) -> Result<()> {
        Ok(self.0.fail(&cause)?)
    }

    fn watch(&self, options: String) -> Result<NativeWatch> {
        Ok(self.0.watch(Options::from_json(&options)?)?.into())
    }

    fn shut(&self) {
        self.0.close();
    }
}
