//! What holds for any input.

use churten_template::syntax::parse_template;
use churten_template::{Operator, Syntax, Val, sort_by_keys};
use churten_value::{BigInt, Map, Value, map, repr};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::harness::{templar, trusted};

const PIECES: &str = "{{ }} {% %} {# #} - + * ** / // % ~ ( ) [ ] { } , : . | = == < ' \" \\ é \n \r 0 1 -1 2.5 1e9 0x x x x \
    none not and in is if else endif for endfor set endset macro endmacro call endcall raw endraw block endblock loop \
    default list range namespace append format split 'a' '%s' '{}' #jinja2:";

fn soup() -> impl Strategy<Value = String> {
    let piece = proptest::sample::select(PIECES.split(' ').collect::<Vec<_>>());
    proptest::collection::vec((piece, any::<bool>()), 0..12).prop_map(|pieces| {
        pieces.into_iter().flat_map(|(piece, spaced)| [piece, if spaced { " " } else { "" }]).collect()
    })
}

fn value() -> impl Strategy<Value = Value> {
    let scalar = prop_oneof![
        Just(Value::None),
        any::<bool>().prop_map(Value::from),
        any::<i128>().prop_map(Value::from),
        (-1e20..1e20).prop_map(Value::from),
        "[a-c{}%#'\"\\\\\né 01]{0,8}".prop_map(Value::from),
    ];
    scalar.prop_recursive(3, 16, 4, |member| {
        prop_oneof![
            proptest::collection::vec(member.clone(), 0..4).prop_map(Value::from),
            proptest::collection::vec(("[a-c]", member), 0..4).prop_map(|pairs| Map::from_iter(pairs).into()),
        ]
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_text_renders_or_fails_with_a_place(text in soup(), inside in soup()) {
        for text in [text, format!("{{{{ {inside} }}}}"), format!("{{% {inside} %}}")] {
            if let Err(error) = parse_template(&text, &Syntax::INLINE) {
                prop_assert!(text.get(error.at.range()).is_some(), "{text:?}: {error:?}");
            }
            if let Err(error) = templar(map! { "x" => vec![1, 2] }).template(&trusted(&text)) {
                prop_assert!(!error.message.is_empty());
            }
        }
    }

    #[test]
    fn a_value_keeps_its_type_through_templates(value in value()) {
        let templar = templar(map! { "x" => &value, "y" => trusted("{{ [x] }}") });
        let through = templar.template_required(&trusted("{% macro m(v) %}{{ {'k': v} }}{% endmacro %}{{ m(y).k[0] }}"));
        prop_assert_eq!(through.unwrap().repr(), value.repr());
    }

    #[test]
    fn a_printed_value_reads_back_as_itself(value in value()) {
        let literal = format!("{{% set x = {} %}}{{{{ x }}}}", value.repr());
        prop_assert_eq!(templar(Map::new()).template_required(&trusted(&literal)).unwrap().repr(), value.repr());
    }

    #[test]
    fn a_printed_float_reads_back_as_itself(number in any::<f64>()) {
        prop_assert_eq!(repr::float(number).parse::<f64>().unwrap().to_bits(), number.to_bits());
    }

    #[test]
    fn floor_division_and_remainder_make_the_whole(a in any::<i64>(), b in any::<i64>(), shift in 0..63u32, scale in 0..70u32) {
        let (a, b) = (Val::from(BigInt::from(a) << scale), Val::from((b >> shift) | 1));
        let (quotient, remainder) = (a.binary(Operator::FloorDivide, &b).unwrap(), a.binary(Operator::Modulo, &b).unwrap());
        let whole = quotient.binary(Operator::Multiply, &b).unwrap().binary(Operator::Add, &remainder).unwrap();
        prop_assert!(whole.equals(&a).unwrap());
        prop_assert!(remainder.as_int().unwrap().signum() * b.as_int().unwrap().signum() >= 0);
    }

    #[test]
    fn sorting_is_stable_both_ways(keys in proptest::collection::vec(0..5i64, 0..40), reverse in any::<bool>()) {
        let mut expected: Vec<usize> = (0..keys.len()).collect();
        expected.sort_by_key(|index| if reverse { -keys[*index] } else { keys[*index] });
        prop_assert_eq!(sort_by_keys(keys.iter().map(|key| Val::Int(*key)).zip(0..).collect(), reverse).unwrap(), expected);
    }
}
