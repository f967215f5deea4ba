//! A decoded value that remembers its text, so that it can be turned into a similar one.
//!
//! Pods of one workload differ in a few strings. Replacing those costs a fraction of making every
//! dict and list again, and gives the garbage collector nothing to do.

use memchr::memchr2;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList, PyString};
use pyo3::{IntoPyObjectExt, ffi};

use crate::decode::{Strings, decode};

/// Deeper values are decoded plainly, so that nothing here recurses far.
const MAX_DEPTH: usize = 32;

pub(crate) struct Tree {
    /// It is held, so that no other object can take its address.
    pub value: Py<PyAny>,
    /// The length of its text.
    pub len: usize,
    shape: Shape,
}

enum Shape {
    Scalar,
    List(Vec<Child>),
    Dict(Vec<Child>),
}

struct Child {
    key: Option<Py<PyString>>,
    /// The length of the text before its value, back to the bracket or the last value.
    gap: usize,
    tree: Tree,
}

impl Tree {
    /// Whether it is as it was made, and nothing but its parent and this tree refers to any dict or
    /// list in it. Then nobody can tell if it is changed. No Python code runs here.
    #[allow(unsafe_code)]
    pub(crate) fn is_untouched(&self, py: Python<'_>) -> bool {
        let (Shape::List(children) | Shape::Dict(children)) = &self.shape else { return true };
        let container = self.value.bind(py).as_ptr();
        let is_dict = matches!(self.shape, Shape::Dict(_));
        let mut position = 0;
        // SAFETY: the GIL is held, `container` is alive and is the dict or list that was made for it,
        // and the borrowed pointers are only compared. pyo3's iterators would double the cost.
        let mut is_next = |at: usize, child: &Child| unsafe {
            let Some(made_key) = &child.key else {
                return ffi::PyList_GetItem(container, at.cast_signed())
                    == child.tree.value.as_ptr();
            };
            let [mut key, mut value] = [std::ptr::null_mut(); 2];
            ffi::PyDict_Next(container, &raw mut position, &raw mut key, &raw mut value);
            key == made_key.as_ptr() && value == child.tree.value.as_ptr()
        };
        // SAFETY: as above.
        let (references, size) = unsafe {
            let size =
                if is_dict { ffi::PyDict_Size(container) } else { ffi::PyList_Size(container) };
            (ffi::Py_REFCNT(container), size)
        };
        references == 2
            && size.cast_unsigned() == children.len()
            && children
                .iter()
                .enumerate()
                .all(|(at, it)| is_next(at, it) && it.tree.is_untouched(py))
    }
}

/// Each method gives `None` for text that is better left to [`decode`], which also tells what is wrong.
pub(crate) struct Builder<'py, 'a> {
    pub py: Python<'py>,
    pub strings: &'a mut Strings,
}

impl Builder<'_, '_> {
    /// The value with which `text` starts.
    pub(crate) fn build(&mut self, text: &str, depth: usize) -> Option<Tree> {
        let py = self.py;
        let (value, shape) = match text.as_bytes().first()? {
            _ if depth > MAX_DEPTH => return None,
            b'{' => (PyDict::new(py).into_any(), Shape::Dict(Vec::new())),
            b'[' => (PyList::empty(py).into_any(), Shape::List(Vec::new())),
            _ => return self.scalar(text),
        };
        let mut tree = Tree { value: value.unbind(), len: 1, shape };
        self.complete(&mut tree, text, depth)?;
        Some(tree)
    }

