//! Lets a host wait for a Rust future, which it polls on threads of its own.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, channel};

use deckwatch::host::{Notifier, Objects, Operation};
use parking_lot::Mutex;

use crate::values::{NativeRow, Result, rows};

/// Freeing it gives the call up.
#[derive(uniffi::Object)]
pub struct NativeOperation(pub Operation<Objects>);

pub fn start<T: Into<Objects> + 'static>(
    future: impl Future<Output = deckwatch::Result<T>> + Send + 'static,
) -> NativeOperation {
    NativeOperation(Operation::new(future))
}

pub fn start_wait(wait: impl Future<Output = ()> + Send + 'static) -> NativeOperation {
    NativeOperation(Operation::of_wait(wait))
}

#[uniffi::export]
impl NativeOperation {
    fn poll(&self, notifier: Arc<NativeNotifier>, token: i64) -> Result<Option<Vec<NativeRow>>> {
        Ok(self.0.poll(&notifier.0, token.cast_unsigned())?.map(|objects| rows(&objects.0)))
    }

    fn stop(&self) {
        self.0.stop();
    }
}

#[derive(uniffi::Object)]
pub struct NativeNotifier(Notifier, Mutex<Receiver<()>>);

#[uniffi::export]
fn new_notifier() -> NativeNotifier {
    let (notify, woken) = channel();
    NativeNotifier(Notifier::new(move || _ = notify.send(())), Mutex::new(woken))
}

#[uniffi::export]
impl NativeNotifier {
    /// Blocks until an operation is woken.
    fn await_tokens(&self) -> Vec<i64> {
        _ = self.1.lock().recv();
        self.0.take().into_iter().map(u64::cast_signed).collect()
    }
}
