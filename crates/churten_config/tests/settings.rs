//! Precedence and the file's dialect. Single settings are in the `config-*` cases of `tests/commands`.

use std::path::Path;

use churten_config::{Config, ConfigFile, Environment, Overrides, base, settings};
use churten_source::Result;
use churten_value::{Map, Value, map};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

settings! {
    struct Options {
        /// Can be set everywhere.
        place: String = "place", default("default"), ini("s.weak", "s.place"), env("WEAK", "PLACE"), flag("place"),
            keyword("word"), vars("weak", "place");
    }
}

#[test]
fn each_source_wins_over_those_below_it() -> Result<()> {
    let order = ["default", "file", "environment", "flag", "keyword", "variable", "direct"];
    for (strongest, expected) in order.into_iter().enumerate() {
        let given = |level: usize, values: Map| if level <= strongest { values } else { Map::new() };
        let file = (strongest >= 1).then(|| ConfigFile::parse(Path::new("/a.cfg"), "[s]\nplace=file\nweak=no"));
        let variables = [("PLACE", "environment"), ("WEAK", "no")].into_iter().filter(|_| strongest >= 2);
        let mut config = Config::new(Environment::new(variables, "/".into()), file.transpose()?)?;
        config.flags = given(3, map! { "place" => "flag" });
        let variables = given(5, map! { "place" => "variable", "weak" => "no" });
        let overrides = Overrides {
            keywords: Some(&given(4, map! { "word" => "keyword" })),
            variables: Some(&|name| Ok(variables.get(name).cloned())),
            direct: Some(&given(6, map! { "place" => "direct" })),
        };
        assert_eq!(Options::resolve(&config, &overrides)?.place, expected);
    }
    Ok(())
}

#[test]
fn every_default_is_of_its_settings_kind() {
    let config = Config::default();
    for setting in base::all() {
        assert_eq!(config.default_of(setting).value.is_none(), setting.default.is_none(), "{}", setting.name);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_file_is_read_or_has_its_fault_located(text in r"[\[\]:=#; \té\r\na]{0,30}") {
        if let Err(error) = ConfigFile::parse(Path::new("/a.cfg"), &text) {
            prop_assert!(error.span.is_some_and(|span| !span.text().is_empty()), "{error}");
        }
    }

    #[test]
    fn layout_changes_no_value(value in "[a-z/#;=:é]{0,9}", space in "[ \t]{0,2}", end in "\r?\n( ?[#;].\r?\n)?", sign in "[=:]") {
        prop_assume!(!value.starts_with(';'));
        let text = format!("{end}[s]{space}{end}{space}Key{space}{sign}{space}{value} ; why{end}{end}");
        let file = ConfigFile::parse(Path::new("/a.cfg"), &text)?;
        prop_assert_eq!(file.get("s.key"), Some(&Value::from(value)));
    }
}
