//! JSON text to Python values, at any depth.

use std::cell::RefCell;
use std::fmt;
use std::hash::BuildHasher;

use parking_lot::{Mutex, MutexGuard};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList, PyString};
use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};

use crate::error::{Outcome, invalid};

const KEY_SLOTS: usize = 2048;
const LONGEST_CACHED_KEY: usize = 64;
/// Short values such as "True" repeat as keys do. Longer ones are mostly times and ids.
const LONGEST_CACHED_VALUE: usize = 9;

/// It is only ever tried, since a finalizer that runs while it is held may decode too.
pub(crate) static STRINGS: Mutex<Strings> = Mutex::new(Strings([const { None }; KEY_SLOTS]));

/// Objects repeat a few hundred keys. Reusing their strings saves making and hashing them.
pub(crate) struct Strings([Option<(Box<str>, Py<PyString>)>; KEY_SLOTS]);

/// Empty while another decoding has the strings.
type HeldKeys = RefCell<Option<MutexGuard<'static, Strings>>>;

impl Strings {
    pub(crate) fn key<'py>(&mut self, py: Python<'py>, key: &str) -> Bound<'py, PyString> {
        if key.len() > LONGEST_CACHED_KEY {
            return PyString::new(py, key);
        }
        let hash = foldhash::fast::FixedState::default().hash_one(key);
        let slot = &mut self.0[hash as usize % KEY_SLOTS];
        slot.take_if(|(cached, _)| **cached != *key);
        slot.get_or_insert_with(|| (key.into(), PyString::new(py, key).into())).1.bind(py).clone()
    }

    pub(crate) fn value<'py>(&mut self, py: Python<'py>, text: &str) -> Bound<'py, PyString> {
        if text.len() > LONGEST_CACHED_VALUE { PyString::new(py, text) } else { self.key(py, text) }
    }
}

pub(crate) fn decode<'py>(py: Python<'py>, text: &str) -> Outcome<Bound<'py, PyAny>> {
    let mut reader = serde_json::Deserializer::from_str(text);
    reader.disable_recursion_limit();
    let keys = RefCell::new(STRINGS.try_lock());
    Value(py, &keys).deserialize(&mut reader).map_err(|error| invalid(format!("bad JSON: {error}")))
}

/// Runs a recursive step, on a new stack if this one is nearly used up.
pub(crate) fn with_room<T>(step: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(64 << 10, 1 << 20, step)
}

#[derive(Clone, Copy)]
struct Value<'py, 'a>(Python<'py>, &'a HeldKeys);

impl<'de, 'py> DeserializeSeed<'de> for Value<'py, '_> {
    type Value = Bound<'py, PyAny>;

    fn deserialize<D: Deserializer<'de>>(self, reader: D) -> Result<Self::Value, D::Error> {
        reader.deserialize_any(self)
    }
}

macro_rules! scalars {
    ($($method:ident: $type:ty),*) => {$(
        fn $method<E: Error>(self, value: $type) -> Result<Self::Value, E> {
            value.into_bound_py_any(self.0).map_err(E::custom)
        }
    )*};
}

impl<'de, 'py> Visitor<'de> for Value<'py, '_> {
    type Value = Bound<'py, PyAny>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("any JSON value")
    }

    scalars!(visit_bool: bool, visit_i64: i64, visit_u64: u64, visit_f64: f64);

    fn visit_str<E: Error>(self, text: &str) -> Result<Self::Value, E> {
        let cached = self.1.borrow_mut().as_mut().map(|it| it.value(self.0, text));
        Ok(cached.unwrap_or_else(|| PyString::new(self.0, text)).into_any())
    }

    fn visit_unit<E: Error>(self) -> Result<Self::Value, E> {
        Ok(self.0.None().into_bound(self.0))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Self::Value, A::Error> {
        with_room(|| {
            let list = PyList::empty(self.0);
            while let Some(item) = items.next_element_seed(self)? {
                list.append(item).map_err(Error::custom)?;
            }
            Ok(list.into_any())
        })
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<Self::Value, A::Error> {
        with_room(|| {
            let dict = PyDict::new(self.0);
            while let Some((key, value)) = members.next_entry_seed(Key(self.0, self.1), self)? {
                dict.set_item(key, value).map_err(Error::custom)?;
            }
            Ok(dict.into_any())
        })
    }
}

struct Key<'py, 'a>(Python<'py>, &'a HeldKeys);

impl<'de, 'py> DeserializeSeed<'de> for Key<'py, '_> {
    type Value = Bound<'py, PyString>;

    fn deserialize<D: Deserializer<'de>>(self, reader: D) -> Result<Self::Value, D::Error> {
        reader.deserialize_str(self)
    }
}

impl<'py> Visitor<'_> for Key<'py, '_> {
    type Value = Bound<'py, PyString>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a key")
    }

    fn visit_str<E: Error>(self, key: &str) -> Result<Self::Value, E> {
        let cached = self.1.borrow_mut().as_mut().map(|it| it.key(self.0, key));
        Ok(cached.unwrap_or_else(|| PyString::new(self.0, key)))
    }
}