    /// Makes an untouched tree, whose text was `old`, into the value with which `text` starts. Says
    /// whether that is another Python object.
    pub(crate) fn revise(
        &mut self,
        tree: &mut Tree,
        old: &[u8],
        text: &str,
        depth: usize,
    ) -> Option<bool> {
        let new = text.as_bytes();
        let is_number = matches!(old[0], b'-' | b'0'..=b'9');
        if new.starts_with(old) && !(is_number && scalar_length(new) != Some(old.len())) {
            return Some(false);
        }
        let (Shape::List(children) | Shape::Dict(children)) = &mut tree.shape else {
            return self.replace(tree, text, depth);
        };
        if new.first() != old.first() {
            return self.replace(tree, text, depth);
        }
        let container = tree.value.bind(self.py);
        let mut from = 1;
        let mut at = 1;
        let mut kept = 0;
        for child in children.iter_mut() {
            let (gap, rest) = old[from..].split_at(child.gap);
            if !new[at..].starts_with(gap) || new.get(at + gap.len()) == Some(&b']') {
                break;
            }
            at += gap.len();
            from += gap.len() + child.tree.len;
            let its_old = &rest[..child.tree.len];
            if self.revise(&mut child.tree, its_old, text.get(at..)?, depth + 1)? {
                match &child.key {
                    Some(key) => container.set_item(key, &child.tree.value).ok()?,
                    None => container.set_item(kept, &child.tree.value).ok()?,
                }
            }
            at += child.tree.len;
            kept += 1;
        }
        for child in children.drain(kept..).rev() {
            match child.key {
                Some(key) => container.del_item(key).ok()?,
                None => container.del_item(-1).ok()?,
            }
        }
        tree.len = at;
        self.complete(tree, text, depth).map(|()| false)
    }

    fn replace(&mut self, tree: &mut Tree, text: &str, depth: usize) -> Option<bool> {
        *tree = self.build(text, depth)?;
        Some(true)
    }

    /// Adds what follows the first `tree.len` bytes of `text`, up to the closing bracket.
    fn complete(&mut self, tree: &mut Tree, text: &str, depth: usize) -> Option<()> {
        let bytes = text.as_bytes();
        let container = tree.value.bind(self.py);
        let (children, closing) = match &mut tree.shape {
            Shape::Dict(children) => (children, b'}'),
            Shape::List(children) => (children, b']'),
            Shape::Scalar => return None,
        };
        while *bytes.get(tree.len)? != closing {
            let mut at = tree.len;
            if !children.is_empty() {
                at = after(b',', bytes, at)?;
            }
            let mut key = None;
            if closing == b'}' {
                let (length, has_escape) = string_length(&bytes[at..])?;
                let quoted = &text[at..at + length];
                key = Some(match has_escape {
                    true => decode(self.py, quoted).ok()?.cast_into().ok()?.unbind(),
                    false => self.strings.key(self.py, &quoted[1..length - 1]).unbind(),
                });
                at = after(b':', bytes, at + length)?;
            }
            let child = self.build(text.get(at..)?, depth + 1)?;
            match &key {
                Some(key) => container.cast::<PyDict>().ok()?.set_item(key, &child.value).ok()?,
                None => container.cast::<PyList>().ok()?.append(&child.value).ok()?,
            }
            let gap = at - tree.len;
            tree.len = at + child.len;
            children.push(Child { key, gap, tree: child });
        }
        tree.len += 1;
        // A repeated key would leave two children for one entry.
        (container.len().ok()? == children.len()).then_some(())
    }

    fn scalar(&mut self, text: &str) -> Option<Tree> {
        let py = self.py;
        let (value, len) = if text.starts_with('"') {
            match string_length(text.as_bytes())? {
                (len, false) => (self.strings.value(py, &text[1..len - 1]).into_any(), len),
                (len, true) => (decode(py, &text[..len]).ok()?, len),
            }
        } else {
            let len = scalar_length(text.as_bytes())?;
            let value = match &text[..len] {
                "true" => true.into_bound_py_any(py).ok()?,
                "false" => false.into_bound_py_any(py).ok()?,
                other => decode(py, other).ok()?,
            };
            (value, len)
        };
        Some(Tree { value: value.unbind(), len, shape: Shape::Scalar })
    }
}

fn after(mark: u8, bytes: &[u8], at: usize) -> Option<usize> {
    (*bytes.get(at)? == mark).then_some(at + 1)
}

/// A server writes no spaces, so text with any is left to [`decode`].
fn scalar_length(bytes: &[u8]) -> Option<usize> {
    let end = bytes.iter().position(|it| !it.is_ascii_alphanumeric() && !b"+-.".contains(it))?;
    b",]}".contains(&bytes[end]).then_some(end)
}

/// With its quotes, and whether it has an escape.
fn string_length(bytes: &[u8]) -> Option<(usize, bool)> {
    let mut at = after(b'"', bytes, 0)?;
    let mut has_escape = false;
    loop {
        at += memchr2(b'"', b'\\', bytes.get(at..)?)?;
        if bytes[at] == b'"' {
            return Some((at + 1, has_escape));
        }
        has_escape = true;
        at += 2;
    }
}
