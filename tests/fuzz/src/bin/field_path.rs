#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| deckwatch::fuzzing::field_path(input));
