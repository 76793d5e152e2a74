//! Loads any text as a data file, which is JSON or YAML, and writes it out again.
#![no_main]

use churten_source::{Source, notices};
use churten_yaml::DumpOptions;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let _ = notices::capture(|| {
        let loaded = churten_yaml::load(Source::named("input", text).register(), true);
        loaded.and_then(|value| churten_yaml::dump(&value, &DumpOptions::block(2))).map_err(|error| error.render(false))
    });
});
