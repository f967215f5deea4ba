//! Calls to admission and conversion webhooks.
//!
//! - No call is made while the store is locked, so a handler may use the fake.
//! - Only loopback is dialled, and only a certificate from the `caBundle` is trusted.
//! - A Service leads to the `Webhooks` that run for it on this fake. One that never had any is skipped.

mod admission;
mod calling;
mod conversion;

pub(super) use self::admission::{Attempt, Stage, is_reviewed};
pub(super) use self::calling::Endpoints;
