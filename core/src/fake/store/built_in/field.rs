//! A place in an object, at which rules note what is wrong.
//!
//! <https://github.com/kubernetes/apimachinery/blob/v0.34.0/pkg/util/validation/field/errors.go>

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::ops::{Deref, RangeInclusive};

use serde_json::Value;

use super::syntax::Syntax;
use crate::fake::schema::Problem;
use crate::fake::values::{items, text};

/// A rule about a value says nothing if the field is absent; `required` is the rule for that.
#[derive(Clone)]
pub(super) struct Field<'a> {
    pub value: &'a Value,
    path: String,
    problems: &'a RefCell<Vec<Problem>>,
}

impl Deref for Field<'_> {
    type Target = Value;

    fn deref(&self) -> &Value {
        self.value
    }
}

/// Whether Go would decode it as its type's zero value.
pub(super) fn is_unset(value: &Value) -> bool {
    value.is_null() || value == "" || value.as_array().is_some_and(Vec::is_empty)
}

impl<'a> Field<'a> {
    pub(super) fn root(value: &'a Value, problems: &'a RefCell<Vec<Problem>>) -> Self {
        Self { value, path: String::new(), problems }
    }

    /// The field at a dotted path below this one.
    pub(super) fn at(&self, path: &str) -> Self {
        let dot = if self.path.is_empty() { "" } else { "." };
        let value = path.split('.').fold(self.value, |value, key| &value[key]);
        Self { value, path: [&self.path, dot, path].concat(), ..*self }
    }

    /// A map's member.
    pub(super) fn key(&self, key: &str) -> Self {
        Self { value: &self.value[key], path: format!("{}[{key}]", self.path), ..*self }
    }

    /// Another value under this path, as the server does not always name the field that is wrong.
    pub(super) fn holding(&self, value: &'a Value) -> Self {
        Self { value, ..self.clone() }
    }

    pub(super) fn given(&self, path: &str) -> Option<Self> {
        let value = path.split('.').fold(self.value, |value, key| &value[key]);
        (!is_unset(value)).then(|| self.at(path))
    }

    /// Those of these members that are given.
    pub(super) fn each_of(&self, names: &str) -> Vec<Self> {
        names.split(' ').filter_map(|name| self.given(name)).collect()
    }

    /// The items of the list at `path`.
    pub(super) fn each(&self, path: &str) -> Vec<Self> {
        let Some(list) = self.given(path) else { return Vec::new() };
        let item = |(at, value)| Self { value, path: format!("{}[{at}]", list.path), ..*self };
        items(list.value).iter().enumerate().map(item).collect()
    }

    pub(super) fn members(&self) -> impl Iterator<Item = (&'a String, &'a Value)> + use<'a> {
        self.value.as_object().into_iter().flatten()
    }

    pub(super) fn text(&self) -> &'a str {
        text(self.value)
    }

    pub(super) fn is_set(&self) -> bool {
        !is_unset(self.value)
    }

    pub(super) fn note(&self, problem: String) {
        self.problems.borrow_mut().push((self.path.clone(), problem));
    }

    pub(super) fn invalid_if(&self, is_wrong: bool, why: &str) {
        match self.value {
            _ if !is_wrong => {}
            Value::Object(_) | Value::Array(_) => self.note(format!("Invalid value: {why}")),
            value => self.note(format!("Invalid value: {value}: {why}")),
        }
    }

    pub(super) fn forbidden_if(&self, is_wrong: bool, why: &str) {
        if is_wrong {
            self.note(format!("Forbidden: {why}"));
        }
    }

    pub(super) fn required_if(&self, is_wrong: bool, why: &str) {
        if is_wrong {
            self.note(format!("Required value: {why}"));
        }
    }

    pub(super) fn required(&self) -> &Self {
        if !self.is_set() {
            self.note("Required value".into());
        }
        self
    }

    pub(super) fn is(&self, syntax: Syntax) -> &Self {
        self.invalid_if(self.is_set() && !syntax.fits(self.text()), syntax.rule());
        self
    }

    pub(super) fn one_of(&self, allowed: &str) {
        if self.is_set() && !allowed.split(' ').any(|it| self.value == it) {
            let allowed = allowed.replace(' ', ", ");
            self.note(format!("Unsupported value: {}: supported values: {allowed}", self.value));
        }
    }

    pub(super) fn within(&self, range: RangeInclusive<i64>) {
        if self.as_i64().is_some_and(|it| !range.contains(&it)) {
            let why = format!("must be between {} and {}, inclusive", range.start(), range.end());
            self.invalid_if(true, &why);
        }
    }

    /// For each of these members.
    pub(super) fn at_least(&self, least: i64, names: &str) {
        for field in self.each_of(names) {
            if field.as_i64().is_some_and(|it| it < least) {
                field.invalid_if(true, &format!("must be greater than or equal to {least}"));
            }
        }
    }

    /// A port's number or name. An absent number is 0.
    pub(super) fn port(&self) {
        if self.is_string() {
            self.is(Syntax::PortName);
        } else {
            let fits = self.as_i64().is_some_and(|it| (1..=65535).contains(&it));
            self.invalid_if(!fits, "must be between 1 and 65535, inclusive");
        }
    }

    pub(super) fn unique(&self, seen: &mut BTreeSet<&'a str>) {
        if self.is_set() && !seen.insert(self.text()) {
            self.note(format!("Duplicate value: {}", self.value));
        }
    }

    /// For each of these members.
    pub(super) fn immutable(&self, old: &Value, names: &str) {
        for name in names.split(' ').filter(|name| self.value[name] != old[name]) {
            self.at(name).invalid_if(true, "field is immutable");
        }
    }

    /// Whether a member differs from the old one, other than these.
    pub(super) fn changed_but_for(&self, old: &Value, free: &str) -> bool {
        let mut members = self.members().chain(old.as_object().into_iter().flatten());
        members.any(|(key, _)| self.value[key] != old[key] && !free.split(' ').any(|it| it == key))
    }
}
