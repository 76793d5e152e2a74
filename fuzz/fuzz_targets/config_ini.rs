//! Reads any text as an `ansible.cfg`.
#![no_main]

use churten_config::{Config, ConfigFile, Environment};
use churten_source::notices;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let _ = notices::capture(|| {
        let environment = Environment::new([("HOME", "/home/user")], "/project".into());
        let file = ConfigFile::parse("/project/ansible.cfg".as_ref(), text);
        file.and_then(|file| Config::new(environment, Some(file))).map_err(|error| error.render(false))
    });
});
