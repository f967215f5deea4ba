//! The values of `format`, read as loosely as the real server reads them.
//!
//! <https://github.com/kubernetes/apiextensions-apiserver/blob/v0.34.0/pkg/apiserver/validation/formats.go>

use std::net::Ipv6Addr;

use serde_json::Value;

use super::patterns;

/// The real server checks these too. It ignores any that is named nowhere in this file.
const UNCHECKED: [&str; 6] = ["email", "isbn", "isbn10", "isbn13", "creditcard", "rgbcolor"];

const TIME: &str = r"(?i)^([01]\d|2[0-3])(:[0-5]\d){2}(.\d+)?(z|[+-]\d\d:\d\d)$";
const BASE64: &str = r"(?i)^([a-z\d+/]{4})*[a-z\d+/]{2}(==|[a-z\d+/][a-z\d+/=])$";
const GO_DURATION: &str = r"^[+-]?(0|((\d+\.?\d*|\.\d+)([nuµμm]?s|m|h))+)$";
/// One amount with a unit is enough, wherever in the text it is.
const WORDY_DURATION: &str =
    r"(?i)\d\s*(([nuµm]?s|[mhdw]|hr|wk)([^a-zµ]|$)|nano|micro|milli|sec|min|hour|day|week)";
const HOSTNAME: &str =
    r"^([\d\pS\pL]-?[\d\pS\pL]*|([\d\pS\pL]([-\d\pS\pL]*[\d\pS\pL])?\.)+\pL\pL+)$";
const URL: &str = r"^(?:/.*|([a-zA-Z][-+.a-zA-Z\d]*):(?://(?:[^/? ]*@)?((?:\[([^/? ]*)\]|([^/?: ]*))(?::(\d*))?)(?:[/?].*)?|/?(?:[^/].*)?))$";

/// An absolute URL or path, as Go's `url.ParseRequestURI` takes it. A part that it lacks is empty.
pub(super) struct Url<'a> {
    pub scheme: &'a str,
    pub host: &'a str,
    pub hostname: &'a str,
    pub port: &'a str,
}

impl<'a> Url<'a> {
    pub(super) fn parse(text: &'a str) -> Option<Self> {
        let parts = patterns::compiled(URL)?.captures(text)?;
        let part = |at| parts.get(at).map(|it| it.as_str());
        Some(Self {
            scheme: part(1).unwrap_or_default(),
            host: part(2).unwrap_or_default(),
            hostname: part(3).or(part(4)).unwrap_or_default(),
            port: part(5).unwrap_or_default(),
        })
    }
}

pub(super) fn is_unchecked(format: &str) -> bool {
    UNCHECKED.contains(&format.replace('-', "").as_str())
}

pub(super) fn allows(format: &str, value: &Value) -> bool {
    let Some(text) = value.as_str() else { return true };
    match format.replace('-', "").as_str() {
        "date" => is_date(text),
        "datetime" => {
            text.split_once(['T', 't']).is_some_and(|(day, time)| is_date(day) && fits(time, TIME))
        }
        "duration" => fits(text, GO_DURATION) || fits(text, WORDY_DURATION),
        "byte" => fits(text, BASE64),
        "uuid" => is_uuid(text, "[[:xdigit:]]", "[[:xdigit:]]"),
        "uuid3" => is_uuid(text, "3", "[[:xdigit:]]"),
        "uuid4" => is_uuid(text, "4", "[89abAB]"),
        "uuid5" => is_uuid(text, "5", "[89abAB]"),
        "ipv4" => is_ipv4(text) || is_ipv6(text) && text.contains('.'),
        "ipv6" => is_ipv6(text),
        "cidr" => text.split_once('/').is_some_and(|(address, bits)| {
            byte(bits)
                .is_some_and(|it| is_ipv4(address) && it <= 32 || is_ipv6(address) && it <= 128)
        }),
        "uri" => Url::parse(text).is_some(),
        "hostname" => {
            text.len() <= 255 && text.split('.').all(|it| it.len() <= 63) && fits(text, HOSTNAME)
        }
        "mac" => is_mac(text),
        "bsonobjectid" => fits(text, "^[[:xdigit:]]{24}$"),
        "hexcolor" => fits(text, "^#?([[:xdigit:]]{3}){1,2}$"),
        "ssn" => fits(text, r"^\d{3}[- ]\d\d[- ]\d{4}$"),
        _ => true,
    }
}

fn fits(text: &str, pattern: &str) -> bool {
    patterns::compiled(pattern).is_some_and(|it| it.is_match(text))
}

fn is_date(text: &str) -> bool {
    fits(text, r"^\d{4}-\d\d-\d\d$") && text.parse::<jiff::civil::Date>().is_ok()
}

fn is_uuid(text: &str, version: &str, variant: &str) -> bool {
    let hex = |count: u8| format!("[[:xdigit:]]{{{count}}}");
    let groups =
        [hex(8), hex(4), version.to_owned() + &hex(3), variant.to_owned() + &hex(3), hex(12)];
    fits(text, &format!("^{}$", groups.join("-?")))
}

/// Unlike `Ipv4Addr`, the real server takes leading zeros.
fn is_ipv4(text: &str) -> bool {
    text.split('.').count() == 4 && text.split('.').all(|part| byte(part).is_some())
}

fn is_ipv6(text: &str) -> bool {
    text.parse::<Ipv6Addr>().is_ok()
}

fn byte(digits: &str) -> Option<u8> {
    digits.parse().ok().filter(|_| !digits.starts_with('+'))
}

fn is_mac(text: &str) -> bool {
    [(':', 2), ('-', 2), ('.', 4)].into_iter().any(|(separator, width)| {
        let is_group = |it: &str| it.len() == width && it.bytes().all(|it| it.is_ascii_hexdigit());
        text.split(separator).all(is_group)
            && [12, 16, 40].contains(&(text.split(separator).count() * width))
    })
}
