//! Holds each expression in `cases/*.txt` against the answer that `record.py` got from ansible-core.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use churten_filters::{FILTERS, TESTS};
use churten_source::Result;
use churten_template::{Callable, Lookup, Plugins, Settings, Syntax, Templar};
use churten_value::{Text, Value};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

struct Builtins;

impl Plugins for Builtins {
    fn filter(&self, name: &str) -> Result<Option<Callable>> {
        Ok(FILTERS.get(name).map(Callable::Native))
    }

    fn test(&self, name: &str) -> Result<Option<Callable>> {
        Ok(TESTS.get(name).map(Callable::Native))
    }

    fn lookup(&self, _: &str) -> Result<Option<Rc<dyn Lookup>>> {
        Ok(None)
    }

    fn load_template(&self, _: &str, _: &[PathBuf]) -> Result<Option<Text>> {
        Ok(None)
    }
}

fn evaluate(expression: &str) -> Result<Value> {
    let Value::Map(variables) = churten_yaml::parse(include_str!("cases/variables.yml"), true)? else {
        panic!("not a map")
    };
    let templar = Templar::new(Rc::new(variables), Rc::new(Builtins), Settings::default());
    Ok(templar.render_lazily(&format!("{{{{ [{expression}] }}}}").into(), &Syntax::FILE).item(&0.into()).to_value()?)
}

fn answer(expression: &str) -> String {
    match evaluate(expression) {
        Ok(value) => value.repr(),
        Err(error) => if error.is_undefined() { "undefined" } else { "error" }.into(),
    }
}

#[test]
fn results_are_ansibles() -> std::io::Result<()> {
    let cases = std::env::var_os("FILTER_CASES")
        .map_or(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases"), PathBuf::from);
    let mut differences = String::new();
    for path in
        cases.read_dir()?.flatten().map(|entry| entry.path()).filter(|path| path.extension() == Some("txt".as_ref()))
    {
        for line in std::fs::read_to_string(path)?.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
            let (expression, expected) = line.split_once(" ==> ").or(line.split_once(" =/=> ")).expect(line);
            let found = answer(expression);
            if found != expected {
                differences += &format!("{expression}\n  expected {expected}\n     found {found}\n");
            }
        }
    }
    assert!(differences.is_empty(), "\n{differences}");
    Ok(())
}

#[test]
fn every_declaration_fits_its_function() {
    for function in FILTERS.all().iter().chain(TESTS.all()) {
        assert!(!function.signature().parameters.is_empty() && function.doc().ends_with('.'), "{}", function.name());
    }
}

#[test]
fn huge_results_are_refused_by_name() {
    for (expression, setting) in [
        ("range(20) | permutations", "CHURTEN_MAX_ITEMS"),
        ("range(100) | combinations(50)", "CHURTEN_MAX_ITEMS"),
        ("[1, 2] | product(repeat=100)", "CHURTEN_MAX_ITEMS"),
        ("[1] | batch(10 ** 12, 0)", "CHURTEN_MAX_ITEMS"),
        ("[1] | slice(10 ** 12)", "CHURTEN_MAX_ITEMS"),
        ("'a' | indent(10 ** 12)", "CHURTEN_MAX_RENDER_SIZE"),
        ("('a' * 10 ** 4) | regex_findall('(?=((((((((.*)))))))))')", "CHURTEN_MAX_RENDER_SIZE"),
        ("'a' | center(10 ** 12)", "CHURTEN_MAX_RENDER_SIZE"),
        ("'a' | comment(prefix_count=10 ** 12)", "CHURTEN_MAX_RENDER_SIZE"),
        ("('a' * 10 ** 4) | regex_replace('a', 'b' * 10 ** 5)", "CHURTEN_MAX_RENDER_SIZE"),
    ] {
        assert!(evaluate(expression).is_err_and(|error| error.to_string().contains(setting)), "{expression}");
    }
}

#[rustfmt::skip]
const OPERANDS: &[&str] = &[
    "none", "true", "0", "-1", "3", "2 ** 63 - 1", "-(2 ** 63)", "huge", "1.5", "'nan' | float", "1e308", "''", "word",
    "lines", "'%'", "'\\\\'", "[]", "[1, 'a', none]", "users", "settings", "holed", "(1, 2)", "range(3)", "day", "zoned",
    "omit", "missing", "word.encode()", "word.upper",
];

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_arguments_give_a_result_or_a_reason(
        name in prop::sample::select([FILTERS.names(), TESTS.names()].concat()),
        operands in prop::collection::vec(prop::sample::select(OPERANDS), 1..4),
    ) {
        // These are slow by design.
        prop_assume!(!["password_hash", "vault"].contains(&name) && name.starts_with(char::is_alphabetic));
        let operator = if FILTERS.get(name).is_some() { "|" } else { "is" };
        let outcome = evaluate(&format!("({}) {operator} {name}({})", operands[0], operands[1..].join(", ")));
        prop_assert!(outcome.err().is_none_or(|error| !error.message.is_empty()));
    }
}
