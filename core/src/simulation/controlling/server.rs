//! A model of the server, with primaries and their children.

use std::collections::{BTreeMap, VecDeque};

use crate::controller::scheduler::{Answer, Listing};
use crate::object::Object;
use crate::store::Delta;

pub(super) const PRIMARIES: usize = 0;
pub(super) const CHILDREN: usize = 1;
pub(super) const FINALIZER: &str = "example.com/cleanup";

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Change {
    Create,
    Delete,
    Spec(u64),
    Status(u64),
    Finalizer(bool),
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Fields {
    uid: u64,
    pub spec: u64,
    status: u64,
    has_finalizer: bool,
    pub is_terminating: bool,
}

#[derive(Default)]
pub(super) struct Server {
    pub version: u64,
    pub objects: [BTreeMap<String, (Fields, Object)>; 2],
    /// What each kind's watch has yet to deliver.
    pub events: [VecDeque<Delta>; 2],
}

impl Server {
    pub(super) fn write(&mut self, kind: usize, key: &str, change: Change) -> Answer {
        let (mut fields, stored) = match (self.objects[kind].get(key), change) {
            (Some(_), Change::Create) => return Answer::Unchanged,
            (Some((fields, object)), _) => (*fields, Some((*fields, object.clone()))),
            (None, Change::Create) => (Fields { uid: self.version, ..Fields::default() }, None),
            (None, _) => return Answer::Absent,
        };
        match change {
            Change::Create => {}
            Change::Delete => fields.is_terminating = true,
            Change::Spec(spec) => fields.spec = spec,
            Change::Status(status) => fields.status = status,
            Change::Finalizer(true) if fields.is_terminating => return Answer::Unchanged,
            Change::Finalizer(has) => fields.has_finalizer = has,
        }
        if let Some((_, object)) = stored.filter(|(before, _)| *before == fields) {
            return Answer::Stored(object);
        }
        self.version += 1;
        let object = self.render(key, fields);
        let deleted = fields.is_terminating && !fields.has_finalizer;
        if deleted {
            self.objects[kind].remove(key);
        } else {
            self.objects[kind].insert(key.to_owned(), (fields, object.clone()));
        }
        self.events[kind].push_back(Delta { object: object.clone(), deleted });
        Answer::of_object(object, change == Change::Delete)
    }

    fn render(&self, key: &str, fields: Fields) -> Object {
        let Fields { uid, spec, status, has_finalizer, is_terminating } = fields;
        let finalizers =
            if has_finalizer { format!(r#","finalizers":["{FINALIZER}"]"#) } else { String::new() };
        let deletion =
            if is_terminating { r#","deletionTimestamp":"2026-01-01T00:00:00Z""# } else { "" };
        let identity =
            format!(r#""name":"{key}","uid":"u{uid}","resourceVersion":"{}""#, self.version);
        let text = format!(
            r#"{{"metadata":{{{identity}{finalizers}{deletion}}},"spec":{spec},"status":{status}}}"#
        );
        Object::from_server(text).unwrap()
    }

    pub(super) fn list(&self, kind: usize, target: &str) -> Listing {
        let onwards = self.objects[kind].range(target.to_owned()..);
        let listed = onwards.take_while(|(key, _)| target.is_empty() || *key == target);
        let objects = listed.map(|(key, (_, it))| (key.clone(), it.resource_version().to_owned()));
        Listing { objects: objects.collect(), version: self.version.to_string() }
    }
}
