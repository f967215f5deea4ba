//! Python values to JSON text, at any depth that the server takes.

use deckwatch::host::members;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict, PyFloat, PyInt, PyList, PyString};

use crate::decode::with_room;
use crate::error::{Outcome, invalid};
use crate::object::Object;
use crate::selector::Selector;
use crate::upcall::upcall;

/// The API server's own limit. It also stops a value that contains itself.
const MAX_DEPTH: usize = 10_000;

/// Errors name types and keys, never values.
pub(crate) fn encode(value: &Bound<'_, PyAny>) -> Outcome<String> {
    dumps(value, "row")
}

/// As [`encode`], with models in one of the forms that `_plain.py` describes.
#[pyfunction]
pub(crate) fn dumps(value: &Bound<'_, PyAny>, form: &str) -> Outcome<String> {
    let mut out = String::new();
    write(value, form, "", 0, &mut out)?;
    Ok(out)
}

fn write(
    value: &Bound<'_, PyAny>,
    form: &str,
    under: &str,
    depth: usize,
    out: &mut String,
) -> Outcome<()> {
    if depth > MAX_DEPTH {
        return Err(invalid(format!(
            "a value is nested over {MAX_DEPTH} deep, or contains itself"
        )));
    }
    let inner = |value: &Bound<'_, PyAny>, under: &str, out: &mut String| {
        with_room(|| write(value, form, under, depth + 1, out))
    };
    if let Ok(text) = value.cast::<PyString>() {
        write_string(&utf8(text, under)?, out);
    } else if let Ok(dict) = value.cast::<PyDict>() {
        out.push('{');
        for (position, (key, value)) in dict.copy()?.iter().enumerate() {
            let not_text = |_| invalid(format!("a key under {under:?} is not a string"));
            let key = utf8(key.cast::<PyString>().map_err(not_text)?, under)?;
            out.push_str(if position > 0 { "," } else { "" });
            write_string(&key, out);
            out.push(':');
            inner(&value, &key, out)?;
        }
        out.push('}');
    } else if let Ok(list) = value.cast::<PyList>() {
        out.push('[');
        for (position, item) in list.iter().enumerate() {
            out.push_str(if position > 0 { "," } else { "" });
            inner(&item, under, out)?;
        }
        out.push(']');
    } else if value.is_none() {
        out.push_str("null");
    } else if let Ok(flag) = value.cast::<PyBool>() {
        out.push_str(if flag.is_true() { "true" } else { "false" });
    } else if value.is_instance_of::<PyInt>() {
        let too_large = |_| invalid(format!("an integer under {under:?} does not fit in 64 bits"));
        let signed = value.extract::<i64>().map(|number| number.to_string());
        let text = signed.or_else(|_| value.extract::<u64>().map(|number| number.to_string()));
        out.push_str(&text.map_err(too_large)?);
    } else if let Ok(float) = value.cast::<PyFloat>() {
        let number = serde_json::Number::from_f64(float.value());
        let number = number.ok_or_else(|| invalid(format!("{under:?} is not a finite number")))?;
        out.push_str(&number.to_string());
    } else if let Ok(object) = value.cast::<Object>() {
        // A field that was read may have been edited in place.
        out.push('{');
        for (position, (key, text)) in members(&object.get().inner.json()).enumerate() {
            out.push_str(if position > 0 { "," } else { "" });
            write_string(&key, out);
            out.push(':');
            match object.get().if_decoded(value.py(), &key)? {
                Some(decoded) => inner(&decoded, &key, out)?,
                None => out.push_str(text),
            }
        }
        out.push('}');
    } else if let Ok(selector) = value.cast::<Selector>() {
        write_string(&selector.get().0.to_string(), out);
    } else {
        let module = value.py().import("deckwatch._plain")?;
        inner(&upcall(&module.getattr("plain")?, (value, form, under))?, under, out)?;
    }
    Ok(())
}

fn utf8(text: &Bound<'_, PyString>, under: &str) -> Outcome<String> {
    let text = text.to_str().map_err(|_| invalid(format!("text under {under:?} is not Unicode")));
    Ok(text?.to_owned())
}

fn write_string(text: &str, out: &mut String) {
    out.push_str(&serde_json::Value::from(text).to_string());
}
