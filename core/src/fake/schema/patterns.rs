//! Go's regular expressions, as far as `regex` reads them.

use std::sync::Arc;

use regex::Regex;

use super::memo::Memo;

static PATTERNS: Memo<Option<Arc<Regex>>> = Memo::new();

/// `None` for syntax that only Go has, such as `\Q`.
pub(super) fn compiled(pattern: &str) -> Option<Arc<Regex>> {
    PATTERNS.get(pattern, || Regex::new(&translated(pattern)).ok().map(Arc::new))
}

/// In Go, `\d`, `\s`, `\w` and `\b` know only ASCII, `\<` is a bracket, and classes do not nest.
/// <https://pkg.go.dev/regexp/syntax>
fn translated(pattern: &str) -> String {
    let mut result = String::new();
    let mut rest = pattern;
    // Where the items of the open class begin.
    let mut class = None;
    while let Some(first) = rest.chars().next() {
        let length = match first {
            '\\' => 1 + rest[1..].chars().next().map_or(0, char::len_utf8),
            '[' if class.is_none() && rest.starts_with("[^") => 2,
            '[' if class.is_some() && rest.starts_with("[:") => {
                rest.find(":]").map_or(1, |it| it + 2)
            }
            _ => first.len_utf8(),
        };
        let (token, after) = rest.split_at(length);
        result.push_str(match token {
            r"\d" => "[0-9]",
            r"\D" => "[^0-9]",
            r"\s" => r"[\t\n\f\r ]",
            r"\S" => r"[^\t\n\f\r ]",
            r"\w" => "[[:word:]]",
            r"\W" => "[[:^word:]]",
            r"\b" => r"(?-u:\b)",
            r"\<" => "<",
            r"\>" => ">",
            "[" if class.is_some() => r"\[",
            "&" => r"\&",
            "~" => r"\~",
            _ => token,
        });
        class = match token {
            "[" | "[^" => class.or(Some(after.len())),
            "]" => class.filter(|it| *it == rest.len()),
            _ => class,
        };
        rest = after;
    }
    result
}
