//! The canonical form of a quantity.
//!
//! <https://github.com/kubernetes/apimachinery/blob/v0.34.0/pkg/api/resource/quantity.go>

/// For each power of 1000 from -3.
const DECIMAL: &str = "n,u,m,,k,M,G,T,P,E";
/// For each power of 1024.
const BINARY: &str = ",Ki,Mi,Gi,Ti,Pi,Ei";

#[derive(Clone, Copy, PartialEq)]
enum Format {
    Decimal,
    Binary,
    Exponent,
}

/// Rounds away from zero to a multiple of 10 to the power of `finest`. `None` if it is no quantity.
pub(super) fn canonical(text: &str, finest: i64) -> Option<String> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let end = unsigned.find(|it: char| !it.is_ascii_digit() && it != '.');
    let (number, suffix) = unsigned.split_at(end.unwrap_or(unsigned.len()));
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    if text.is_empty() || fraction.contains('.') {
        return None;
    }
    let place = |suffixes: &str| suffixes.split(',').position(|it| it == suffix);
    let (format, factor, power) = match (place(DECIMAL), place(BINARY)) {
        (Some(at), _) => (Format::Decimal, 1_u128, at as i64 * 3 - 9),
        (_, Some(at)) => (Format::Binary, 1 << (10 * at), 0),
        _ => (Format::Exponent, 1, suffix.strip_prefix(['e', 'E'])?.parse::<i32>().ok()?.into()),
    };
    let power = power - fraction.len() as i64;
    let whole = whole.trim_start_matches('0');
    let digits = format!("{whole}{fraction}");
    // The server keeps the text of what looks canonical at a glance, such as 1.500.
    let looks_canonical = if format == Format::Binary {
        let is_short = whole.len() + factor.ilog2() as usize * 3 / 10 <= 14;
        fraction.is_empty() && is_short && whole.parse::<u64>().is_ok_and(|it| it % 8 != 0)
    } else {
        (1..=18).contains(&digits.len())
            && !whole.is_empty()
            && !digits.ends_with("000")
            && power % 3 == 0
            && power >= finest
    };
    let amount = format!("0{digits}").parse::<u128>().ok().and_then(|it| it.checked_mul(factor));
    let sign = if text.starts_with('-') { "-" } else { "" };
    Some(match amount.filter(|_| !looks_canonical) {
        Some(0) => "0".into(),
        Some(amount) if power < finest => {
            let step = 10_u128.saturating_pow((finest - power).min(99) as u32);
            format!("{sign}{}", written(amount.div_ceil(step), finest, format))
        }
        Some(amount) => format!("{sign}{}", written(amount, power, format)),
        None => text.into(),
    })
}

/// `amount`, which is not zero, times 10 to the `power`, with the largest suffix that loses nothing.
fn written(mut amount: u128, mut power: i64, format: Format) -> String {
    while amount.is_multiple_of(10) && (power < 0 || format != Format::Binary) {
        amount /= 10;
        power += 1;
    }
    if format == Format::Binary && power == 0 && amount >= 1024 {
        let amount = amount.min(i64::MAX as u128);
        let at = amount.trailing_zeros() as usize / 10;
        return format!("{}{}", amount >> (10 * at), BINARY.split(',').nth(at).unwrap_or_default());
    } else if format == Format::Binary {
        return written(amount, power, Format::Decimal);
    }
    let zeros = "0".repeat(power.rem_euclid(3) as usize);
    let power = power - power.rem_euclid(3);
    let suffix = DECIMAL.split(',').nth((power / 3 + 3) as usize);
    match suffix.filter(|_| format == Format::Decimal || power == 0) {
        Some(suffix) => format!("{amount}{zeros}{suffix}"),
        None => format!("{amount}{zeros}e{power}"),
    }
}
