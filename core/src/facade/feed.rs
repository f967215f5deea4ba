//! The handle on rows that a program pushes.

use std::fmt;
use std::sync::{Arc, Weak};
use std::time::SystemTime;

use parking_lot::Mutex;

use super::{SourceOptions, Watch};
use crate::object::{Object, Packer, RowKey};
use crate::runtime::Runtime;
use crate::store::{Cause, Contact, Delta, Health, HealthState, Listing, Projection, Table, View};
use crate::{Error, Result};

/// Rows that the program pushes, and that any number of watches follow.
///
/// A write shows in every watch by the time it returns, and one that fails changes nothing. The
/// watches sync at the first write. Clones are the same handle.
#[derive(Clone)]
pub struct Feed(Arc<FeedInner>);

struct FeedInner {
    key_path: String,
    key: RowKey,
    state: Mutex<FeedState>,
}

#[derive(Default)]
struct FeedState {
    /// `None` until the first write.
    rows: Option<Table>,
    packer: Packer,
    views: Vec<Weak<View>>,
    health: Health,
    contact: Contact,
    closed: bool,
}

impl Feed {
    /// An empty feed whose rows are named by the field path `key`.
    pub fn new(key: &str) -> Result<Self> {
        Ok(Self(Arc::new(FeedInner {
            key_path: key.to_owned(),
            key: key.parse()?,
            state: Mutex::default(),
        })))
    }

    /// Makes it hold exactly the rows of this JSON array. Subscribers hear the differences.
    pub fn reset(&self, rows: &str) -> Result<()> {
        let rows = self.0.key.rows(rows)?;
        self.write(|state| {
            let mut table = Table::default();
            for row in rows {
                table.insert(state.intern(row));
            }
            state.health = Health::default();
            state.replace(table);
        })
    }

    /// Adds or replaces one row, given as a JSON object.
    pub fn put(&self, row: &str) -> Result<()> {
        let row = self.0.key.row(row)?;
        self.write(|state| {
            let object = state.intern(row);
            state.change(|rows| {
                rows.insert(object.clone());
                Some(Delta { object, deleted: false })
            });
        })
    }

    /// Removes the row with this key, if there is one.
    pub fn remove(&self, key: &str) -> Result<()> {
        self.write(|state| {
            state.change(|rows| Some(Delta { object: rows.remove(key)?, deleted: true }))
        })
    }

    /// Says that the rows may be stale. Watches are `retrying` with this cause until a reset.
    pub fn fail(&self, cause: &str) -> Result<()> {
        let mut state = self.open()?;
        if state.health.error.is_none() {
            tracing::warn!("the {self} is not current: {cause}");
        }
        state.health = Health::new(HealthState::Retrying, Some(Error::unavailable(cause)));
        state.views().iter().for_each(|view| view.report(None, &state.health, &state.contact));
        Ok(())
    }

    /// A new watch on its rows.
    pub fn watch(&self, options: SourceOptions) -> Result<Watch> {
        let options = options.keeping_key(&self.0.key_path).view(self.to_string())?;
        let view = Arc::new(View::new(options));
        let mut state = self.open()?;
        view.report(None, &state.health, &state.contact);
        state.fill(&view);
        state.views.push(Arc::downgrade(&view));
        Ok(Watch::new(view, Runtime::current()?, None, self.clone()))
    }

    /// Frees the rows and closes its watches. Closing twice is harmless.
    pub fn close(&self) {
        let mut state = std::mem::replace(
            &mut *self.0.state.lock(),
            FeedState { closed: true, ..FeedState::default() },
        );
        state.views().iter().for_each(|view| view.close(Error::closed("the feed")));
    }

    fn open(&self) -> Result<parking_lot::MutexGuard<'_, FeedState>> {
        Some(self.0.state.lock())
            .filter(|state| !state.closed)
            .ok_or_else(|| Error::closed("the feed"))
    }

    fn write(&self, change: impl FnOnce(&mut FeedState)) -> Result<()> {
        let mut state = self.open()?;
        state.contact.set(Some(SystemTime::now()));
        change(&mut state);
        Ok(())
    }
}

impl FeedState {
    fn views(&mut self) -> Vec<Arc<View>> {
        self.views.retain(|view| view.upgrade().is_some_and(|view| !view.is_closed()));
        self.views.iter().filter_map(Weak::upgrade).collect()
    }

    fn intern(&mut self, row: Object) -> Object {
        let held = self.rows.as_ref().and_then(|rows| rows.get(row.key())).filter(|it| **it == row);
        held.cloned().unwrap_or_else(|| self.packer.pack(row))
    }

    fn replace(&mut self, rows: Table) {
        self.rows = Some(rows);
        if self.health.error.is_none() {
            self.health = Health::new(HealthState::Live, None);
        }
        self.views().iter().for_each(|view| self.fill(view));
    }

    fn change(&mut self, edit: impl FnOnce(&mut Table) -> Option<Delta>) {
        let Some(rows) = &mut self.rows else {
            let mut first = Table::default();
            edit(&mut first);
            return self.replace(first);
        };
        let Some(delta) = edit(rows) else { return };
        let views = self.views();
        let step =
            |view| (view, vec![View::step(view, &delta, &Projection::default(), &mut self.packer)]);
        View::advance_together(views.iter().map(|view| &**view).map(step).collect());
    }

    fn fill(&mut self, view: &View) {
        let Self { rows: Some(rows), health, contact, packer, .. } = self else { return };
        let objects = rows.iter(None);
        let projection = &Projection::default();
        let cause = Cause::Listing;
        view.replace(
            Listing { namespace: None, objects, projection, cause, version: "", health, contact },
            packer,
        );
    }
}

impl fmt::Display for Feed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "feed of rows by {}", self.0.key_path)
    }
}

impl fmt::Debug for Feed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Feed({})", self.0.key_path)
    }
}
