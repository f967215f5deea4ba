//! Watches on what JavaScript fetches or pushes.

use deckwatch::host::{self, Options, duration};
use napi::Result;
use napi_derive::napi;

use crate::calls::Calls;
use crate::throwing;
use crate::watch::Watch;

#[napi(catch_unwind)]
pub fn poll(fetch: &Calls, key: String, every: f64, options: String) -> Result<Watch> {
    throwing(|| {
        let every = duration(every).map_err(|error| error.context("bad option `everyMs`"))?;
        let options = Options::from_camel_case(&options)?;
        host::poll(fetch.0.function()?, &key, every, options).map(Watch::from)
    })
}

#[napi]
pub struct Feed(deckwatch::Feed);

#[napi(catch_unwind)]
pub fn source(key: String) -> Result<Feed> {
    throwing(|| deckwatch::Feed::new(&key).map(Feed))
}

#[napi]
impl Feed {
    #[napi(catch_unwind)]
    pub fn reset(&self, rows: String) -> Result<()> {
        throwing(|| self.0.reset(&rows))
    }

    #[napi(catch_unwind)]
    pub fn put(&self, row: String) -> Result<()> {
        throwing(|| self.0.put(&row))
    }

    #[napi(catch_unwind)]
    pub fn remove(&self, key: String) -> Result<()> {
        throwing(|| self.0.remove(&key))
    }

    #[napi(catch_unwind)]
    pub fn fail(&self, cause: String) -> Result<()> {
        throwing(|| self.0.fail(&cause))
    }

    #[napi(catch_unwind)]
    pub fn watch(&self, options: String) -> Result<Watch> {
        throwing(|| self.0.watch(Options::from_camel_case(&options)?).map(Watch::from))
    }

    #[napi(catch_unwind)]
    pub fn close(&self) {
        self.0.close();
    }
}
