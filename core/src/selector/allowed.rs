//! What a selector allows for one label key.

use std::collections::BTreeSet;
use std::fmt;

pub(crate) type Values = BTreeSet<String>;

/// Exactly the sets that requirements on one key can express. Each set has one form.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Allowed {
    /// `!key`
    Absent,
    /// `key in (…)`; nothing at all, if empty.
    OneOf(Values),
    /// `key notin (…)`, which also allows the label to be absent.
    NoneOf(Values),
    /// `key,key notin (…)`
    Present { except: Values },
    /// `key>…,key<…,key notin (…)`, with inclusive ends of which at least one is a real bound.
    Number { low: i64, high: i64, except: Values },
}

impl Allowed {
    pub(super) const ANYTHING: Self = Self::NoneOf(Values::new());
    pub(super) const NOTHING: Self = Self::OneOf(Values::new());

    pub(super) fn number(low: i64, high: i64, mut except: Values) -> Self {
        // No label value is negative.
        if low.max(0) > high {
            return Self::NOTHING;
        }
        except.retain(|value| in_range(value, low, high));
        Self::Number { low, high, except }
    }

    pub(super) fn allows(&self, value: Option<&str>) -> bool {
        let Some(value) = value else { return matches!(self, Self::Absent | Self::NoneOf(_)) };
        match self {
            Self::Absent => false,
            Self::OneOf(values) => values.contains(value),
            Self::NoneOf(except) | Self::Present { except } => !except.contains(value),
            Self::Number { low, high, except } => {
                in_range(value, *low, *high) && !except.contains(value)
            }
        }
    }

    fn exceptions(&self) -> impl Iterator<Item = &String> {
        match self {
            Self::Absent | Self::OneOf(_) => None,
            Self::NoneOf(except) | Self::Present { except } | Self::Number { except, .. } => {
                Some(except)
            }
        }
        .into_iter()
        .flatten()
    }

    /// What both allow.
    pub(super) fn and(&self, other: &Self) -> Self {
        let except = || self.exceptions().chain(other.exceptions()).cloned().collect();
        match (self, other) {
            (Self::OneOf(values), rest) | (rest, Self::OneOf(values)) => {
                Self::OneOf(values.iter().filter(|v| rest.allows(Some(v))).cloned().collect())
            }
            (Self::Absent, rest) | (rest, Self::Absent) => {
                if rest.allows(None) {
                    Self::Absent
                } else {
                    Self::NOTHING
                }
            }
            (Self::Number { low, high, .. }, Self::Number { low: from, high: to, .. }) => {
                Self::number(*low.max(from), *high.min(to), except())
            }
            (Self::Number { low, high, .. }, _) | (_, Self::Number { low, high, .. }) => {
                Self::number(*low, *high, except())
            }
            (Self::NoneOf(_), Self::NoneOf(_)) => Self::NoneOf(except()),
            _ => Self::Present { except: except() },
        }
    }

    /// Whether it allows all that `other` does.
    pub(super) fn contains(&self, other: &Self) -> bool {
        let wide_enough = match (self, other) {
            (_, Self::Absent) => self.allows(None),
            (_, Self::OneOf(values)) => values.iter().all(|value| self.allows(Some(value))),
            (Self::NoneOf(_), _) => true,
            (Self::Present { .. }, _) => !other.allows(None),
            (Self::Number { low, high, .. }, Self::Number { low: from, high: to, .. }) => {
                low <= from && to <= high
            }
            _ => false,
        };
        wide_enough && !self.exceptions().any(|value| other.allows(Some(value)))
    }

    /// The least that allows all that either does, and whether it allows nothing else.
    pub(super) fn or(&self, other: &Self) -> (Self, bool) {
        if let Some(wider) =
            [self, other].into_iter().find(|it| it.contains(self) && it.contains(other))
        {
            return (wider.clone(), true);
        }
        if let (Self::OneOf(ours), Self::OneOf(theirs)) = (self, other) {
            return (Self::OneOf(ours | theirs), true);
        }
        let neither = |value: &&String| !self.allows(Some(value)) && !other.allows(Some(value));
        let except = self.exceptions().chain(other.exceptions()).filter(neither).cloned().collect();
        if let (Some(ours), Some(theirs)) = (self.range(), other.range()) {
            let low = ours.0.min(theirs.0);
            let high = ours.1.max(theirs.1);
            if low > 0 || high < i64::MAX {
                // A range also allows "07", so a listed "7" cannot extend one exactly.
                let exact = match (self, other) {
                    (Self::OneOf(_), _) => theirs == (low, high),
                    (_, Self::OneOf(_)) => ours == (low, high),
                    _ => ours.0.max(theirs.0) - 1 <= ours.1.min(theirs.1),
                };
                return (Self::number(if low > 0 { low } else { i64::MIN }, high, except), exact);
            }
        }
        let exact =
            [self, other].iter().any(|it| matches!(it, Self::NoneOf(_) | Self::Present { .. }));
        let may_be_absent = self.allows(None) || other.allows(None);
        (if may_be_absent { Self::NoneOf(except) } else { Self::Present { except } }, exact)
    }

    /// The least and greatest value, if it allows nothing but numbers.
    fn range(&self) -> Option<(i64, i64)> {
        match self {
            Self::Number { low, high, .. } => Some((*low.max(&0), *high)),
            Self::OneOf(values) => {
                let numbers: Option<Vec<i64>> = values.iter().map(|it| it.parse().ok()).collect();
                numbers.and_then(|all| Some((*all.iter().min()?, *all.iter().max()?)))
            }
            _ => None,
        }
    }

    /// Writes the requirements that say this about `key`.
    pub(super) fn write(&self, key: &str, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let listed = |one: &str, many: &str, values: &Values| match values.len() {
            0 => None,
            1 => values.first().map(|value| format!("{key}{one}{value}")),
            _ => {
                let values: Vec<_> = values.iter().map(String::as_str).collect();
                Some(format!("{key} {many} ({})", values.join(",")))
            }
        };
        let terms = match self {
            Self::Absent => vec![Some(format!("!{key}"))],
            Self::OneOf(values) if values.is_empty() => vec![Some(format!("{key},!{key}"))],
            Self::OneOf(values) => vec![listed("=", "in", values)],
            Self::NoneOf(except) => vec![listed("!=", "notin", except)],
            Self::Present { except } => vec![Some(key.to_owned()), listed("!=", "notin", except)],
            Self::Number { low, high, except } => vec![
                low.checked_sub(1).map(|bound| format!("{key}>{bound}")),
                high.checked_add(1).map(|bound| format!("{key}<{bound}")),
                listed("!=", "notin", except),
            ],
        };
        f.write_str(&terms.into_iter().flatten().collect::<Vec<_>>().join(","))
    }
}

fn in_range(value: &str, low: i64, high: i64) -> bool {
    value.parse().is_ok_and(|number: i64| (low..=high).contains(&number))
}
