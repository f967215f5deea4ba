//! For random objects, partial models and edits, a write-back loses and moves no hidden field.
//!
//! Each edit is made to the whole object, where the truth is known. The write-back sees only the
//! model before and after, and must give that same object or refuse.

use fastrand::Rng;
use serde_json::{Map, Value, json};

use super::overlay;

const SEEDS: u64 = 4000;
const SCALARS: [&str; 5] = ["name", "mountPath", "host", "image", "readOnly"];
const LISTS: [&str; 2] = ["rules", "mounts"];

/// The keys that a model has at each depth.
type Model = Vec<Vec<&'static str>>;

struct Generator {
    random: Rng,
    model: Model,
    made: u32,
}

impl Generator {
    fn new(seed: u64) -> Self {
        let mut random = Rng::with_seed(seed);
        let mut keys = || SCALARS.into_iter().chain(LISTS).filter(|_| random.u8(..4) > 0).collect();
        let model = vec![keys(), keys(), keys()];
        Self { random, model, made: 0 }
    }

    /// A value that nothing has had. To put one back is to write that item, as far as any model
    /// can tell.
    fn fresh(&mut self) -> Value {
        self.made += 1;
        json!(format!("fresh-{}", self.made))
    }

    /// Stored values come from a few, so that items look alike.
    fn object(&mut self, depth: usize) -> Value {
        let mut object = Map::from_iter([("hidden".to_owned(), self.fresh())]);
        for key in SCALARS {
            if self.random.bool() {
                object.insert(key.into(), json!(self.random.u8(..4).to_string()));
            }
        }
        let has_lists = depth + 1 < self.model.len();
        for key in LISTS.into_iter().filter(|_| has_lists) {
            let items = (0..self.random.usize(..4)).map(|_| self.object(depth + 1)).collect();
            object.insert(key.into(), Value::Array(items));
        }
        object.into()
    }

    fn view(&self, value: &Value, depth: usize) -> Value {
        match value {
            Value::Array(items) => items.iter().map(|it| self.view(it, depth + 1)).collect(),
            Value::Object(members) => {
                let known = members.iter().filter(|(key, _)| self.model[depth].contains(&&***key));
                known.map(|(key, value)| (key.clone(), self.view(value, depth))).collect()
            }
            scalar => scalar.clone(),
        }
    }

    /// Changes only what the model shows.
    fn edit(&mut self, object: &mut Value, depth: usize) {
        let Some(key) = self.random.choice(self.model[depth].clone()) else { return };
        if SCALARS.contains(&key) {
            object[key] = self.fresh();
            return;
        }
        let Some(items) = object.get_mut(key).and_then(Value::as_array_mut) else { return };
        let at = self.random.usize(..items.len().max(1));
        let seen = self.view(&Value::Array(items.clone()), depth);
        let is_unique = |it: &Value| {
            seen.as_array().into_iter().flatten().filter(|other| *other == it).count() == 1
        };
        match self.random.u8(..6) {
            0 => {
                let keys =
                    self.model[depth + 1].clone().into_iter().filter(|it| SCALARS.contains(it));
                let item: Map<_, _> = keys.map(|key| (key.to_owned(), self.fresh())).collect();
                items.splice(at..at, (!item.is_empty()).then_some(item.into()));
            }
            _ if items.is_empty() => {}
            1 => drop(items.remove(at)),
            // Moving an item past its look-alike shows in no model.
            2 if is_unique(&seen[at]) => {
                let item = items.remove(at);
                items.insert(self.random.usize(..=items.len()), item);
            }
            _ => self.edit(&mut items[at], depth + 1),
        }
    }
}

#[test]
fn a_write_back_gives_the_true_object_or_is_refused() {
    let mut changes = 0;
    let mut written = 0;
    for seed in 0..SEEDS {
        let mut generator = Generator::new(seed);
        let stored = generator.object(0);
        let mut truth = stored.clone();
        for _ in 0..generator.random.usize(1..4) {
            generator.edit(&mut truth, 0);
        }
        let [known, changed] = [&stored, &truth].map(|it| generator.view(it, 0).to_string());
        changes += u64::from(known != changed);
        match overlay(&stored.to_string(), &known, &changed) {
            Ok(merged) => {
                let merged: Value = serde_json::from_str(&merged).unwrap();
                assert_eq!(merged, truth, "seed {seed}: {known} became {changed}");
                written += u64::from(known != changed);
            }
            Err(error) => assert!(error.to_string().contains("which item is which"), "seed {seed}"),
        }
    }
    assert!(
        changes > SEEDS / 2 && written > changes * 3 / 4,
        "{written} of {changes} were written"
    );
}
