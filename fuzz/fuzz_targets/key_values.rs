//! Splits any text as a task's `key=value` arguments.
#![no_main]

use churten_playbook::split::key_values;
use churten_value::Text;

libfuzzer_sys::fuzz_target!(|text: &str| {
    for is_free_form in [false, true] {
        drop(key_values(&Text::from(text).trusted(), is_free_form));
    }
});
