//! Calls Python code from Rust, on a thread that may be a daemon.

use pyo3::ffi::{PyObject, PyObject_CallObject};
use pyo3::prelude::*;
use pyo3::types::PyTuple;

type Call = unsafe extern "C" fn(*mut PyObject, *mut PyObject) -> *mut PyObject;
type UnwindingCall = unsafe extern "C-unwind" fn(*mut PyObject, *mut PyObject) -> *mut PyObject;

/// Before 3.14, an exiting interpreter ends a daemon thread by unwinding it from the middle of any
/// Python code. Our frames would then free objects without the GIL, so the thread stops here instead.
struct ParkIfUnwound;

impl Drop for ParkIfUnwound {
    fn drop(&mut self) {
        loop {
            std::thread::park();
        }
    }
}

/// `function(*arguments)`.
#[allow(unsafe_code)]
pub(crate) fn upcall<'py>(
    function: &Bound<'py, PyAny>,
    arguments: impl IntoPyObject<'py, Output = Bound<'py, PyTuple>, Error = PyErr>,
) -> PyResult<Bound<'py, PyAny>> {
    let arguments = arguments.into_pyobject(function.py())?;
    // SAFETY: the two ABIs differ only in whether the callee may unwind. `black_box` keeps the
    // compiler from seeing the declaration, which says that it cannot.
    let call = unsafe { std::mem::transmute::<Call, UnwindingCall>(PyObject_CallObject) };
    let call = std::hint::black_box(call);
    let guard = ParkIfUnwound;
    // SAFETY: the GIL is held, both objects are alive, and the second is a tuple.
    let result = unsafe { call(function.as_ptr(), arguments.as_ptr()) };
    std::mem::forget(guard);
    // SAFETY: it is a new reference, or null with an exception set.
    unsafe { Bound::from_owned_ptr_or_err(function.py(), result) }
}
