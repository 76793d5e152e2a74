//! Each file in `errors/` is YAML with a `template` or a `when` that fails, and then, after `---`, what is shown.
//! `UPDATE=1` rewrites what is shown.

use std::fs;

use crate::harness::{templar, test_file, yaml};

#[test]
fn errors_point_at_the_cause() {
    for entry in fs::read_dir(test_file("errors")).unwrap() {
        let path = entry.unwrap().path();
        let case = fs::read_to_string(&path).unwrap();
        let (input, expected) = case.split_once("---\n").unwrap_or((&case, ""));
        let variables = yaml("play.yml", input);
        let templar = templar(variables.clone());
        let error = match variables.get("when") {
            Some(condition) => templar.condition(condition).unwrap_err(),
            None => templar.template(variables.get("template").unwrap()).unwrap_err(),
        };
        let shown = error.render(false) + "\n";
        if std::env::var_os("UPDATE").is_some() {
            fs::write(&path, format!("{input}---\n{shown}")).unwrap();
        } else {
            assert_eq!(shown, expected, "{}", path.display());
        }
    }
}
