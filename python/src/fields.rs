//! Decodes an object's top-level fields, out of the dicts and lists of earlier ones where it can.
//!
//! A field that was read, and since then neither changed nor kept, is as good as unread. So its
//! `Object` can give it up, and decode it again if it is asked for once more.

use deckwatch::host::field_onwards;
use parking_lot::Mutex;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyEllipsis, PyString};

use crate::decode::{STRINGS, decode};
use crate::error::Outcome;
use crate::tree::{Builder, Tree};

/// A loop's variables still refer to parts of the last object, so one is not enough.
const PER_NAME: usize = 3;
const MAX_RECENT: usize = 16;
/// Larger objects are neither kept here, nor likely to be alike.
const MAX_BYTES: usize = 64 << 10;

/// It is only ever tried, since a finalizer that runs while it is held may decode too.
static RECENT: Mutex<Recent> = Mutex::new(Recent { unpacked: None, fields: Vec::new() });

struct Recent {
    /// The last object that was read, with its text.
    unpacked: Option<(deckwatch::Object, String)>,
    /// The oldest first.
    fields: Vec<Field>,
}

struct Field {
    name: Py<PyString>,
    /// Its object's fields, among which it stands.
    holder: Py<PyDict>,
    text: Vec<u8>,
    tree: Tree,
}

/// The value that `holder` has for a field, unless it has none or gave it up.
pub(crate) fn held<'py>(
    holder: &Bound<'py, PyDict>,
    name: &str,
) -> PyResult<Option<Bound<'py, PyAny>>> {
    Ok(holder.get_item(name)?.filter(|it| !it.is_exact_instance_of::<PyEllipsis>()))
}

/// A field of `object`, which `holder` then has.
pub(crate) fn read<'py>(
    object: &deckwatch::Object,
    holder: &Bound<'py, PyDict>,
    key: &Bound<'py, PyString>,
    name: &str,
) -> Outcome<Option<Bound<'py, PyAny>>> {
    let py = holder.py();
    let reused = match holder.get_item(key)? {
        Some(value) if !value.is_exact_instance_of::<PyEllipsis>() => return Ok(Some(value)),
        // A field that is read again keeps its value from then on.
        Some(_) => None,
        None => RECENT.try_lock().and_then(|mut recent| recent.read(object, holder, key, name)),
    };
    let value = match reused {
        Some(value) => value,
        None => object.read_field(name, |text| decode(py, text)).transpose()?,
    };
    value.iter().try_for_each(|it| holder.set_item(key, it))?;
    Ok(value)
}

impl Recent {
    /// `None` if the field is better decoded plainly, and `Some(None)` if there is no such field.
    fn read<'py>(
        &mut self,
        object: &deckwatch::Object,
        holder: &Bound<'py, PyDict>,
        key: &Bound<'py, PyString>,
        name: &str,
    ) -> Option<Option<Bound<'py, PyAny>>> {
        let py = holder.py();
        self.unpacked.take_if(|(last, _)| !deckwatch::host::is_same(last, object));
        let (_, whole) =
            self.unpacked.get_or_insert_with(|| (object.clone(), object.json().into_owned()));
        if whole.len() > MAX_BYTES {
            self.unpacked = None;
            return None;
        }
        let Some(text) = field_onwards(object, whole, name) else { return Some(None) };
        let mut strings = STRINGS.try_lock()?;
        let mut builder = Builder { py, strings: &mut strings };
        if !text.starts_with(['{', '[']) {
            return builder.build(text, 0).map(|it| Some(it.value.into_bound(py)));
        }
        let (mut kept, tree) = match take_untouched(&mut self.fields, py, name) {
            Some(Field { text: old, mut tree, .. }) => {
                builder.revise(&mut tree, &old, text, 0)?;
                (old, tree)
            }
            None => (Vec::new(), builder.build(text, 0)?),
        };
        text.as_bytes()[..tree.len].clone_into(&mut kept);
        let value = tree.value.bind(py).clone();
        self.fields.push(Field {
            name: key.clone().unbind(),
            holder: holder.clone().unbind(),
            text: kept,
            tree,
        });
        Some(Some(value))
    }
}

/// Takes a field of this name from its object, or else makes room for one more.
fn take_untouched(fields: &mut Vec<Field>, py: Python<'_>, name: &str) -> Option<Field> {
    let is_named = |it: &Field| it.name.bind(py) == name;
    // Of two threads that read a field at once, only one's value stays with the object.
    let is_held = |it: &Field| {
        let held = it.holder.bind(py).get_item(&it.name).ok().flatten();
        held.is_some_and(|held| held.is(&it.tree.value))
    };
    if let Some(at) =
        fields.iter().rposition(|it| is_named(it) && is_held(it) && it.tree.is_untouched(py))
    {
        let field = fields.remove(at);
        field.holder.bind(py).set_item(&field.name, py.Ellipsis()).ok()?;
        return Some(field);
    }
    if fields.iter().filter(|it| is_named(it)).count() >= PER_NAME {
        fields.remove(fields.iter().position(is_named)?);
    } else if fields.len() >= MAX_RECENT {
        fields.remove(0);
    }
    None
}
