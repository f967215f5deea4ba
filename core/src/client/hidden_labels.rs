//! Labels that a handler is not shown, and that writing its object back must not remove.

use foldhash::HashMap;
use parking_lot::Mutex;

use crate::json;
use crate::object::Object;

/// By the uid of their object.
#[derive(Default)]
pub(crate) struct HiddenLabels(Mutex<HashMap<String, Vec<(String, String)>>>);

/// An object without some labels, which are put back for as long as this lives.
pub(crate) struct Shown<'a> {
    hidden: &'a HiddenLabels,
    pub object: Object,
}

impl HiddenLabels {
    pub(crate) fn hide(&self, object: &Object, prefix: &str) -> Shown<'_> {
        let labels = object.labels().filter(|(key, _)| key.starts_with(prefix));
        let labels: Vec<(String, String)> = labels.map(|it| (it.0.into(), it.1.into())).collect();
        if labels.is_empty() {
            return Shown { hidden: self, object: object.clone() };
        }
        let body = labels.iter().fold(object.json().into_owned(), |body, (key, _)| {
            json::with_member(&body, &["metadata", "labels", key], None)
        });
        self.0.lock().insert(object.uid().to_owned(), labels);
        Shown { hidden: self, object: Object::from_server(body).unwrap_or_else(|_| object.clone()) }
    }

    pub(crate) fn restore(&self, body: String) -> String {
        let uid = json::string_at(&body, &["metadata", "uid"]);
        let labels = uid.and_then(|uid| self.0.lock().get(&*uid).cloned());
        labels.into_iter().flatten().fold(body, |body, (key, value)| {
            json::with_member(&body, &["metadata", "labels", &key], Some(&json::quote(&value)))
        })
    }
}

impl Drop for Shown<'_> {
    fn drop(&mut self) {
        self.hidden.0.lock().remove(self.object.uid());
    }
}
