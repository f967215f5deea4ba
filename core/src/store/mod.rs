//! Cached objects, their indexes, and the mailboxes of subscribers. Nothing here does I/O.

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
pub(crate) use view::{Cause, Delta, Listing, Sink, View, ViewChange, ViewOptions};
