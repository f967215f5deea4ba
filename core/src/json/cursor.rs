//! Walks over the members of an object or the elements of an array.

use std::borrow::Cow;

use super::Scanner;

/// One `"key": value` pair, both as they are written.
pub(crate) struct Member<'a> {
    pub quoted_key: &'a str,
    pub value: &'a str,
}

impl<'a> Member<'a> {
    pub(crate) fn key(&self) -> Cow<'a, str> {
        string(self.quoted_key).unwrap_or_default()
    }
}

/// The members of `object`, or none if it is something else.
pub(crate) fn members(object: &str) -> impl Iterator<Item = Member<'_>> {
    let mut cursor = Cursor::inside(object, b'{');
    std::iter::from_fn(move || {
        let quoted_key = cursor.value().filter(|key| key.starts_with('"'))?;
        cursor.skip(b':').then_some(())?;
        let value = cursor.value()?;
        cursor.skip(b',');
        Some(Member { quoted_key, value })
    })
}

/// The elements of `array`, or none if it is something else.
pub(crate) fn elements(array: &str) -> impl Iterator<Item = &str> {
    let mut cursor = Cursor::inside(array, b'[');
    std::iter::from_fn(move || {
        let value = cursor.value()?;
        cursor.skip(b',');
        Some(value)
    })
}

/// The text of the value under `key`.
pub(crate) fn member<'a>(object: &'a str, key: &str) -> Option<&'a str> {
    members(object).find(|member| member.key() == key).map(|member| member.value)
}

/// As [`member_among`], but only if the value is an object and comes last, as `status` does.
pub(crate) fn last_member_onwards<'a>(members: &'a str, key: &str) -> Option<&'a str> {
    // No string holds a bare quote before a letter, so this text can only be a key.
    debug_assert!(key.starts_with(|it: char| it.is_ascii_alphabetic()));
    let mark = [",\"", key, "\":{"].concat();
    let onwards =
        &members[memchr::memmem::find(members.as_bytes(), mark.as_bytes())? + mark.len() - 1..];
    (first_value(onwards)?.len() + 1 == onwards.len()).then_some(onwards)
}

/// The value with which `text` starts.
pub(crate) fn first_value(text: &str) -> Option<&str> {
    Cursor { rest: text }.value()
}

/// The text from the value under `key` to the end of `object`, which saves finding where that
/// value ends. [`members`] and [`elements`] read it as they would the value alone.
pub(crate) fn member_onwards<'a>(object: &'a str, key: &str) -> Option<&'a str> {
    member_among(Cursor::inside(object, b'{').rest, key)
}

/// As [`member_onwards`], in the rest of an object from one of its keys on.
pub(crate) fn member_among<'a>(members: &'a str, key: &str) -> Option<&'a str> {
    let mut cursor = Cursor { rest: members };
    loop {
        let found = string(cursor.value()?)? == key;
        cursor.skip(b':').then_some(())?;
        if found {
            return Some(cursor.rest);
        }
        cursor.value()?;
        cursor.skip(b',');
    }
}

/// What a JSON string says, or `None` for any other value.
pub(crate) fn string(value: &str) -> Option<Cow<'_, str>> {
    let inner = value.strip_prefix('"')?.strip_suffix('"')?;
    if inner.bytes().any(|byte| byte == b'\\') {
        serde_json::from_str(value).ok().map(Cow::Owned)
    } else {
        Some(Cow::Borrowed(inner))
    }
}

/// The text of the value under a series of keys.
pub(crate) fn member_at<'a>(object: &'a str, path: &[&str]) -> Option<&'a str> {
    path.iter().try_fold(object, |value, key| member(value, key))
}

/// What the string under a series of keys says.
pub(crate) fn string_at<'a>(object: &'a str, path: &[&str]) -> Option<Cow<'a, str>> {
    member_at(object, path).and_then(string)
}

/// The `namespace/name` or `name` in a body's metadata.
pub(crate) fn key_in(body: &str) -> Option<String> {
    let of = |field| string_at(body, &["metadata", field]).filter(|it| !it.is_empty());
    let name = of("name")?;
    Some(
        of("namespace").map_or_else(|| name.to_string(), |namespace| format!("{namespace}/{name}")),
    )
}

struct Cursor<'a> {
    rest: &'a str,
}

impl<'a> Cursor<'a> {
    fn inside(text: &'a str, opening: u8) -> Self {
        let mut cursor = Self { rest: text };
        if !cursor.skip(opening) {
            cursor.rest = "";
        }
        cursor
    }

    fn skip(&mut self, mark: u8) -> bool {
        self.rest = self.rest.trim_ascii_start();
        let found = self.rest.as_bytes().first() == Some(&mark);
        if found {
            self.rest = &self.rest[1..];
        }
        found
    }

    fn value(&mut self) -> Option<&'a str> {
        let text = self.rest.trim_ascii_start();
        let bytes = text.as_bytes();
        let length = match bytes.first()? {
            b'{' | b'[' => Scanner::default().advance(bytes)?,
            b'"' => string_length(bytes)?,
            _ => bytes.iter().position(|byte| b",]}: \t\r\n".contains(byte))?,
        };
        let (value, rest) = text.split_at_checked(length)?;
        self.rest = rest;
        (length > 0).then_some(value)
    }
}

fn string_length(bytes: &[u8]) -> Option<usize> {
    let mut at = 1;
    loop {
        at += memchr::memchr2(b'"', b'\\', bytes.get(at..)?)?;
        if bytes[at] == b'"' {
            return Some(at + 1);
        }
        at += 2;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn members_are_read_through_spaces_and_escapes() {
        let text = r#" { "a\"b" : [1, {"}": 2}] , "n":-1.5e3,"s": "\\" , "t":true } "#;
        let found: Vec<_> = members(text).map(|member| (member.key(), member.value)).collect();
        let expected =
            [("a\"b", r#"[1, {"}": 2}]"#), ("n", "-1.5e3"), ("s", r#""\\""#), ("t", "true")];
        assert_eq!(found, expected.map(|(key, value)| (Cow::from(key), value)));
    }

    #[test]
    fn text_cut_anywhere_yields_only_whole_members() {
        let text = r#"{"é":"\é","b":[1,2],"c":30}"#;
        for end in (0..text.len()).filter(|end| text.is_char_boundary(*end)) {
            let values: Vec<_> = members(&text[..end]).map(|member| member.value).collect();
            assert!([r#""\é""#, "[1,2]"].starts_with(&values), "cut at {end}");
        }
    }

    #[test]
    fn a_nested_or_quoted_key_does_not_pass_for_the_last_member() {
        for (text, found) in [
            (r#"{"a":1,"s":{"x":1}}"#, Some(r#"{"x":1}"#)),
            (r#"{"a":{"b":1,"s":{"x":1}}}"#, None),
            (r#"{"a":{"b":1,"s":{}},"s":{"x":2},"z":0}"#, None),
            (r#"{"a":",\"s\":{}}"}"#, None),
        ] {
            assert_eq!(last_member_onwards(&text[1..], "s").and_then(first_value), found, "{text}");
        }
    }
}
