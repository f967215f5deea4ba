//! The core's handle on one election.

use std::sync::Arc;

use deckwatch::Leadership;

use crate::operation::{NativeOperation, start, start_wait};

#[derive(uniffi::Object)]
pub struct NativeLeadership(pub Leadership);

#[uniffi::export]
impl NativeLeadership {
    fn won(self: Arc<Self>) -> NativeOperation {
        start(async move { self.0.won().await })
    }

    fn is_leading(&self) -> bool {
        self.0.is_leading()
    }

    /// It ends with the error that says so.
    fn lost(self: Arc<Self>) -> NativeOperation {
        start(async move { Err::<(), _>(self.0.lost().await) })
    }

    fn release(self: Arc<Self>) -> NativeOperation {
        start_wait(async move { self.0.release().await })
    }
}
