//! Compresses objects against a sibling's text.
//!
//! Pods of one workload differ in a few hundred bytes, so one of them serves as the LZ4 dictionary
//! of the others. In a small workload that one is packed too, and in a large one it is plain. There
//! is nothing to train, and a dictionary is freed with the last object that needs it.

use std::sync::{Arc, Weak};

use foldhash::HashMap;
use lz4_flex::block::{compress_into_with_dict, get_maximum_output_size};

use super::Object;
use super::aligner::align;
use super::stored_text::{Dictionary, Packed, StoredText};

/// Below this, the saving is lost in the allocator's overhead.
const MIN_BYTES: usize = 512;
/// How far back LZ4 can refer, and so the largest useful dictionary.
const WINDOW: usize = 64 << 10;
/// The family whose dictionary serves objects that have none of their own.
const COMMON: u32 = 0;
/// A dictionary is close enough if it shrinks an object to this fraction.
const CLOSE: usize = 8;
/// A family that has packed so many objects is worth a plain dictionary, which is quicker to use.
const LARGE: usize = 32;
const MIN_SWEEP: usize = 4096;

#[derive(Default)]
struct Family {
    dictionary: Weak<Dictionary>,
    /// Bytes that a closer dictionary might have saved.
    waste: usize,
}

/// Packs the objects of one kind.
#[derive(Default)]
pub(crate) struct Packer {
    families: HashMap<u32, Family>,
    sweep_at: usize,
    scratch: Vec<u8>,
}

impl Packer {
    /// An equal object, smaller if that pays.
    pub(crate) fn pack(&mut self, object: Object) -> Object {
        let StoredText::Shared(own) = &object.0.body else { return object };
        let Dictionary::Plain(text) = &**own else { return object };
        let family = object.0.header.family;
        let len = text.len();
        if len < MIN_BYTES {
            return object;
        }
        let fits = len <= WINDOW;
        let sibling = self.dictionary(family).filter(|_| fits);
        let is_first = fits && sibling.is_none();
        let dictionary = sibling.or_else(|| self.dictionary(COMMON).filter(|_| fits));
        if is_first && dictionary.is_none() {
            self.adopt(COMMON, own);
            self.adopt(family, own);
            return object;
        }
        let known = dictionary.as_ref().map(|it| it.bytes()).unwrap_or_default();
        let bytes = self.compress(text.as_bytes(), &known, !is_first);
        drop(known);

        // A new dictionary costs one plain body. Take one when the old has wasted as much.
        let is_slow = matches!(dictionary.as_deref(), Some(Dictionary::Packed(_)));
        let toll = if is_slow { len / LARGE } else { 0 };
        let waste = &mut self.families.entry(family).or_default().waste;
        *waste += bytes.len().saturating_sub(len / CLOSE) + toll;
        let saves_little = bytes.len() > len / 4 * 3;
        let rebase = fits && (*waste >= len || is_first && saves_little);
        if rebase {
            self.adopt(family, own);
        }
        self.sweep();
        if rebase || saves_little {
            return object;
        }
        let packed = Packed { bytes, dictionary, len };
        let body = if is_first {
            let shared = Arc::new(Dictionary::Packed(packed));
            self.adopt(family, &shared);
            StoredText::Shared(shared)
        } else {
            StoredText::Packed(packed)
        };
        let header = match Arc::try_unwrap(object.0) {
            Ok(parts) => parts.header,
            Err(shared) => shared.header.clone(),
        };
        Object::new(header, body)
    }

    fn dictionary(&self, family: u32) -> Option<Arc<Dictionary>> {
        self.families.get(&family)?.dictionary.upgrade()
    }

    fn adopt(&mut self, family: u32, text: &Arc<Dictionary>) {
        self.families.insert(family, Family { dictionary: Arc::downgrade(text), waste: 0 });
    }

    fn compress(&mut self, text: &[u8], dictionary: &[u8], is_sibling: bool) -> Box<[u8]> {
        let aligned = &mut self.scratch;
        if is_sibling
            && !dictionary.is_empty()
            && align(text, dictionary, text.len() / CLOSE, aligned).is_some()
        {
            return aligned.as_slice().into();
        }
        let room = get_maximum_output_size(text.len());
        let mut large = Vec::new();
        let out = if text.len() <= WINDOW { &mut self.scratch } else { &mut large };
        out.resize(room.max(out.len()), 0);
        let used = compress_into_with_dict(text, out, dictionary);
        out[..used.expect("the buffer has room for the worst case")].into()
    }

    fn sweep(&mut self) {
        if self.families.len() > self.sweep_at.max(MIN_SWEEP) {
            self.families.retain(|_, family| family.dictionary.strong_count() > 0);
            self.sweep_at = self.families.len() * 2;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn member(family: u64, name: u64) -> Object {
        let mut random = fastrand::Rng::with_seed(family);
        let template: String = (0..4000).map(|_| random.alphanumeric()).collect();
        let metadata = format!(r#"{{"name":"n{name}","generateName":"f{family}-"}}"#);
        Object::from_json(format!(r#"{{"metadata":{metadata},"spec":"{template}"}}"#)).unwrap()
    }

    #[test]
    fn siblings_take_a_fraction_of_their_size_and_read_back_whole() {
        let mut packer = Packer::default();
        let plain: Vec<_> = (0..500).map(|name| member(name % 5, name)).collect();
        let packed: Vec<_> = plain.iter().map(|object| packer.pack(object.clone())).collect();
        assert_eq!(packed, plain);
        assert!(packed.iter().map(stored).sum::<usize>() < 500 * 4000 / 10);
    }

    #[test]
    fn a_small_family_needs_no_plain_dictionary() {
        let mut packer = Packer::default();
        let of_family = |family: usize, name: usize| {
            let metadata = format!(r#"{{"name":"n{name}","generateName":"f{family}-"}}"#);
            let spec =
                format!("{family}{}", member(0, 0).read_field("spec", str::to_owned).unwrap());
            Object::from_json(format!(
                r#"{{"metadata":{metadata},"spec":{}}}"#,
                crate::json::quote(&spec)
            ))
            .unwrap()
        };
        let plain: Vec<_> = (0..300).map(|name| of_family(name / 6, name)).collect();
        let packed: Vec<_> = plain.iter().map(|object| packer.pack(object.clone())).collect();
        assert_eq!(packed, plain);
        assert_eq!(packed.iter().filter(|it| stored(it) > 400).count(), 1);
    }

    fn stored(object: &Object) -> usize {
        match &object.0.body {
            StoredText::Packed(packed) => packed.bytes.len(),
            StoredText::Shared(shared) => match &**shared {
                Dictionary::Plain(text) => text.len(),
                Dictionary::Packed(packed) => packed.bytes.len(),
            },
        }
    }

    #[test]
    fn families_that_are_gone_are_forgotten() {
        let mut packer = Packer::default();
        let _common = packer.pack(member(0, 0));
        let body = |family| {
            let metadata = format!(r#"{{"name":"n","generateName":"{family}"}}"#);
            format!(r#"{{"metadata":{metadata},"spec":"{}"}}"#, "x".repeat(MIN_BYTES))
        };
        for family in 0..MIN_SWEEP + 100 {
            packer.pack(Object::from_server(body(family)).unwrap());
        }
        assert!(packer.families.len() <= 200);
    }
}
