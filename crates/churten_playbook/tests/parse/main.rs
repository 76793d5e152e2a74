//! Each file in `cases` holds small projects and what loading their `site.yml` gives.
//!
//! A case starts with `### title`, has files after `--- path` lines, and ends with its expectation after `===`: an
//! outline of the plays, or the error with its line.

use std::fmt::Write;
use std::fs;
use std::path::Path;
use std::sync::Arc;

use churten_config::{Config, Environment};
use churten_loader::{Loader, PythonSite};
use churten_playbook::{Action, ImportSite, Keyword, Parser, Playbook, StaticTemplar, Step, Task, split};
use churten_source::{Diagnostic, Result};
use churten_value::{Text, Value, json};

/// Leaves a template unknown, as if its variable were a fact.
struct NoVariables;

impl StaticTemplar for NoVariables {
    fn render(&self, _: &Value, _: &ImportSite) -> Result<Value> {
        Err(Diagnostic::error("undefined").category(churten_source::Category::Undefined))
    }
}

fn load(root: &Path) -> Result<String> {
    let config = Config::new(Environment::new([("HOME", "/nonexistent")], root.to_owned()), None)?;
    let loader = Loader::new(Arc::new(config), PythonSite::default)?;
    loader.add_playbook_dir(root);
    let playbook = Parser::new(&loader, &NoVariables).playbook(&loader.find_playbook("site.yml", root)?)?;
    Ok(outline(&playbook, &loader))
}

fn outline(playbook: &Playbook, loader: &Loader) -> String {
    let mut text = String::new();
    for play in &playbook.plays {
        let _ = writeln!(text, "play {}", play.title());
        outline_steps(&play.steps(false), "  ", loader, &mut text);
        for handler in play.handlers.iter().flatten() {
            let _ = writeln!(text, "  handler {}", describe(handler, loader));
        }
    }
    text
}

fn outline_steps(steps: &[Step], indent: &str, loader: &Loader, text: &mut String) {
    for step in steps {
        match step {
            Step::Task(task) if task.is_implicit => {}
            Step::Task(task) => drop(writeln!(text, "{indent}{}", describe(task, loader))),
            Step::Block(all) => {
                for (name, steps) in [("block", &all.block), ("rescue", &all.rescue), ("always", &all.always)] {
                    let _ = writeln!(text, "{indent}{name}");
                    outline_steps(steps, &format!("{indent}  "), loader, text);
                }
            }
        }
    }
}

fn describe(task: &Task, loader: &Loader) -> String {
    let mut text = task.title(task.name.as_ref().and_then(Value::as_str));
    let mut add = |name: &str, values: Vec<Value>| {
        if !values.is_empty() {
            let _ = write!(text, " {name}={}", Value::from(values));
        }
    };
    if let Action::Module(call) = &task.action {
        let resolved = loader.find_action(&task.action_name, &task.collections).ok().flatten();
        let other = resolved.iter().filter(|action| action.builtin() != Some(&task.action_name));
        add("is", other.map(|action| action.name().into()).collect());
        add(
            "defaults",
            resolved.iter().flat_map(|action| task.keywords.defaults_for(action.name())).cloned().collect(),
        );
        add("args", Some(call.args.clone().into()).filter(Value::is_truthy).into_iter().collect());
    }
    Keyword::ALL.iter().for_each(|(keyword, name)| add(name, task.keywords.get(*keyword).to_vec()));
    add("when", task.keywords.when.clone());
    add("tags", task.keywords.tags.clone());
    add("vars", task.vars.iter().cloned().map(Value::from).collect());
    text
}

fn outcome(files: &str) -> std::io::Result<String> {
    let directory = tempfile::tempdir()?;
    let root = directory.path().canonicalize()?;
    for (name, contents) in files.split("\n--- ").filter_map(|file| file.split_once('\n')) {
        let path = root.join(name);
        path.parent().map(fs::create_dir_all).transpose()?;
        fs::write(path, format!("{contents}\n"))?;
    }
    let text = load(&root).unwrap_or_else(|error| {
        let place = error.span.map(|span| format!("{span}: ")).unwrap_or_default();
        format!("{place}{}\n{}", error.message, error.help.as_deref().unwrap_or_default())
    });
    Ok(text.replace(&format!("{}/", root.display()), "").replace(&root.display().to_string(), "."))
}

#[test]
fn projects_load_as_expected() -> std::io::Result<()> {
    let mut faults = String::new();
    for file in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/parse/cases"))? {
        for case in fs::read_to_string(file?.path())?.split("### ").skip(1) {
            let (files, expected) = case.split_once("\n===\n").expect("a case has an expectation");
            let (title, files) = files.split_at(files.find('\n').expect("a case has files"));
            let actual = outcome(files)?;
            if actual.trim() != expected.trim() {
                let _ = writeln!(faults, "### {title}\n{actual}");
            }
        }
    }
    assert!(faults.is_empty(), "these cases gave something else:\n{faults}");
    Ok(())
}

#[test]
fn key_values_split_as_in_ansible() -> Result<()> {
    for line in include_str!("key_values.jsonl").lines() {
        let record = json::parse(line)?;
        let [text, is_free_form, expected] = record.as_items() else { panic!("malformed record {line}") };
        let pairs = split::key_values(&Text::from(text.to_string()), is_free_form.is_truthy());
        assert_eq!(&pairs.map_or(Value::None, Value::from), expected, "{line}");
    }
    Ok(())
}
