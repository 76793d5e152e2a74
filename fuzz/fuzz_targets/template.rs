//! Parses and renders any text, with the filters and tests but no lookups or files.
#![no_main]

use std::path::PathBuf;
use std::rc::Rc;
use std::sync::LazyLock;

use churten_filters::{FILTERS, TESTS};
use churten_source::{Result, Source, notices};
use churten_template::syntax::Extensions;
use churten_template::{Callable, Lookup, Plugins, Settings, Templar};
use churten_value::{Map, Text};

/// These are slow on purpose, or walk the file system.
const LEFT_OUT: [&str; 4] = ["password_hash", "vault", "unvault", "fileglob"];

static VARIABLES: LazyLock<Map> = LazyLock::new(|| {
    let text = "{n: 7, f: 2.5, s: 'a,é b', l: [3, a, [1], '{{ n }}'], d: {k: 1, 2: [x]}, t: 2024-02-29 13:04:05}";
    churten_yaml::parse(text, true).ok().and_then(|value| value.as_map().cloned()).expect("a mapping")
});

struct Native;

impl Plugins for Native {
    fn filter(&self, name: &str) -> Result<Option<Callable>> {
        Ok(FILTERS.get(name).filter(|filter| !LEFT_OUT.contains(&filter.name())).map(Callable::Native))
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

libfuzzer_sys::fuzz_target!(|text: &str| {
    let settings = Settings { extensions: Extensions::ALL, ..Settings::default() };
    let templar = Templar::new(Rc::new(VARIABLES.clone()), Rc::new(Native), settings);
    let text = Text::from(text).trusted().at(Source::named("input", text).register().span(0..text.len()));
    let _ = notices::capture(|| {
        for result in [templar.template(&text.clone().into()), templar.evaluate(&text)] {
            drop(result.map_err(|error| error.render(false)));
        }
    });
});
