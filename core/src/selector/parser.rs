//! The API server's grammar for label selectors.
//!
//! <https://github.com/kubernetes/apimachinery/blob/v0.34.0/pkg/labels/selector.go>

use super::allowed::{Allowed, Values};

const SYMBOLS: [&str; 9] = ["==", "!=", "=", "!", "(", ")", ",", "<", ">"];
const SPACES: [char; 4] = [' ', '\t', '\r', '\n'];

type Parsed<T> = Result<T, String>;

/// Each requirement's key and what it allows, or why the text is refused.
pub(super) fn parse(text: &str) -> Parsed<Vec<(&str, Allowed)>> {
    let mut tokens = Lexer { rest: text };
    let mut requirements = Vec::new();
    if tokens.peek().is_empty() {
        return Ok(requirements);
    }
    loop {
        requirements.push(tokens.requirement()?);
        match tokens.take() {
            "" => return Ok(requirements),
            "," => {}
            other => return Err(unexpected(other, "a comma or the end")),
        }
    }
}

/// The empty token is the end of the text.
struct Lexer<'a> {
    rest: &'a str,
}

impl<'a> Lexer<'a> {
    fn take(&mut self) -> &'a str {
        let text = self.rest.trim_start_matches(SPACES);
        let length = match SYMBOLS.iter().find(|symbol| text.starts_with(**symbol)) {
            Some(symbol) => symbol.len(),
            None => text
                .find(|letter| SPACES.contains(&letter) || "=!(),<>".contains(letter))
                .unwrap_or(text.len()),
        };
        let token;
        (token, self.rest) = text.split_at(length);
        token
    }

    fn peek(&self) -> &'a str {
        Self { rest: self.rest }.take()
    }

    fn skip(&mut self, token: &str) -> bool {
        let found = self.peek() == token;
        if found {
            self.take();
        }
        found
    }

    fn word(&mut self, expected: &str) -> Parsed<&'a str> {
        match self.take() {
            token if token.is_empty() || SYMBOLS.contains(&token) => {
                Err(unexpected(token, expected))
            }
            word => Ok(word),
        }
    }

    fn requirement(&mut self) -> Parsed<(&'a str, Allowed)> {
        let negated = self.skip("!");
        let key = self.word("a label key")?;
        check_key(key)?;
        if negated {
            return Ok((key, Allowed::Absent));
        }
        if matches!(self.peek(), "" | ",") {
            return Ok((key, Allowed::Present { except: Values::new() }));
        }
        let allowed = match self.take() {
            "=" | "==" => Allowed::OneOf([self.value(&["", ","])?].into()),
            "!=" => Allowed::NoneOf([self.value(&["", ","])?].into()),
            "in" => Allowed::OneOf(self.values()?),
            "notin" => Allowed::NoneOf(self.values()?),
            ">" => match self.bound()?.checked_add(1) {
                Some(low) => Allowed::number(low, i64::MAX, Values::new()),
                None => Allowed::NOTHING,
            },
            "<" => Allowed::number(i64::MIN, self.bound()? - 1, Values::new()),
            other => return Err(unexpected(other, "=, ==, !=, in, notin, < or >")),
        };
        Ok((key, allowed))
    }

    /// One value, which is empty if one of `ends` comes first.
    fn value(&mut self, ends: &[&str]) -> Parsed<String> {
        let value = if ends.contains(&self.peek()) { "" } else { self.word("a label value")? };
        check_value(value)?;
        Ok(value.to_owned())
    }

    fn bound(&mut self) -> Parsed<i64> {
        let value = self.value(&["", ","])?;
        value.parse().map_err(|_| format!("< and > need an integer, not {value:?}"))
    }

    fn values(&mut self) -> Parsed<Values> {
        if !self.skip("(") {
            return Err(unexpected(self.peek(), "("));
        }
        let mut values = Values::new();
        // The server reads commas two at a time, and wants a value or a comma after each pair.
        let mut commas = 0;
        loop {
            let value = self.value(&[",", ")"])?;
            if !value.is_empty() {
                commas = 0;
            }
            values.insert(value);
            match self.take() {
                "," => commas += 1,
                ")" if commas > 0 && commas % 2 == 0 => {
                    return Err(unexpected(")", "a label value"));
                }
                ")" => return Ok(values),
                other => return Err(unexpected(other, "a comma or )")),
            }
        }
    }
}

fn unexpected(token: &str, expected: &str) -> String {
    match token {
        "" => format!("expected {expected}, found the end"),
        _ => format!("expected {expected}, found {token:?}"),
    }
}

pub(super) fn check_key(key: &str) -> Parsed<()> {
    let (prefix, name) = key.split_once('/').map_or((None, key), |(p, name)| (Some(p), name));
    if !is_name(name) {
        return Err(format!("{key:?} is not a label key: {NAME_RULE}"));
    }
    let is_label = |part| is_word(part, |b| b.is_ascii_lowercase() || b.is_ascii_digit(), b"-");
    match prefix {
        Some(prefix) if prefix.len() > 253 || !prefix.split('.').all(is_label) => {
            Err(format!("{key:?} is not a label key: its prefix must be a lower-case DNS name"))
        }
        _ => Ok(()),
    }
}

pub(super) fn check_value(value: &str) -> Parsed<()> {
    if value.is_empty() || is_name(value) {
        Ok(())
    } else {
        Err(format!("{value:?} is not a label value: {NAME_RULE}"))
    }
}

const NAME_RULE: &str = "use at most 63 letters and digits, with - _ or . between them";

fn is_name(text: &str) -> bool {
    text.len() <= 63 && is_word(text, u8::is_ascii_alphanumeric, b"-_.")
}

fn is_word(text: &str, letter: fn(&u8) -> bool, joiners: &[u8]) -> bool {
    let bytes = text.as_bytes();
    bytes.first().is_some_and(letter)
        && bytes.last().is_some_and(letter)
        && bytes.iter().all(|byte| letter(byte) || joiners.contains(byte))
}
