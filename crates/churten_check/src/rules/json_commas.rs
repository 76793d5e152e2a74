use churten_source::{Diagnostic, SourceId};
use churten_template::syntax::{self, For, Statement, Syntax};
use churten_value::{Map, Text};

use super::rule::Rule;
use crate::model::files::has_any_extension;
use crate::model::finding::Finding;

pub(super) const RULE: Rule = Rule {
    name: "json-commas",
    summary: "A template that writes JSON with no comma between two items, or a loop with one after the last.",
    details: "With a single item, a missing comma goes unseen. This is reported where a loop fills the brackets of a \
        list or an object, and does not ask `loop` where it is, and where two members stand in lines \
        of their own without one. The template has `.json` in its name, or is the \
        `content` of such a file.",
    mistake: r#"- copy:
    dest: /etc/peers.json
    content: '[{% for host in groups.all %}"{{ host }}"{% endfor %}]'"#,
    fixed: r#"- copy:
    dest: /etc/peers.json
    content: "{{ groups.all | to_json }}""#,
};

/// The `body` of a template file, whose text is `source`.
pub(crate) fn in_file(body: &[Statement], source: &Text) -> Option<Finding> {
    let file = source.span()?.source;
    has_any_extension(file.get().path(), &["json"])
        .then(|| in_statements(body, source).or_else(|| between_members(file)))?
}

/// Two lines that each start with a key, of which the first is a whole member without a comma.
fn between_members(file: SourceId) -> Option<Finding> {
    let lines = Vec::from_iter(file.get().text().lines().map(str::trim));
    let is_member = |line: &str| line.starts_with('"') && line.contains("\":");
    // What a tag or an expression at the end prints may be the comma.
    let is_whole =
        |line: &str| !line.contains("{%") && (line.ends_with(|last: char| last == '"' || last.is_ascii_alphanumeric()));
    let index = lines.windows(2).position(|two| is_member(two[0]) && is_whole(two[0]) && is_member(two[1]))?;
    let diagnostic = Diagnostic::warning("no comma stands between this member and the next");
    Some(RULE.finding(diagnostic.at(file.span(file.get().line_range(index + 1))).help("end the line with one")))
}

/// The arguments of a `copy`, as they are written.
pub(crate) fn in_content(args: &Map) -> Option<Finding> {
    args.get_str("dest").filter(|dest| dest.ends_with(".json"))?;
    let content = args.get("content")?.as_text().filter(|text| text.is_template())?;
    in_statements(&syntax::parse_cached(content, syntax::Form::Template, &Syntax::INLINE).ok()?.body, content)
}

fn in_statements(body: &[Statement], source: &Text) -> Option<Finding> {
    let here = body.windows(3).find_map(|three| match three {
        [Statement::Text(before), Statement::For(each), Statement::Text(after)]
            if before.trim_end().ends_with(['[', '{']) && after.trim_start().starts_with([']', '}']) =>
        {
            of_loop(each, source)
        }
        _ => None,
    });
    here.or_else(|| body.iter().flat_map(Statement::bodies).find_map(|inner| in_statements(inner, source)))
}

fn of_loop(each: &For, source: &Text) -> Option<Finding> {
    let item = written_text(&each.body).filter(|_| !each.uses_loop)?;
    let item = item.trim();
    let message = match item.chars().last()? {
        _ if !item.starts_with(['"', '{']) => return None,
        ',' => "this loop writes a comma after its last item, which is no JSON",
        '"' | '}' | ']' => "this loop writes no comma between its items",
        _ => return None,
    };
    let diagnostic = Diagnostic::warning(message).at(syntax::locate(source, each.items.at));
    Some(RULE.finding(diagnostic.help("end each item with `{{ ',' if not loop.last else '' }}`, or use `to_json`")))
}

/// What one round writes, with `…` for each value. `None` if it may write one thing or another.
fn written_text(body: &[Statement]) -> Option<String> {
    let is_blank = |statement: &&Statement| matches!(statement, Statement::Text(text) if text.trim().is_empty());
    if let [Statement::If { branches, otherwise }] = Vec::from_iter(body.iter().filter(|it| !is_blank(it)))[..] {
        return (branches.len() == 1 && otherwise.is_empty()).then(|| written_text(&branches[0].1))?;
    }
    let piece = |statement: &Statement| match statement {
        Statement::Text(text) => Some(text.to_string()),
        Statement::Print(_) => Some("…".to_owned()),
        _ => None,
    };
    body.iter().map(piece).collect()
}
