//! Joins texts in Prometheus' format into one that is valid. Prometheus refuses a whole scrape for
//! one bad line, and its stricter readers do so for a family that comes twice.
//!
//! <https://prometheus.io/docs/instrumenting/exposition_formats/#text-based-format>

use std::collections::BTreeMap;

use foldhash::HashSet;

const TYPES: [&str; 5] = ["counter", "gauge", "histogram", "summary", "untyped"];
const BLANKS: [char; 2] = [' ', '\t'];

/// A family of one series with no labels.
pub(super) fn single(name: &str, of_type: &str, help: &str, value: f64) -> String {
    format!("# HELP {name} {help}\n# TYPE {name} {of_type}\n{name} {value}\n")
}

#[derive(Default)]
pub(super) struct Exposition {
    pub text: String,
    /// Those of its families and of their samples.
    names: HashSet<String>,
}

#[derive(Default)]
struct Family<'a> {
    help: Option<&'a str>,
    of_type: Option<&'a str>,
    samples: Vec<&'a str>,
}

impl Exposition {
    /// One that starts with our own text, which needs no checking.
    pub(super) fn new(text: String) -> Self {
        let declared = text.lines().filter_map(|it| it.strip_prefix("# TYPE ")?.split_once(' '));
        let names = declared.flat_map(|(name, of_type)| names_in(name, Some(of_type))).collect();
        Self { text, names }
    }

    /// Adds the families whose names are free, and returns the names of the others.
    ///
    /// With a bad line it adds nothing, and fails with that line's number.
    pub(super) fn add<'a>(&mut self, text: &'a str) -> Result<Vec<&'a str>, usize> {
        let mut taken = Vec::new();
        for (name, family) in parse(text)? {
            let names = names_in(name, family.of_type);
            if names.iter().any(|it| self.names.contains(it)) {
                taken.push(name);
                continue;
            }
            self.names.extend(names);
            self.text.extend(family.help.map(|help| format!("# HELP {name} {help}\n")));
            self.text.extend(family.of_type.map(|of_type| format!("# TYPE {name} {of_type}\n")));
            self.text.extend(family.samples.into_iter().flat_map(|line| [line, "\n"]));
        }
        Ok(taken)
    }
}

fn suffixes(of_type: Option<&str>) -> &'static [&'static str] {
    match of_type {
        Some("histogram") => &["", "_bucket", "_count", "_sum"],
        Some("summary") => &["", "_count", "_sum"],
        _ => &[""],
    }
}

fn names_in(family: &str, of_type: Option<&str>) -> Vec<String> {
    suffixes(of_type).iter().map(|suffix| format!("{family}{suffix}")).collect()
}

/// Of what is said twice, as when two registries are joined, the first counts.
fn parse(text: &str) -> Result<BTreeMap<&str, Family<'_>>, usize> {
    let mut families = BTreeMap::new();
    let mut series = HashSet::default();
    for (at, line) in text.lines().enumerate() {
        let line = line.trim_matches(BLANKS);
        let read = match line.strip_prefix('#') {
            Some(comment) => read_comment(comment, &mut families),
            None if line.is_empty() => Some(()),
            None => read_series(line).map(|it| {
                let family = family_of(it.name, &families);
                if series.insert(it) {
                    families.entry(family).or_default().samples.push(line);
                }
            }),
        };
        read.ok_or(at + 1)?;
    }
    Ok(families)
}

fn read_comment<'a>(comment: &'a str, families: &mut BTreeMap<&'a str, Family<'a>>) -> Option<()> {
    let (keyword, rest) = word(comment);
    let (name, rest) = word(rest);
    if !matches!(keyword, "HELP" | "TYPE") {
        return Some(());
    }
    let family = families.entry(Some(name).filter(|it| is_name(it))?).or_default();
    if keyword == "HELP" {
        family.help.get_or_insert(rest);
        return Some(());
    }
    (TYPES.contains(&rest) && *family.of_type.get_or_insert(rest) == rest).then_some(())
}

fn family_of<'a>(sample: &'a str, families: &BTreeMap<&'a str, Family<'a>>) -> &'a str {
    let Some(at) = sample.rfind('_') else { return sample };
    let (stem, suffix) = sample.split_at(at);
    let is_part = families.get(stem).is_some_and(|it| suffixes(it.of_type).contains(&suffix));
    if is_part { stem } else { sample }
}

#[derive(PartialEq, Eq, Hash)]
struct SeriesName<'a> {
    name: &'a str,
    labels: BTreeMap<&'a str, &'a str>,
}

/// Checks `name{label="value",...} number timestamp`, whose labels and timestamp are optional.
fn read_series(line: &str) -> Option<SeriesName<'_>> {
    let (name, rest) = line.split_at(line.find(['{', ' ', '\t'])?);
    let mut labels = BTreeMap::new();
    let rest = match after(rest, '{') {
        Some(inside) => read_labels(inside, &mut labels)?,
        None => rest,
    };
    let (value, timestamp) = word(rest);
    let is_valid = is_name(name)
        && is_number(value)
        && (timestamp.is_empty() || timestamp.parse::<u64>().is_ok_and(|it| it <= i64::MAX as u64))
        && !timestamp.starts_with('+');
    is_valid.then_some(SeriesName { name, labels })
}

/// Returns what follows the closing brace.
fn read_labels<'a>(mut text: &'a str, labels: &mut BTreeMap<&'a str, &'a str>) -> Option<&'a str> {
    loop {
        if let Some(rest) = after(text, '}') {
            return Some(rest);
        }
        let (name, rest) = text.split_once('=')?;
        let name = name.trim_matches(BLANKS);
        let (value, rest) = quoted(after(rest, '"')?)?;
        let is_label = is_name(name) && !name.contains(':') && name != "__name__";
        if !is_label || labels.insert(name, value).is_some() {
            return None;
        }
        let Some(more) = after(rest, ',') else { return after(rest, '}') };
        text = more;
    }
}

/// What comes before the closing quote, and after it.
fn quoted(text: &str) -> Option<(&str, &str)> {
    let mut characters = text.char_indices();
    loop {
        match characters.next()? {
            (at, '"') => return Some((&text[..at], &text[at + 1..])),
            (_, '\\') => _ = characters.next()?,
            _ => {}
        }
    }
}

fn after(text: &str, mark: char) -> Option<&str> {
    text.trim_start_matches(BLANKS).strip_prefix(mark)
}

/// The first word, and the rest.
fn word(text: &str) -> (&str, &str) {
    let text = text.trim_start_matches(BLANKS);
    let (word, rest) = text.split_once(BLANKS).unwrap_or((text, ""));
    (word, rest.trim_start_matches(BLANKS))
}

fn is_name(text: &str) -> bool {
    text.starts_with(|it: char| !it.is_ascii_digit())
        && text.chars().all(|it| it.is_ascii_alphanumeric() || "_:".contains(it))
}

/// Unlike Rust, Go takes no sign before `NaN`, and no number that overflows.
fn is_number(text: &str) -> bool {
    text.parse::<f64>().is_ok_and(|it| match it.is_nan() {
        true => text.eq_ignore_ascii_case("nan"),
        false => it.is_finite() || !text.contains(|it: char| it.is_ascii_digit()),
    })
}
