//! Tells a run in few lines.

use serde_json::Value;

use crate::fake::Change;

/// So many writes in a row are told, from either end of a longer stretch.
const AT_EACH_END: usize = 5;
const MAX_FIELDS: usize = 3;
const BOOKKEEPING: [&str; 3] = ["resourceVersion", "managedFields", "generation"];

#[derive(Clone, Default)]
pub(super) struct Story(Vec<Line>);

#[derive(Clone)]
enum Line {
    Step(usize, String),
    Write(String),
    Fault(String),
}

impl Story {
    pub(super) fn add_step(&mut self, number: usize, text: String) {
        self.0.push(Line::Step(number, text));
    }

    pub(super) fn add_write(&mut self, text: String) {
        self.0.push(Line::Write(text));
    }

    pub(super) fn add_fault(&mut self, text: impl Into<String>) {
        self.0.push(Line::Fault(text.into()));
    }

    /// Every step, with the operator's writes only from the step of the first fault on.
    pub(super) fn tell(&self) -> String {
        let fault =
            self.0.iter().position(|it| matches!(it, Line::Fault(_))).unwrap_or(self.0.len());
        let from =
            self.0[..fault].iter().rposition(|it| matches!(it, Line::Step(..))).unwrap_or_default();
        let earlier = self.0[..from].iter().filter(|it| matches!(it, Line::Step(..)));
        let mut lines: Vec<_> = earlier.map(Line::tell).collect();
        for stretch in
            self.0[from..].chunk_by(|a, b| matches!([a, b], [Line::Write(_), Line::Write(_)]))
        {
            let mut told: Vec<_> = stretch.iter().map(Line::tell).collect();
            if told.len() > 2 * AT_EACH_END + 1 {
                let middle = AT_EACH_END..told.len() - AT_EACH_END;
                told.splice(middle.clone(), [format!("     … {} more writes", middle.len())]);
            }
            lines.extend(told);
        }
        lines.join("\n")
    }
}

impl Line {
    fn tell(&self) -> String {
        match self {
            Self::Step(number, text) => format!("{number}. {text}"),
            Self::Write(text) => format!("     {text}"),
            Self::Fault(text) => format!("   ! {text}"),
        }
    }
}

/// A write with the fields that it changed, and none of their values.
pub(super) fn describe(verb: &str, Change { object, before, is_removal }: &Change) -> String {
    let mut fields = Vec::new();
    if let Some(before) = before.as_ref().filter(|_| !is_removal && verb != "delete") {
        changed_fields("", before, &object.body, &mut fields);
    }
    if fields.len() > MAX_FIELDS {
        fields.splice(MAX_FIELDS.., ["…".to_owned()]);
    }
    let fields =
        if fields.is_empty() { String::new() } else { format!(" ({})", fields.join(", ")) };
    format!("{verb} {} {}{fields}", object.resource, object.key)
}

fn changed_fields(place: &str, before: &Value, after: &Value, found: &mut Vec<String>) {
    let names = [before, after].into_iter().filter_map(Value::as_object).flat_map(|it| it.keys());
    let names: std::collections::BTreeSet<_> = names.collect();
    if names.is_empty() {
        return found.push(place.trim_end_matches('.').into());
    }
    for name in names.into_iter().filter(|it| before[*it] != after[*it]) {
        if place != "metadata." || !BOOKKEEPING.contains(&name.as_str()) {
            changed_fields(&format!("{place}{name}."), &before[name], &after[name], found);
        }
    }
}
