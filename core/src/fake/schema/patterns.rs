//! Go's regular expressions, as far as `regex_lite` reads them.

use std::collections::BTreeMap;
use std::sync::Arc;

use parking_lot::Mutex;
use regex_lite::Regex;

const MAX_CACHED: usize = 1024;

static CACHE: Mutex<BTreeMap<String, Option<Arc<Regex>>>> = Mutex::new(BTreeMap::new());

/// `None` for syntax that only Go has, such as `\pL`.
pub(super) fn compiled(pattern: &str) -> Option<Arc<Regex>> {
    let mut cache = CACHE.lock();
    if let Some(known) = cache.get(pattern) {
        return known.clone();
    }
    if cache.len() >= MAX_CACHED {
        cache.clear();
    }
    let regex = Regex::new(&translated(pattern)).ok().map(Arc::new);
    cache.insert(pattern.to_owned(), regex.clone());
    regex
}

/// `\<` and `\>` are plain brackets in Go, and would be word boundaries here.
fn translated(pattern: &str) -> String {
    let parts = pattern.split(r"\\").map(|part| part.replace(r"\<", "<").replace(r"\>", ">"));
    parts.collect::<Vec<_>>().join(r"\\")
}
