//! Cached objects, their indexes, and the mailboxes of subscribers. Nothing here does I/O.
//!
//! - Folding a subscriber's events gives the view's contents, with no gap or repeat after the snapshot.
//! - A relist yields only the differences. A name with a new uid is a deletion, then an addition.
//! - A slow subscriber holds up no other. Past its budget, its events are merged or it gets an error.

mod backlog;
mod event;
mod health;
mod index;
mod mailbox;
mod projection;
mod table;
mod view;

pub(crate) use backlog::Backlog;
pub use event::{Event, EventKind};
pub(crate) use health::Contact;
pub use health::{Health, HealthState};
pub use mailbox::OnLag;
pub(crate) use mailbox::{Mailbox, MailboxOptions};
pub(crate) use projection::Projection;
pub(crate) use table::Table;
pub(crate) use view::{
    Cause, Coverage, Delta, Listing, NamespaceSelector, Sink, View, ViewChange, ViewOptions,
};
