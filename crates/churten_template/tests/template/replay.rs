//! Value, type and failure against ansible-core's, as `oracle/record.py` wrote them down.

use std::fs;

use crate::harness::{templar, test_file, trusted, yaml};

#[test]
fn templates_give_what_they_give_in_ansible() {
    let variables = yaml("variables.yml", &fs::read_to_string(test_file("oracle/variables.yml")).unwrap());
    let path = std::env::var_os("TEMPLATE_ANSWERS").map_or_else(|| test_file("oracle/answers.jsonl"), Into::into);
    let mut differences = Vec::new();
    for line in fs::read_to_string(path).unwrap().lines() {
        let (template, expected): (String, String) = serde_json::from_str(line).unwrap();
        let (found, detail) = match templar(variables.clone()).template(&trusted(&template)) {
            Ok(value) => (value.map_or("omitted".to_owned(), |value| value.repr()), String::new()),
            Err(error) => (if error.is_undefined() { "undefined" } else { "failed" }.to_owned(), error.to_string()),
        };
        if found != expected {
            differences.push(format!("{template:?}\n  ansible: {expected:.200}\n  churten: {found:.200} {detail}"));
        }
    }
    assert!(differences.is_empty(), "{}\n{} differ", differences.join("\n"), differences.len());
}
