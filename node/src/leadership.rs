//! The core's handle on one election.

use std::sync::Arc;

use napi_derive::napi;

use crate::operation::Operation;

#[napi]
pub struct Leadership(pub(crate) Arc<deckwatch::Leadership>);

#[napi]
impl Leadership {
    #[napi(catch_unwind)]
    pub fn won(&self) -> Operation {
        let leadership = self.0.clone();
        Operation::new(async move { leadership.won().await })
    }

    #[napi(catch_unwind)]
    pub fn is_leading(&self) -> bool {
        self.0.is_leading()
    }

    /// It ends with the error that says so.
    #[napi(catch_unwind)]
    pub fn lost(&self) -> Operation {
        let leadership = self.0.clone();
        Operation::new(async move { Err::<(), _>(leadership.lost().await) })
    }

    #[napi(catch_unwind)]
    pub fn release(&self) -> Operation {
        let leadership = self.0.clone();
        Operation::of_wait(async move { leadership.release().await })
    }
}
