//! Guesses why YAML that a person saved cannot be read. It quotes nothing, as the text may be secret.

/// What editors and pasting leave on or just above a line that cannot be parsed, and where.
pub(crate) fn near(text: &str, line: usize) -> Option<(usize, &'static str)> {
    all(text).take_while(|(at, _)| *at <= line).find(|(at, _)| at + 1 >= line)
}

/// The first slip in the document that begins at this line.
pub(crate) fn in_document(text: &str, start: usize) -> Option<(usize, &'static str)> {
    let length = text.lines().skip(start).take_while(|it| !it.starts_with("---")).count();
    all(text).find(|(at, _)| (start..=start + length).contains(at))
}

/// Each line that looks like a slip, with what to do about it.
fn all(text: &str) -> impl Iterator<Item = (usize, &'static str)> {
    let is_json = text.trim_start().starts_with(['{', '[']);
    let advice = move |line: &str| match line {
        _ if line.trim_start().starts_with('#') => None,
        _ if line.starts_with("```") => Some("remove the Markdown fence"),
        _ if line.trim_start_matches(' ').starts_with('\t') && !is_json => {
            Some("indent with spaces, not tabs")
        }
        _ if line.contains('\u{a0}') => Some("replace the no-break space with a plain one"),
        _ if line.contains("{{") => Some("render the template first"),
        _ => None,
    };
    text.lines().enumerate().filter_map(move |(at, line)| Some((at + 1, advice(line)?)))
}
