//! Cuts a stream of bytes into lines of bounded length.

/// A longer line comes in pieces.
const MAX_LINE: usize = 1 << 20;

/// The start of a line whose end has yet to come.
#[derive(Default)]
pub(super) struct Lines(Vec<u8>);

impl Lines {
    /// The lines that `chunk` completes, without their line feeds.
    pub(super) fn push(&mut self, chunk: &[u8]) -> Vec<String> {
        let mut lines = Vec::new();
        for part in chunk.split_inclusive(|byte| *byte == b'\n') {
            let ended = part.strip_suffix(b"\n");
            self.0.extend_from_slice(ended.unwrap_or(part));
            while self.0.len() > MAX_LINE {
                // A character has at most three bytes after its first.
                let starts_character = |at: &usize| self.0[*at] & 0xC0 != 0x80;
                let cut = (MAX_LINE - 3..=MAX_LINE).rfind(starts_character);
                lines.push(self.take(cut.unwrap_or(MAX_LINE)));
            }
            if ended.is_some() {
                lines.push(self.take(self.0.len()));
            }
        }
        lines
    }

    /// A last line that has no line feed.
    pub(super) fn finish(mut self) -> Option<String> {
        (!self.0.is_empty()).then(|| self.take(self.0.len()))
    }

    fn take(&mut self, length: usize) -> String {
        String::from_utf8_lossy(self.0.drain(..length).as_slice()).into_owned()
    }
}
