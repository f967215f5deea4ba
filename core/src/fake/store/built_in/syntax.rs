//! The forms of names, label selectors, quantities and schedules.
//!
//! <https://github.com/kubernetes/apimachinery/blob/v0.34.0/pkg/util/validation/validation.go>

use serde_json::Value;

use super::field::Field;
use crate::fake::values::text;
use crate::selector::Selector;

#[derive(Clone, Copy)]
pub(in crate::fake::store) enum Syntax {
    Subdomain,
    DnsLabel,
    /// A DNS label that starts with a letter.
    ServiceName,
    PathSegment,
    PortName,
    QualifiedName,
    FileName,
    EnvName,
    Ip,
}

impl Syntax {
    pub(in crate::fake::store) fn fits(self, name: &str) -> bool {
        let is_word = |word: &str| {
            let is_letter = |it: u8| it.is_ascii_lowercase() || it.is_ascii_digit() || it == b'-';
            !word.is_empty() && word.trim_matches('-') == word && word.bytes().all(is_letter)
        };
        match self {
            Self::Subdomain => name.len() <= 253 && name.split('.').all(is_word),
            Self::DnsLabel => name.len() <= 63 && is_word(name),
            Self::ServiceName => Self::DnsLabel.fits(name) && name.starts_with(char::is_alphabetic),
            Self::PathSegment => !name.contains(['/', '%']) && name != "." && name != "..",
            Self::PortName => {
                name.len() <= 15
                    && is_word(name)
                    && name.contains(char::is_alphabetic)
                    && !name.contains("--")
            }
            Self::QualifiedName => Selector::from_labels([(name, "")]).is_ok(),
            Self::FileName => {
                (1..=253).contains(&name.len())
                    && name != "."
                    && !name.starts_with("..")
                    && name.bytes().all(|it| it.is_ascii_alphanumeric() || b"-_.".contains(&it))
            }
            Self::EnvName => name.bytes().all(|it| (b' '..=b'~').contains(&it) && it != b'='),
            Self::Ip => name.parse::<std::net::IpAddr>().is_ok(),
        }
    }

    pub(in crate::fake::store) fn rule(self) -> &'static str {
        match self {
            Self::Subdomain => "must be a lowercase RFC 1123 subdomain",
            Self::DnsLabel => "must be a lowercase RFC 1123 label: at most 63 of a-z, 0-9 and '-'",
            Self::ServiceName => "must be a DNS-1035 label: a-z, then at most 62 of a-z, 0-9, '-'",
            Self::PathSegment => "must be a path segment, without '/' or '%'",
            Self::PortName => "must be at most 15 of a-z, 0-9 and '-', with a letter among them",
            Self::QualifiedName => "must be a qualified name, such as example.com/my-name",
            Self::FileName => "a key is a file name of letters, digits, '-', '_' and '.'",
            Self::EnvName => "must be printable ASCII characters other than '='",
            Self::Ip => "must be a valid IP address",
        }
    }
}

pub(super) fn check_labels(labels: &Field) {
    for (key, value) in labels.members() {
        if let Err(error) = Selector::from_labels([(key, text(value))]) {
            labels.invalid_if(true, &error.to_string());
        }
    }
}

pub(super) fn check_selector(selector: &Field) {
    check_labels(&selector.at("matchLabels"));
    for term in selector.each("matchExpressions") {
        let values = term.at("values");
        match text(&term["operator"]) {
            "In" | "NotIn" => values.required_if(!values.is_set(), "the operator needs values"),
            "Exists" | "DoesNotExist" => {
                values.forbidden_if(values.is_set(), "the operator takes no values");
            }
            _ => term.at("operator").invalid_if(true, "not a valid selector operator"),
        }
        term.at("key").is(Syntax::QualifiedName);
    }
}

/// A quantity's size in thousandths, the server's precision for resources.
pub(super) fn amount(quantity: &Value) -> Option<f64> {
    let plain = quantity.as_f64().or_else(|| text(quantity).parse().ok());
    let scaled = || {
        let (digits, unit) = text(quantity).split_at(text(quantity).find(char::is_alphabetic)?);
        let power = "num_kMGTPE".find(unit.replace("Ki", "k").trim_end_matches('i'))? as i32 - 3;
        let base: f64 = if unit.ends_with('i') { 1024.0 } else { 1000.0 };
        Some(digits.parse::<f64>().ok()? * base.powi(power))
    };
    plain.or_else(scaled).map(|it| (it * 1000.0).round())
}

/// The grammar of <https://github.com/robfig/cron/blob/v3.0.1/parser.go>, which cron crates extend.
pub(super) fn is_schedule(schedule: &str) -> bool {
    if let Some(name) = schedule.strip_prefix('@') {
        let named = "yearly annually monthly weekly daily midnight hourly";
        return named.split(' ').any(|it| it == name)
            || name.strip_prefix("every ").is_some_and(|it| it.ends_with(['h', 'm', 's']));
    }
    let months = "jan feb mar apr may jun jul aug sep oct nov dec";
    let days = "sun mon tue wed thu fri sat";
    let bounds = [(0, 59, ""), (0, 23, ""), (1, 31, ""), (1, 12, months), (0, 6, days)];
    let fits = |(field, (least, most, names)): (&str, (usize, usize, &str))| {
        let number = |word: &str| {
            let named = names.split_whitespace().position(|it| it.eq_ignore_ascii_case(word));
            let number = named.map(|at| least + at).or(word.parse().ok());
            number.filter(|it| (least..=most).contains(it))
        };
        field.split(',').filter(|part| !part.is_empty()).all(|part| {
            let (range, step) = part.split_once('/').unwrap_or((part, "1"));
            let (from, to) = range.split_once('-').unwrap_or((range, range));
            let is_range = number(from).zip(number(to)).is_some_and(|(from, to)| from <= to);
            step.parse::<u32>().is_ok_and(|it| it > 0) && (is_range || from == "*" || from == "?")
        })
    };
    schedule.split_whitespace().count() == 5 && schedule.split_whitespace().zip(bounds).all(fits)
}
