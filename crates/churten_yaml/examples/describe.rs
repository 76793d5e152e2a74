//! For each YAML file named on standard input, prints a line of JSON: its value's `repr` and how it is written back,
//! or null if it does not load. `tests/test_yaml_corpus.py` holds these against ansible-core's.

use churten_source::{Result, Source};
use churten_value::{Value, json};
use churten_yaml::DumpOptions;

fn describe(path: &str, text: String) -> Result<Value> {
    let value = churten_yaml::load(Source::file(path, text).register(), false)?;
    let dump = |options| churten_yaml::dump(&value, &options);
    Ok(vec![value.repr(), dump(DumpOptions::default())?, dump(DumpOptions::block(4))?].into())
}

fn main() -> std::io::Result<()> {
    for path in std::io::stdin().lines() {
        let path = path?;
        let description = describe(&path, std::fs::read_to_string(&path)?).unwrap_or_default();
        println!("{}", json::to_string(&description, &json::Style::default()));
    }
    Ok(())
}
