//! Labels that a handler is not shown, and that writing its object back must not remove.

use foldhash::HashMap;
use parking_lot::Mutex;

use crate::json;
use crate::object::Object;

/// By the uid of their object.
#[derive(Default)]
pub(crate) struct HiddenLabels(Mutex<HashMap<String, Hidden>>);

#[derive(Default)]
struct Hidden {
    labels: Vec<(String, String)>,
    /// A daemon and a reconcile may be shown one object at once.
    holders: usize,
}

/// An object without some labels, which are put back for as long as this lives.
pub(crate) struct Shown<'a> {
    hidden: Option<&'a HiddenLabels>,
    pub object: Object,
}

impl HiddenLabels {
    pub(crate) fn hide(&self, object: &Object, prefix: &str) -> Shown<'_> {
        let labels = object.labels().filter(|(key, _)| key.starts_with(prefix));
        let labels: Vec<(String, String)> = labels.map(|it| (it.0.into(), it.1.into())).collect();
        if labels.is_empty() {
            return Shown { hidden: None, object: object.clone() };
        }
        let body = labels.iter().fold(object.json().into_owned(), |body, (key, _)| {
            json::with_member(&body, &["metadata", "labels", key], None)
        });
        let mut all = self.0.lock();
        let hidden = all.entry(object.uid().to_owned()).or_default();
        *hidden = Hidden { labels, holders: hidden.holders + 1 };
        let object = Object::from_server(body).unwrap_or_else(|_| object.clone());
        Shown { hidden: Some(self), object }
    }

    pub(crate) fn restore(&self, body: String) -> String {
        let uid = json::string_at(&body, &["metadata", "uid"]);
        let labels = uid.and_then(|uid| self.0.lock().get(&*uid).map(|it| it.labels.clone()));
        labels.into_iter().flatten().fold(body, |body, (key, value)| {
            json::with_member(&body, &["metadata", "labels", &key], Some(&json::quote(&value)))
        })
    }
}

impl Drop for Shown<'_> {
    fn drop(&mut self) {
        let Some(mut all) = self.hidden.map(|it| it.0.lock()) else { return };
        let uid = self.object.uid();
        match all.get_mut(uid) {
            Some(hidden) if hidden.holders > 1 => hidden.holders -= 1,
            _ => drop(all.remove(uid)),
        }
    }
}
