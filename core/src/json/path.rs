//! Field paths such as `spec.containers[*].image` and `metadata.labels["a.b/c"]`.

use std::borrow::Cow;
use std::str::FromStr;

use super::{elements, first_value, member_onwards, string};
use crate::{Error, Result};

/// Keeps the recursion over a path shallow.
const MAX_STEPS: usize = 64;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum PathSegment {
    Key(String),
    Position(usize),
    Each,
}

/// A route from the top of a document to some of its values. It is never empty.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct FieldPath(Vec<PathSegment>);

impl FieldPath {
    pub(crate) fn of_keys(keys: &[&str]) -> Self {
        Self(keys.iter().map(|key| PathSegment::Key((*key).to_owned())).collect())
    }

    pub(super) fn steps(&self) -> &[PathSegment] {
        &self.0
    }

    /// Whether all that `other` leads to lies within what this leads to.
    pub(crate) fn holds(&self, other: &Self) -> bool {
        other.0.starts_with(&self.0)
    }

    pub(crate) fn overlaps(&self, other: &Self) -> bool {
        self.holds(other) || other.holds(self)
    }

    /// This path with `[*]` in place of each position.
    pub(crate) fn over_all_positions(&self) -> Self {
        let widen = |step: &PathSegment| match step {
            PathSegment::Position(_) => PathSegment::Each,
            other => other.clone(),
        };
        Self(self.0.iter().map(widen).collect())
    }

    /// The strings, numbers and booleans at this path, as text. A list at the end gives its own.
    pub(crate) fn scalars<'a>(&self, document: &'a str) -> Vec<Cow<'a, str>> {
        self.scalars_under(|key| member_onwards(document, key))
    }

    /// As [`Self::scalars`], given the text from a top-level field's value onwards.
    pub(crate) fn scalars_under<'a>(
        &self,
        field: impl Fn(&str) -> Option<&'a str>,
    ) -> Vec<Cow<'a, str>> {
        let [PathSegment::Key(first), steps @ ..] = &self.0[..] else { return Vec::new() };
        let mut values = Vec::from_iter(field(first));
        for step in steps {
            let parents = values.into_iter();
            values = match step {
                PathSegment::Key(key) => parents.filter_map(|it| member_onwards(it, key)).collect(),
                PathSegment::Position(at) => {
                    parents.filter_map(|list| elements(list).nth(*at)).collect()
                }
                PathSegment::Each => parents.flat_map(elements).collect(),
            };
        }
        // An item of a list has nothing after it, without which a number has no end.
        let whole = |onwards: &'a str| first_value(onwards).unwrap_or(onwards);
        let flattened =
            values.into_iter().map(whole).flat_map(|value| elements(value).chain([value]));
        flattened.filter_map(scalar).collect()
    }
}

fn scalar(value: &str) -> Option<Cow<'_, str>> {
    match value.as_bytes().first()? {
        b'"' => string(value),
        b'{' | b'[' | b'n' => None,
        _ => Some(Cow::Borrowed(value)),
    }
}

impl FromStr for FieldPath {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        parse(text).map(Self).map_err(|cause| {
            Error::invalid(format!("bad field path {text:?}: {cause}"))
                .advice(r#"write it like spec.containers[*].image or metadata.labels["a.b/c"]"#)
        })
    }
}

fn parse(text: &str) -> Result<Vec<PathSegment>, String> {
    let mut steps = Vec::new();
    let mut rest = text;
    while !rest.is_empty() || steps.is_empty() {
        let (step, after) = match (rest.strip_prefix('['), rest.strip_prefix('.')) {
            (Some(inside), _) => bracketed(inside)?,
            (_, Some(name)) => plain_key(name)?,
            _ if steps.is_empty() => plain_key(rest)?,
            _ => return Err(format!("unexpected {rest:?}")),
        };
        steps.push(step);
        rest = after;
        if steps.len() > MAX_STEPS {
            return Err(format!("it has more than {MAX_STEPS} steps"));
        }
    }
    match steps[0] {
        PathSegment::Key(_) => Ok(steps),
        _ => Err("it must start with a field name".into()),
    }
}

fn plain_key(text: &str) -> Result<(PathSegment, &str), String> {
    let ends = |letter: char| letter.is_whitespace() || ".[]{}\"'*\\,".contains(letter);
    match text.split_at(text.find(ends).unwrap_or(text.len())) {
        ("", "") => Err("a field name is missing at the end".into()),
        ("", rest) => Err(format!("a field name is missing before {rest:?}")),
        (key, rest) => Ok((PathSegment::Key(key.to_owned()), rest)),
    }
}

fn bracketed(text: &str) -> Result<(PathSegment, &str), String> {
    if let Some(quote) = text.chars().next().filter(|letter| "\"'".contains(*letter)) {
        let (key, rest) = text[1..].split_once(quote).ok_or("a quote is not closed")?;
        let rest = rest.strip_prefix(']').ok_or("a ] must follow the quoted key")?;
        return Ok((PathSegment::Key(key.to_owned()), rest));
    }
    match text.split_once(']').ok_or("a [ is not closed")? {
        ("*", rest) => Ok((PathSegment::Each, rest)),
        (inside, rest) => match inside.parse() {
            Ok(position) => Ok((PathSegment::Position(position), rest)),
            Err(_) => Err(format!("[{inside}] is not *, a position or a quoted key")),
        },
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_cross_lists_and_quote_keys() {
        let document = r#"{"a":{"b.c/d":"x","n":7,"no":null},"l":[{"i":"p"},{},{"i":["q",true]}]}"#;
        let at = |path: &str| path.parse::<FieldPath>().unwrap().scalars(document);
        assert_eq!(at(r#"a["b.c/d"]"#), ["x"]);
        assert_eq!(at(".a['b.c/d']"), ["x"]);
        assert_eq!(at("a.n"), ["7"]);
        assert_eq!(at("l[*].i"), ["p", "q", "true"]);
        assert_eq!(at("l[0].i"), ["p"]);
        assert!(at("a.no").is_empty() && at("a").is_empty() && at("a.n.deeper").is_empty());
    }

    #[test]
    fn a_malformed_path_is_refused_by_name() {
        for path in ["", ".", "a..b", "a.", "a[", "a[]", "a[x]", "a[\"b]", "a b", "[*]", "a[*]b"] {
            let message = path.parse::<FieldPath>().unwrap_err().to_string();
            assert!(message.contains(&format!("{path:?}")), "{message}");
        }
    }
}
