//! Keeps `JSON.parse` from rounding integers beyond 2^53.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

/// The fewest digits of an integer that a JavaScript number may round.
const LONG: usize = 16;
const MAX_SAFE_INTEGER: u64 = (1 << 53) - 1;

/// If `body` has such integers: `[mark, body]`, with each as a string that starts with the mark.
pub fn marked(body: &str) -> Option<String> {
    may_have_long_number(body.as_bytes()).then(|| mark_each(body))?
}

/// Any run of `LONG` digits covers a whole chunk of half that length, so few bytes are read.
fn may_have_long_number(bytes: &[u8]) -> bool {
    let is_digit = |it: &&u8| it.is_ascii_digit();
    let starts_long_number = |at: usize| {
        let start = at - bytes[..at].iter().rev().take_while(is_digit).take(LONG).count();
        bytes[start..].iter().take_while(is_digit).take(LONG).count() == LONG
    };
    let mut chunks = bytes.as_chunks::<{ LONG / 2 }>().0.iter().enumerate();
    chunks.any(|(at, chunk)| {
        chunk.iter().all(u8::is_ascii_digit) && starts_long_number(at * LONG / 2)
    })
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
