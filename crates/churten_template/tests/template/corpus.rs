//! Whole projects against what `oracle/corpus.py` made of them.

use std::fs;

use churten_source::Source;
use churten_template::Syntax;
use churten_template::syntax::{Expr, ExprKind, Extensions, Statement, parse_template};
use churten_value::Value;
use serde_json::json;

#[test]
#[ignore = "needs a corpus; see oracle/corpus.py"]
fn files_parse_as_in_ansible() {
    let answers = fs::read_to_string(std::env::var_os("CORPUS_ANSWERS").expect("CORPUS_ANSWERS")).unwrap();
    let mut differences = Vec::new();
    for line in answers.lines() {
        let case: serde_json::Value = serde_json::from_str(line).unwrap();
        let (subject, found) = match (case["yaml"].as_str(), case["template"].as_str()) {
            (Some(path), _) => (path, json!(load(path))),
            (_, template) => (template.unwrap(), json!(outline(template.unwrap()))),
        };
        if found != case["answer"] {
            differences.push(format!("{subject:.300}"));
        }
    }
    assert!(differences.is_empty(), "{}\n{} differ", differences.join("\n----\n"), differences.len());
}

fn load(path: &str) -> Option<String> {
    let source = Source::file(path, fs::read_to_string(path).ok()?).register();
    churten_yaml::load(source, false).ok().map(|value| value.repr())
}

fn outline(template: &str) -> Option<Vec<String>> {
    let template = parse_template(template, &Syntax { extensions: Extensions::ALL, ..Syntax::FILE }).ok()?;
    let mut found = Vec::new();
    template.body.iter().for_each(|statement| outline_statement(statement, &mut found));
    found.sort();
    Some(found)
}

fn outline_statement(statement: &Statement, found: &mut Vec<String>) {
    if let Statement::Text(text) = statement {
        found.push(format!("text {text}"));
    }
    statement.expressions().into_iter().for_each(|expr| outline_expression(expr, found));
    statement.bodies().into_iter().flatten().for_each(|inner| outline_statement(inner, found));
}

fn outline_expression(expr: &Expr, found: &mut Vec<String>) {
    match &expr.kind {
        ExprKind::Name(name) => found.push(format!("name {name}")),
        ExprKind::Literal(Value::Str(text)) | ExprKind::EmbeddedTemplate(text) => found.push(format!("string {text}")),
        _ => expr.for_each_child(|child| outline_expression(child, found)),
    }
}
