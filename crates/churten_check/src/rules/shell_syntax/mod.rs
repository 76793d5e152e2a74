mod script;

use churten_pystd::path::basename;
use churten_source::{Diagnostic, Span};
use churten_template::syntax::{self, Statement, Syntax};
use churten_value::Text;
pub(crate) use script::in_script;

use super::rule::Rule;
use crate::model::finding::Finding;

pub(super) const RULE: Rule = Rule {
    name: "shell-syntax",
    summary: "A pipe, a redirection or a word of the shell in a `command`, which runs no shell, or lines that YAML \
        joins.",
    details: "The program gets the sign, and all that follows it, as further arguments. Nor are `cd`, `export`, \
        `source` and `NAME=value` programs, and neither `$(…)` nor the `*` after `rm` and its like is expanded. A line \
        that hands itself to a shell, as one with `ssh` does, is left alone. In a `shell`, `>` joins a first line such \
        as `set -o pipefail` to the next, quotes around the whole line make one word of it, `[` and `]` need their \
        blanks, no line starts with `|` or `&&` and no script ends so, `if`, `do` and `(` need their ends, and `2>1` \
        lacks its `&`.",
    mistake: "- command: getent passwd | wc -l",
    fixed: "- shell: getent passwd | wc -l",
};

const OPERATORS: [&str; 9] = ["|", "||", "&&", ">", ">>", "<", "2>&1", "2>/dev/null", ">/dev/null"];
/// These join their arguments for a shell, or give the signs a meaning of their own.
const TAKING_SIGNS: [&str; 9] = ["[", "adb", "eval", "expr", "pcs", "ssh", "test", "vagrant", "watch"];
/// These leave it to the shell to expand a `*`.
const TAKING_FILES: [&str; 8] = ["cat", "chmod", "chown", "cp", "ln", "ls", "mv", "rm"];
/// Stands for what is in quotes, escaped or given by a template.
const HIDDEN: char = '…';

/// `line` is a command line as it is written, with its templates.
pub(crate) fn check(line: &Text, syntax: &Syntax, span: Option<Span>) -> Option<Finding> {
    let program = line.split_whitespace().next()?;
    let is_assignment =
        program.split_once('=').is_some_and(|(name, _)| name.chars().all(|it| it.is_ascii_uppercase() || it == '_'));
    if is_assignment || ["cd", "export", "source", "."].contains(&program) {
        let diagnostic = Diagnostic::warning("`command` runs no shell, so its first word is taken for a program");
        return Some(RULE.finding(diagnostic.at(span).help("use `shell`, or else `chdir` or `environment`")));
    }
    if !line.contains(['|', '&', '<', '>', '*', '$', ';']) {
        return None;
    }
    let template = syntax::parse_cached(line, syntax::Form::Template, syntax).ok()?;
    let piece = |statement: &Statement| match statement {
        Statement::Text(text) => text.to_string(),
        _ => HIDDEN.to_string(),
    };
    let line = without_quoted(&template.body.iter().map(piece).collect::<String>());
    let words: Vec<&str> = line.split_whitespace().collect();
    let takes_files = TAKING_FILES.contains(&program.rsplit('/').next().unwrap_or(program));
    let sign_in = |word: &str| match OPERATORS.into_iter().find(|sign| *sign == word) {
        None if word.starts_with("$(") => Some("$("),
        // At the end of the line it may be that of a statement of SQL.
        None if word.len() > 1 && word.ends_with(';') && !line.trim_end().ends_with(word) => Some(";"),
        None if takes_files && word.contains('*') && !word.starts_with('-') => Some("*"),
        sign => sign,
    };
    let (position, sign) = words.iter().enumerate().find_map(|(position, word)| Some((position, sign_in(word)?)))?;
    let is_passed_on = |word: &&str| TAKING_SIGNS.contains(&word.rsplit('/').next().unwrap_or(word));
    // A template at the start may name such a program.
    if words[..position].iter().any(is_passed_on) || basename(words[0]).contains(HIDDEN) {
        return None;
    }
    let message = format!("`command` runs no shell, so `{sign}` is only an argument");
    Some(RULE.finding(Diagnostic::warning(message).at(span).help("use `shell`")))
}

/// The script of a `shell` that is written after `>`, which joins its lines into one.
pub(crate) fn folded(script: &Text) -> Option<Finding> {
    let span = script.span().filter(|span| span.text().trim().contains('\n'))?;
    let mut lines = span.text().lines().map(str::trim).skip_while(|line| line.is_empty() || line.starts_with('>'));
    let (first, second) = (lines.next()?, lines.next()?);
    let is_whole_command = ["# ", "#!", "cd ", "set -"].iter().any(|start| first.starts_with(start))
        && !first.contains([';', '&', '|', '\\'])
        && !second.starts_with([';', '&', '|', '-', '{']);
    let is_joined = !second.is_empty() && script.contains(&format!("{first} {second}"));
    (is_whole_command && is_joined).then(|| {
        let diagnostic = Diagnostic::warning("these lines are joined, so the second is no command of its own").at(span);
        RULE.finding(diagnostic.help("start the script with `|`, which keeps its lines"))
    })
}

fn without_quoted(line: &str) -> String {
    let (mut plain, mut quote, mut is_escaped) = (String::new(), None, false);
    for character in line.chars() {
        let is_sign = matches!(character, '\\' | '"' | '\'');
        plain.push(if is_escaped || is_sign || quote.is_some() { HIDDEN } else { character });
        match character {
            _ if is_escaped => is_escaped = false,
            '\\' => is_escaped = quote != Some('\''),
            '"' | '\'' if quote.is_none() => quote = Some(character),
            _ if quote == Some(character) => quote = None,
            _ => {}
        }
    }
    plain
}
