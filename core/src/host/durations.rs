//! Durations in the form that Kubernetes gives them.

use jiff::SignedDuration;

use crate::{Error, Result};

/// As Go prints a duration, which is how a server gives one back: `1h0m30s`, `1.5s`, `250ms`.
pub(super) fn format_duration(nanoseconds: i64) -> String {
    let sign = if nanoseconds < 0 { "-" } else { "" };
    let total = nanoseconds.unsigned_abs();
    let decimal = |value: u64, digits: usize| {
        let unit = 10_u64.pow(digits as u32);
        let text = format!("{}.{:0digits$}", value / unit, value % unit);
        text.trim_end_matches('0').trim_end_matches('.').to_owned()
    };
    let minutes = total / 60_000_000_000;
    let seconds = decimal(total % 60_000_000_000, 9);
    match total {
        1..1_000 => format!("{sign}{total}ns"),
        1_000..1_000_000 => format!("{sign}{}µs", decimal(total, 3)),
        1_000_000..1_000_000_000 => format!("{sign}{}ms", decimal(total, 6)),
        _ if minutes >= 60 => format!("{sign}{}h{}m{seconds}s", minutes / 60, minutes % 60),
        _ if minutes > 0 => format!("{sign}{minutes}m{seconds}s"),
        _ => format!("{sign}{seconds}s"),
    }
}

/// The nanoseconds in a duration of that form.
pub(super) fn parse_duration(text: &str) -> Result<i64> {
    let parsed = if text == "0" { Some(SignedDuration::ZERO) } else { text.parse().ok() };
    let nanoseconds = parsed.and_then(|it| it.as_nanos().try_into().ok());
    nanoseconds.ok_or_else(|| Error::invalid("expected a duration such as 1h30m"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn durations_read_and_print_as_in_go() {
        for text in
            ["0s", "7ns", "1.5µs", "250ms", "10s", "-1.5s", "1m30s", "2h0m0s", "100h0m0.000000001s"]
        {
            assert_eq!(format_duration(parse_duration(text).unwrap()), text);
        }
        assert_eq!(parse_duration("1.5h").unwrap(), 5_400_000_000_000);
        assert!(parse_duration("soon").is_err());
    }
}
