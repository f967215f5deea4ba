//! Keeps `JSON.parse` from rounding integers beyond 2^53.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

/// The fewest digits of an integer that a JavaScript number may round.
const LONG: usize = 16;
const MAX_SAFE_INTEGER: u64 = (1 << 53) - 1;

/// If `body` has such integers: `[mark, body]`, with each as a string that starts with the mark.
pub fn marked(body: &str) -> Option<String> {
    may_have_long_number(body.as_bytes()).then(|| mark_each(body))?
}

/// Any run of `LONG` digits covers a whole chunk of half that length, so few bytes are read twice.
///
/// It must also end as a number does, which spares the ids and digests of containers.
fn may_have_long_number(bytes: &[u8]) -> bool {
    const CHUNK: usize = LONG / 2;
    // If the digits fill the next chunk too, their end is found from that one.
    let ends_long_number = |from: usize| {
        let end =
            from + bytes[from..].iter().take(CHUNK).take_while(|it| it.is_ascii_digit()).count();
        let is_end = bytes.get(end).is_none_or(|it| b",]} \t\r\n".contains(it));
        is_end
            && bytes[..end].last_chunk::<LONG>().is_some_and(|it| it.iter().all(u8::is_ascii_digit))
    };
    // Every digit is 0x3_, and testing all at once takes no branch that is hard to predict.
    let may_be_digits = |chunk: [u8; CHUNK]| {
        u64::from_ne_bytes(chunk) & 0xf0f0_f0f0_f0f0_f0f0 == 0x3030_3030_3030_3030
    };
    let mut chunks = bytes.as_chunks::<CHUNK>().0.iter().enumerate();
    chunks.any(|(at, chunk)| may_be_digits(*chunk) && ends_long_number((at + 1) * CHUNK))
}

fn mark_each(body: &str) -> Option<String> {
    // A hash of the whole text, which that text cannot be expected to hold.
    let mark = format!("{:016x}:", BuildHasherDefault::<DefaultHasher>::new().hash_one(body));
    let bytes = body.as_bytes();
    let mut out = format!("[\"{mark}\",");
    let mut at = 0;
    let mut copied = 0;
    let mut in_string = false;
    while let Some(byte) = bytes.get(at) {
        match byte {
            b'"' => in_string = !in_string,
            b'\\' => at += 1,
            b'-' | b'0'..=b'9' if !in_string => {
                let is_part = |it: &&u8| it.is_ascii_digit() || b"+-.eE".contains(it);
                let end = at + bytes[at..].iter().take_while(is_part).count();
                if is_unsafe_integer(&body[at..end]) {
                    out.extend([&body[copied..at], "\"", &mark, &body[at..end], "\""]);
                    copied = end;
                }
                at = end - 1;
            }
            _ => {}
        }
        at += 1;
    }
    (copied > 0).then(|| out + &body[copied..] + "]")
}

fn is_unsafe_integer(number: &str) -> bool {
    let digits = number.trim_start_matches('-');
    digits.bytes().all(|it| it.is_ascii_digit())
        && !digits.parse().is_ok_and(|it: u64| it <= MAX_SAFE_INTEGER)
}
