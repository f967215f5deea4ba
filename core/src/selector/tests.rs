//! Recorded answers of a real server, and the laws of the algebra.

use fastrand::Rng;
use serde_json::Value;

use super::{FieldSelector, Query, Selector};
use crate::object::Object;

#[test]
fn selectors_parse_refuse_and_match_as_the_server_did() {
    let recorded: Value =
        serde_json::from_str(include_str!("../../../tests/selectors.json")).unwrap();
    let objects = recorded["objects"].as_array().unwrap().iter();
    let mut objects: Vec<_> =
        objects.map(|body| Object::from_json(body.to_string()).unwrap()).collect();
    objects.sort_by(|a, b| a.name().cmp(b.name()));
    let cases = recorded["cases"].as_array().unwrap();
    let of_labels =
        cases.iter().filter_map(|case| Some((case["labels"].as_str()?, &case["matches"])));
    for (text, expected) in of_labels {
        let found = text.parse::<Selector>().ok().map(|selector| {
            objects.iter().filter(|it| selector.matches(it)).map(Object::name).collect::<Vec<_>>()
        });
        assert_eq!(&Value::from(found), expected, "{text:?}");
    }
    // Which fields a kind has, only the server knows. The Python tests ask it.
    for case in cases.iter().filter(|case| !case["matches"].is_null()) {
        let fields: FieldSelector = case["fields"].as_str().unwrap_or_default().parse().unwrap();
        assert_eq!(fields.to_string().parse(), Ok(fields));
    }
}

const KEYS: [&str; 2] = ["a", "b"];
const NAMED: [&str; 6] = ["x", "y", "", "0", "2", "4"];
/// With values that no selector names, so that "all others" is put to the test.
const VALUES: [&str; 15] =
    ["x", "y", "", "0", "00", "004", "1", "2", "02", "3", "4", "04", "5", "99", "z"];

fn selector(random: &mut Rng) -> Selector {
    let count = random.usize(..4);
    let mut term = || {
        let key = KEYS[random.usize(..KEYS.len())];
        let [one, two] = [(); 2].map(|()| NAMED[random.usize(..NAMED.len())]);
        match random.u8(..8) {
            0 => key.to_owned(),
            1 => format!("!{key}"),
            2 => format!("{key}={one}"),
            3 => format!("{key}!={one}"),
            4 => format!("{key} in ({one},{two})"),
            5 => format!("{key} notin ({one},{two})"),
            6 => format!("{key}>{}", random.u8(..5)),
            _ => format!("{key}<{}", random.u8(..5)),
        }
    };
    (0..count).map(|_| term()).collect::<Vec<_>>().join(",").parse().unwrap()
}

/// What it says of every set of labels.
fn table(selector: &Selector) -> Vec<bool> {
    let choices = || VALUES.map(Some).into_iter().chain([None]);
    let sets = choices().flat_map(|a| choices().map(move |b| [a, b]));
    let value =
        |set: [Option<&'static str>; 2], key: &str| set[KEYS.iter().position(|it| *it == key)?];
    sets.map(|set| selector.matches_labels(|key| value(set, key))).collect()
}

fn implies(narrow: &[bool], wide: &[bool]) -> bool {
    narrow.iter().zip(wide).all(|(narrow, wide)| narrow <= wide)
}

#[test]
fn the_algebra_agrees_with_matching() {
    let mut joined = 0;
    for seed in 0..3000 {
        let mut random = Rng::with_seed(seed);
        let [a, b, c] = [(); 3].map(|()| selector(&mut random));
        let union = a.union(&b);
        let either: Vec<_> = table(&a).iter().zip(table(&b)).map(|(a, b)| *a || b).collect();
        let case = format!("seed {seed}: {a} with {b} gave {union}");

        assert_eq!(a.contains(&b), implies(&table(&b), &table(&a)), "{case}");
        assert!(implies(&either, &table(&union)), "{case}");
        assert_eq!(union, b.union(&a), "{case}");
        if let Some(exact) = a.exact_union(&b) {
            assert_eq!(table(&exact), either, "{case}");
            joined += usize::from(exact != a && exact != b);
        }
        // `notin` can always exclude one more of the values that neither names.
        if c.contains(&a)
            && c.contains(&b)
            && !c.to_string().contains("!=")
            && !c.to_string().contains("notin")
        {
            assert!(c.contains(&union), "{case}, though {c} holds both");
        }
        for selector in [a, union] {
            assert_eq!(selector.to_string().parse(), Ok(selector), "{case}");
        }
    }
    assert!(joined > 50, "only {joined} unions were exact and new");
}

#[test]
fn a_query_union_refuses_across_namespaces_and_fields_with_the_reason() {
    let query = |namespace: Option<&str>, labels: &str, fields: &str| Query {
        namespace: namespace.map(String::from),
        labels: labels.parse().unwrap(),
        fields: fields.parse().unwrap(),
    };
    let refusal = |a: Query, b: Query| a.union(&b).unwrap_err().to_string();
    assert!(refusal(query(Some("a"), "", ""), query(Some("b"), "", "")).contains("one namespace"));
    assert!(refusal(query(None, "", "x=1"), query(None, "", "x=2")).contains("field selector"));
    let union = query(Some("a"), "k=1", "x=1").union(&query(Some("a"), "k=2", "x=1"));
    assert_eq!(union, Ok(query(Some("a"), "k in (1,2)", "x=1")));
    assert_eq!(Query::default().union(&query(Some("a"), "", "x=1")), Ok(Query::default()));
}
