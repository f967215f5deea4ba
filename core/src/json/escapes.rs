//! The escapes that the server adds to strings.

/// Undoes the server's escapes of `<`, `>` and `&`, which can take an object that it stores past
/// the size of request that it accepts.
pub(crate) fn without_html_escapes(text: String) -> String {
    if !text.contains(r"\u00") {
        return text;
    }
    let plain =
        |it: &str| it.replace(r"\u003c", "<").replace(r"\u003e", ">").replace(r"\u0026", "&");
    // An escaped backslash starts no escape.
    text.split(r"\\").map(plain).collect::<Vec<_>>().join(r"\\")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_real_escapes_for_html_are_undone() {
        let text = r#""\u003c\u003e\u0026 \\u003c \\\u003c \u0022""#;
        assert_eq!(without_html_escapes(text.into()), r#""<>& \\u003c \\< \u0022""#);
    }
}
