//! Finds where a JSON object or array ends, 64 bytes at a time.

use wide::u8x16;

const BLOCK: usize = 64;

/// The position inside a container whose text may arrive in pieces.
#[derive(Default)]
pub(crate) struct Scanner {
    depth: usize,
    in_string: bool,
    escaped: bool,
    /// How many containers have ended directly inside this one.
    pub children: usize,
}

impl Scanner {
    /// Reads the next piece; the first must start with `{` or `[`. Returns how many of its bytes
    /// belong to the container, if the container ends in it.
    pub(crate) fn advance(&mut self, piece: &[u8]) -> Option<usize> {
        let (blocks, rest) = piece.as_chunks::<BLOCK>();
        for (index, block) in blocks.iter().enumerate() {
            if let Some(end) = self.block(block, BLOCK) {
                return Some(index * BLOCK + end);
            }
        }
        if rest.is_empty() {
            return None;
        }
        let mut padded = [b' '; BLOCK];
        padded[..rest.len()].copy_from_slice(rest);
        self.block(&padded, rest.len()).map(|end| blocks.len() * BLOCK + end)
    }

    #[inline(always)]
    fn block(&mut self, block: &[u8; BLOCK], length: usize) -> Option<usize> {
        let quotes = positions(block, 0, b'"') & !self.escapes(positions(block, 0, b'\\'), length);
        let strings = running_parity(quotes) ^ if self.in_string { u64::MAX } else { 0 };
        self.in_string = strings >> 63 == 1;

        // Brackets differ from braces in one bit.
        let opens = positions(block, 0x20, b'{') & !strings;
        let mut marks = opens | positions(block, 0x20, b'}') & !strings;
        // Only a container that ends near the top needs a closer look.
        let mut depth = self.depth;
        while marks != 0 {
            let at = marks.trailing_zeros();
            let opening = (opens >> at & 1) as usize;
            depth = (depth + 2 * opening).wrapping_sub(1);
            if depth.cast_signed() <= 1 && opening == 0 {
                if depth != 1 {
                    return Some(at as usize + 1);
                }
                self.children += 1;
            }
            marks &= marks - 1;
        }
        self.depth = depth;
        None
    }

    /// The positions that a backslash escapes.
    #[inline(always)]
    fn escapes(&mut self, mut backslashes: u64, length: usize) -> u64 {
        let mut escaped = u64::from(std::mem::take(&mut self.escaped));
        backslashes &= !escaped;
        while backslashes != 0 {
            let at = backslashes.trailing_zeros();
            escaped |= 2 << at;
            backslashes &= !(3 << at);
            self.escaped = at as usize + 1 == length;
        }
        escaped
    }
}

/// One bit for each byte that equals `wanted` once the bits of `ignored` are set.
#[inline(always)]
fn positions(block: &[u8; BLOCK], ignored: u8, wanted: u8) -> u64 {
    let lanes = block.as_chunks::<16>().0.iter().enumerate();
    lanes.fold(0, |mask, (index, lane)| {
        let equal =
            (u8x16::from_array(*lane) | u8x16::splat(ignored)).simd_eq(u8x16::splat(wanted));
        mask | u64::from(equal.to_bitmask()) << (16 * index)
    })
}

/// Each bit becomes the parity of the bits up to and including it.
#[inline(always)]
fn running_parity(bits: u64) -> u64 {
    [1, 2, 4, 8, 16, 32].iter().fold(bits, |bits, run| bits ^ bits << run)
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn awkward(random: &mut fastrand::Rng, depth: usize) -> Value {
        let mut text = || -> String {
            let letters = ['"', '\\', '\\', '{', '}', '[', ']', 'é', 'a', '\n'];
            (0..random.usize(..70)).filter_map(|_| random.choice(letters)).collect()
        };
        let key = text();
        let value = text();
        match (depth, random.bool()) {
            (0, _) => json!([value]),
            (_, true) => json!({ key: awkward(random, depth - 1), "next": value }),
            (_, false) => json!([awkward(random, depth - 1), value, awkward(random, depth - 1)]),
        }
    }

    #[test]
    fn the_end_is_found_however_the_text_is_split() {
        for seed in 0..500 {
            let mut random = fastrand::Rng::with_seed(seed);
            let value = awkward(&mut random, 3).to_string();
            let text = format!("{value}{{\"next\":[]}}");
            let size = random.usize(1..200);
            let mut scanner = Scanner::default();
            let mut pieces = text.as_bytes().chunks(size).enumerate();
            let end = pieces.find_map(|(at, piece)| Some(at * size + scanner.advance(piece)?));
            assert_eq!(end, Some(value.len()), "seed {seed}");
            assert_eq!(scanner.children, if value.starts_with('{') { 1 } else { 2 });
        }
    }
}
