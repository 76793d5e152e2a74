//! Values against what Python prints, and the laws that their operations obey.

use std::hash::{BuildHasher, RandomState};

use churten_value::json::{self, Style};
use churten_value::{BigInt, List, Map, Value, bytes, repr};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

fn scalars() -> impl Strategy<Value = Value> {
    prop_oneof![
        Just(Value::None),
        any::<bool>().prop_map(Value::from),
        (-3i64..3).prop_map(Value::from),
        (-6i32..6).prop_map(|halves| Value::Float(f64::from(halves) / 2.0)),
        any::<i128>().prop_map(Value::from),
        any::<f64>().prop_filter("NaN equals nothing", |number| !number.is_nan()).prop_map(Value::from),
        any::<Vec<u8>>().prop_map(|raw| bytes::decode(&raw).into()),
        ".{0,8}".prop_map(Value::from),
    ]
}

fn values() -> impl Strategy<Value = Value> {
    scalars().prop_recursive(3, 16, 4, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..4).prop_map(Value::from),
            prop::collection::vec((".{0,3}", inner), 0..4).prop_map(|entries| Map::from_iter(entries).into()),
        ]
    })
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_bytes_come_back(raw in prop::collection::vec(prop_oneof![any::<u8>(), Just(0xF4), Just(0x8F), Just(0xBF)], 0..24)) {
        let text = bytes::decode(&raw);
        prop_assert_eq!(&*bytes::encode(&text), &raw[..]);
    }

    #[test]
    fn json_keeps_values_and_types(value in values(), ensure_ascii: bool, is_indented: bool) {
        let style = Style { ensure_ascii, indent: is_indented.then_some("  "), ..Style::default() };
        prop_assert_eq!(json::parse(&json::to_string(&value, &style)).unwrap().repr(), value.repr());
    }

    #[test]
    fn json_is_read_or_refused(text in r#"[\[\]{}",:0-9eE.+\\u é-]{0,16}"#) {
        if let Ok(value) = json::parse(&text) {
            prop_assert_eq!(json::parse(&json::to_string(&value, &Style::default())).unwrap(), value);
        }
    }

    #[test]
    fn equal_values_hash_alike_and_order_is_mutual(a in scalars(), b in scalars()) {
        let hasher = RandomState::new();
        prop_assert!(a != b || hasher.hash_one(&a) == hasher.hash_one(&b));
        prop_assert_eq!(a.compare(&b), b.compare(&a).map(std::cmp::Ordering::reverse));
    }
}

#[test]
fn floats_print_as_in_python() {
    let cases = [
        (1.0, "1.0"),
        (-0.0, "-0.0"),
        (0.0001, "0.0001"),
        (0.000_012_5, "1.25e-05"),
        (1e15, "1000000000000000.0"),
        (1e16, "1e+16"),
        (0.1 + 0.2, "0.30000000000000004"),
        (f64::NEG_INFINITY, "-inf"),
    ];
    for (number, printed) in cases {
        assert_eq!(repr::float(number), printed);
    }
}

#[test]
fn json_text_prints_as_in_python() {
    let cases = [
        (r#"["it's", "\"'", "é\u00a0\t", "\udcff"]"#, r#"["it's", '"\'', 'é\xa0\t', '\udcff']"#),
        (r#"{"a": null, "b": [true, 1e2]}"#, "{'a': None, 'b': [True, 100.0]}"),
        ("123456789012345678901234567890", "123456789012345678901234567890"),
    ];
    for (text, printed) in cases {
        assert_eq!(json::parse(text).unwrap().repr(), printed);
    }
}

#[test]
fn a_large_integer_is_not_rounded_to_compare() {
    let above = Value::from((BigInt::from(1) << 53) + 1);
    assert_eq!(above.compare(&Value::Float(2f64.powi(53))), Some(std::cmp::Ordering::Greater));
}

#[test]
fn deep_json_is_refused() {
    assert!(json::parse(&"[".repeat(100_000)).unwrap_err().to_string().contains("CHURTEN_MAX_NESTING"));
}

/// Which of the versions so far is changed, and with what.
fn changes() -> impl Strategy<Value = Vec<(prop::sample::Index, bool, u16, Value)>> {
    prop::collection::vec((any::<prop::sample::Index>(), prop::bool::weighted(0.9), 0u16..600, values()), 0..80)
}

fn members(value: &Value) -> usize {
    match value {
        Value::List(list) => list.iter().map(|item| 1 + members(item)).sum(),
        Value::Map(map) => map.values().map(|member| 1 + members(member)).sum(),
        _ => 0,
    }
}

proptest! {
    #![proptest_config(Config { cases: 32, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_list_that_grows_leaves_its_earlier_versions_alone(changes in changes()) {
        let first: Vec<Value> = (0..60).map(Value::from).collect();
        let mut versions = vec![(List::from(first.clone()), first)];
        for (which, takes_latest, _, value) in changes {
            let (list, model) = if takes_latest { &versions[versions.len() - 1] } else { which.get(&versions) };
            let added = [value];
            versions.push((list.followed_by(&added.to_vec().into()), [&model[..], &added].concat()));
        }
        for (list, model) in versions {
            prop_assert_eq!(&list[..], &model[..]);
            prop_assert_eq!(list.summary(), List::from(model).summary());
        }
    }

    #[test]
    fn a_map_that_changes_leaves_its_earlier_versions_alone(changes in changes()) {
        let first: Vec<(Value, Value)> = (0..300).map(|number| (number.into(), Value::None)).collect();
        let mut versions = vec![(Map::from_iter(first.clone()), first)];
        for (which, takes_latest, number, value) in changes {
            let (map, model) = if takes_latest { &versions[versions.len() - 1] } else { which.get(&versions) };
            prop_assert_eq!(map.summary().members, members(&map.clone().into()));
            prop_assert_eq!(map.summary(), Map::from_iter(model.clone()).summary());
            let (mut map, mut model, key) = (map.clone(), model.clone(), Value::from(i64::from(number)));
            match model.iter().position(|(other, _)| *other == key) {
                Some(index) if number % 10 == 0 => {
                    model.remove(index);
                    map.retain(|other, _| *other != key);
                }
                Some(index) => {
                    let replaced = std::mem::replace(&mut model[index].1, value.clone());
                    prop_assert_eq!(map.insert(key, value), Some(replaced));
                }
                None => {
                    model.push((key.clone(), value.clone()));
                    prop_assert_eq!(map.insert(key, value), None);
                }
            }
            versions.push((map, model));
        }
        for (map, model) in versions {
            prop_assert!(map.iter().eq(model.iter().map(|(key, value)| (key, value))));
            for (index, (key, value)) in model.iter().enumerate() {
                prop_assert_eq!((map.index_of(key), map.lookup(key)), (Some(index), Some(value)));
            }
        }
    }
}
