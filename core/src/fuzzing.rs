//! What the fuzz targets in `tests/fuzz` check: our parsers against serde_json, on any bytes.

use serde_json::Value;

use crate::client::{Frame, Framer};
use crate::json::{self, FieldPath};
use crate::object::{Object, Packer};

fn frames(mut framer: Framer, input: &[u8], size: usize) -> Option<Vec<String>> {
    let mut found = Vec::new();
    for chunk in input.chunks(size) {
        framer.push(chunk);
        while let Some(frame) = framer.next().ok()? {
            found.push(match frame {
                Frame::Item { text, .. } => text.into_owned(),
                Frame::Envelope(text) => text,
            });
        }
    }
    Some(found)
}

/// Frames do not depend on how a reply is split, and are the objects that serde_json finds.
pub fn framing(input: &[u8]) {
    let size = input.len() % 70 + 1;
    for framer in [Framer::for_watch, Framer::for_list] {
        assert_eq!(frames(framer(), input, size), frames(framer(), input, usize::MAX));
    }
    let values: Result<Vec<Value>, _> =
        serde_json::Deserializer::from_slice(input).into_iter().collect();
    if let Some(values) = values.ok().filter(|values| values.iter().all(Value::is_object)) {
        let found = frames(Framer::for_watch(), input, size).expect("valid events are accepted");
        let found: Vec<Value> = found.iter().map(|it| serde_json::from_str(it).unwrap()).collect();
        assert_eq!(found, values);
    }
}

/// The tree of a text that repeats no key, as no server's does.
fn tree(text: &str) -> Option<Value> {
    fn repeats(text: &str) -> bool {
        let keys: Vec<_> = json::members(text).map(|member| member.key()).collect();
        keys.iter().enumerate().any(|(at, key)| keys[..at].contains(key))
            || json::members(text).map(|it| it.value).chain(json::elements(text)).any(repeats)
    }
    serde_json::from_str(text).ok().filter(|_| !repeats(text))
}

/// A header and the top-level fields say what the tree says, before and after packing.
pub fn header(input: &[u8]) {
    let text = String::from_utf8_lossy(input).into_owned();
    let object = Object::from_server(text.clone());
    if let Ok(object) = &object {
        let sibling = format!(r#"{{"metadata":{{"name":"n"}},"a":"{:512}",{}"#, "", &text[1..]);
        let mut packer = Packer::default();
        let _dictionary = packer.pack(Object::from_server(sibling).unwrap());
        assert_eq!(packer.pack(object.clone()).json(), text);
    }
    let Some(tree) = tree(&text) else { return };
    let field = |name: &str| tree["metadata"][name].as_str().unwrap_or_default();
    let Ok(object) = object else { return assert_eq!(field("name"), "") };
    assert_eq!((object.name(), object.uid()), (field("name"), field("uid")));
    assert_eq!(object.namespace().unwrap_or_default(), field("namespace"));
    assert_eq!(object.resource_version(), field("resourceVersion"));
    for (key, value) in object.labels() {
        assert_eq!(value, tree["metadata"]["labels"][&*key].as_str().unwrap_or_default());
    }
    let status = object.read_field("status", |text| serde_json::from_str(text).unwrap());
    assert_eq!(status.as_ref(), tree.get("status"));
}

/// The first line is a path and the rest a document. Keeping a path keeps its values.
pub fn field_path(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    let (path, document) = text.split_once('\n').unwrap_or((&text, "{}"));
    let Ok(path) = path.parse::<FieldPath>() else { return };
    let paths = [path.over_all_positions()];
    let values = paths[0].scalars(document);
    let kept = json::prune(document, Some(&paths), &[]);
    let dropped = json::prune(document, None, &paths);
    if document.starts_with('{') && tree(document).is_some() {
        assert!(tree(&kept).is_some() && tree(&dropped).is_some());
        assert_eq!(paths[0].scalars(&kept), values);
        assert!(paths[0].scalars(&dropped).is_empty());
        assert!(path.scalars(document).iter().all(|value| values.contains(value)));
    }
}

#[cfg(test)]
#[test]
fn the_seeds_and_whatever_fuzzing_found_pass_every_check() {
    let seeds = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/fuzz/seeds");
    let inputs: Vec<_> = std::fs::read_dir(seeds).unwrap().map(|it| it.unwrap().path()).collect();
    assert!(!inputs.is_empty());
    for input in inputs.iter().map(|path| std::fs::read(path).unwrap()) {
        for check in [framing, header, field_path] {
            (0..=input.len()).for_each(|end| check(&input[..end]));
        }
    }
}
