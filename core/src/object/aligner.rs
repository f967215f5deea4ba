//! Writes an LZ4 block for text that follows its dictionary field by field.
//!
//! LZ4's own encoder hashes the whole dictionary on every call, which was the largest single cost
//! of an event. Siblings differ only in their values, so walking both texts side by side finds the
//! same matches with no table. The library still unpacks the result.

use memchr::{memchr, memmem};

const MIN_MATCH: usize = 8;
/// The format wants a block to end in literals.
const TAIL: usize = 12;
/// How much text must be found in the dictionary to count as the same place.
const ANCHOR: usize = 16;
const MAX_SEARCHES: usize = 48;
/// How far past the last match it is looked for. Most searches are for a new value, and find nothing.
const REACH: usize = 1024;

/// Fills `out` with the block, unless that would take more than `limit` bytes.
pub(super) fn align(text: &[u8], dictionary: &[u8], limit: usize, out: &mut Vec<u8>) -> Option<()> {
    out.clear();
    let body = &text[..text.len().checked_sub(TAIL)?];
    let mut at = 0;
    let mut from = 0;
    let mut written = 0;
    let mut matched = 0;
    let mut misses = 0;
    let mut searches = 0;
    while out.len() + (at - written) <= limit {
        let length = common_prefix(&body[at..], &dictionary[from..]);
        let skip = if length >= MIN_MATCH {
            let distance = u16::try_from(dictionary.len() - from + at).ok()?;
            write_sequence(&text[written..at], Some((distance, length)), out);
            written = at + length;
            matched = if length >= ANCHOR { from + length } else { matched };
            misses = 0;
            length
        } else {
            misses += 1;
            1
        };
        // A value differs. Both texts go on at their next quote, unless a field was added or lost.
        let Some(quote) = next_quote(body, at + skip) else {
            write_sequence(&text[written..], None, out);
            return (out.len() <= limit).then_some(());
        };
        at = quote;
        from = next_quote(dictionary, from + skip).unwrap_or(from);
        if let Some(anchor) = body.get(at..at + ANCHOR).filter(|_| misses >= 2) {
            searches += 1;
            (searches <= MAX_SEARCHES).then_some(())?;
            let near = &dictionary[matched..dictionary.len().min(matched + REACH)];
            from = memmem::find(near, anchor).map_or(from, |found| matched + found);
        }
    }
    None
}

fn next_quote(text: &[u8], start: usize) -> Option<usize> {
    Some(start + memchr(b'"', text.get(start..)?)?)
}

fn common_prefix(a: &[u8], b: &[u8]) -> usize {
    let blocks = a.as_chunks::<16>().0.iter().zip(b.as_chunks::<16>().0);
    let equal = 16 * blocks.take_while(|(a, b)| a == b).count();
    equal + a[equal..].iter().zip(&b[equal..]).take_while(|(a, b)| a == b).count()
}

/// A token with both lengths, the literals, then the match's distance. Long lengths spill over.
fn write_sequence(literals: &[u8], matched: Option<(u16, usize)>, out: &mut Vec<u8>) {
    let spill = |length: usize, out: &mut Vec<u8>| {
        if let Some(rest) = length.checked_sub(15) {
            out.extend(std::iter::repeat_n(255, rest / 255).chain([(rest % 255) as u8]));
        }
    };
    let length = matched.map_or(0, |(_, length)| length - 4);
    out.push((literals.len().min(15) << 4 | length.min(15)) as u8);
    spill(literals.len(), out);
    out.extend_from_slice(literals);
    if let Some((distance, _)) = matched {
        out.extend(distance.to_le_bytes());
        spill(length, out);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn field(random: &mut fastrand::Rng) -> String {
        let longest = if random.u8(..20) == 0 { 600 } else { 24 };
        let mut word =
            || -> String { (0..random.usize(..longest)).map(|_| random.alphanumeric()).collect() };
        format!(r#""{}":"{}""#, word(), word())
    }

    #[test]
    fn a_block_unpacks_to_its_text_whatever_was_added_lost_or_changed() {
        let mut out = Vec::new();
        let mut small = 0;
        for seed in 0..1000 {
            let mut random = fastrand::Rng::with_seed(seed);
            let mut fields: Vec<_> =
                (0..random.usize(8..200)).map(|_| field(&mut random)).collect();
            let dictionary = fields.join(",");
            for _ in 0..random.usize(..6) {
                let at = random.usize(..fields.len());
                let added = random.bool().then(|| field(&mut random));
                fields.splice(at..at + random.usize(..2), added);
            }
            let text = fields.join(",");
            if align(text.as_bytes(), dictionary.as_bytes(), usize::MAX, &mut out).is_some() {
                let back =
                    lz4_flex::block::decompress_with_dict(&out, text.len(), dictionary.as_bytes());
                assert_eq!(back.unwrap(), text.as_bytes(), "seed {seed}");
                small += usize::from(out.len() < text.len() / 8);
            }
        }
        assert!(small > 700, "only {small} blocks were small");
    }
}
