//! Template files.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use churten_source::{Diagnostic, Source, Span};
use churten_template::syntax::{self, Expr, Extensions, Syntax};
use churten_value::{Text, Type};

use super::evaluator::{Frame, Infer};
use crate::model::finding::Finding;
use crate::model::guard::Reach;
use crate::model::inferred::Inferred;
use crate::model::session::Session;
use crate::model::{files, looks, place, project, recovery, statements, words};
use crate::rules::invalid_output::{self, Output};
use crate::rules::{
    joined_lines, lost_assignment, misplaced_braces, open_quote, parameter_type, template_syntax, yaml_surprise,
};

/// The variables that only a template file has.
#[rustfmt::skip]
const OF_FILES: [&str; 8] = [
    "ansible_managed", "template_destpath", "template_fullpath", "template_host", "template_mtime", "template_path",
    "template_run_date", "template_uid",
];

/// Checks the template of a `template` task, which is named at `span`.
pub(crate) fn rendered_file(infer: &mut Infer, name: &Inferred, syntax: &Syntax, dest: &str, span: Option<Span>) {
    infer.steps = 0;
    template_file(infer, name, syntax, Output::Written(dest), span);
    infer.report_trips();
}

/// Checks a template that was asked for by name.
pub(crate) fn lone_file(infer: &mut Infer, path: &Path) {
    let session = infer.session;
    if let Some(text) = session.template_text(path) {
        render_stray(infer, &text);
    }
}

/// Checks a template that no task is known to use.
pub(crate) fn stray_file(infer: &mut Infer, path: &Path) {
    let session = infer.session;
    let Some(text) = session.template_text(path) else { return };
    if syntax_error(&text, &session.file_syntax).is_none() {
        return render_stray(infer, &text);
    }
    let mut of_role = project::role_holding(path).into_iter().flat_map(|role| session.mentions.texts_below(role));
    if !of_role.any(|(_, tasks)| may_treat_otherwise(tasks, path))
        && let Some(rest) = without_broken_lines(session, text, &session.file_syntax, None)
    {
        render_stray(infer, &rest);
    }
}

/// Whether most of what a template prints are the project's variables, and at least the `fewest`, so that it is hardly
/// another tool's.
pub(crate) fn prints_own_variables(session: &Session, path: &Path, fewest: usize) -> bool {
    let mentions = &session.mentions;
    let printed: BTreeSet<&str> = words::printed(mentions.text_of(path)).filter(|name| name.contains('_')).collect();
    let is_own = |name: &&&str| mentions.of(name).is_defined() || name.starts_with("ansible_");
    let own = printed.iter().filter(is_own).count();
    own >= fewest && own * 4 >= printed.len() * 3
}

/// Says whether a template parses. Another tool may render it, with extensions of its own.
pub(crate) fn check_syntax(session: &Session, path: &Path) -> bool {
    let syntax = Syntax { extensions: Extensions::ALL, ..Syntax::FILE };
    let Some(text) = session.template_text(path).filter(|text| syntax_error(text, &syntax).is_some()) else {
        return true;
    };
    // Its name, or that of its directory.
    let names = Vec::from_iter(path.iter().rev().take(2).map(|part| part.to_string_lossy()));
    let is_named_in = |text: &str| names.iter().any(|name| text.contains(&**name));
    let mut tasks = session.mentions.texts().filter(|(path, _)| files::is_yaml(path));
    if !tasks.any(|(_, text)| is_named_in(text) && may_treat_otherwise(text, path)) {
        without_broken_lines(session, text, &syntax, None);
    }
    false
}

/// Whether some of these `tasks` may give the template other delimiters, or copy it as it is.
fn may_treat_otherwise(tasks: &str, template: &Path) -> bool {
    let name = template.file_name().unwrap_or_default().to_string_lossy();
    tasks.contains("_start_string")
        || tasks.split("- name:").any(|task| task.contains("copy:") && task.contains(&*name))
}

fn render_stray(infer: &mut Infer, text: &Text) {
    infer.steps = 0;
    infer.is_stray = true;
    check_output(infer.session, text, &infer.session.file_syntax, Output::Unknown);
    infer.at_most(Reach::Speculative, |infer| render_file(infer, text, &infer.session.file_syntax, Vec::new()));
    infer.report_trips();
}

pub(super) fn template_file(infer: &mut Infer, name: &Inferred, syntax: &Syntax, output: Output, span: Option<Span>) {
    let Some(written) = name.as_str() else { return infer.require_file("templates", name, span) };
    match infer.search_path.find("templates", written) {
        Ok(path) if infer.session.focus.as_ref().is_some_and(|focus| focus.file != path) => {}
        Ok(path) => {
            let Some(text) = infer.session.template_text(&path) else { return };
            check_output(infer.session, &text, syntax, output);
            render_file(infer, &text, syntax, Vec::new());
        }
        Err(_) => infer.require_file("templates", name, span),
    }
}

fn check_output(session: &Session, text: &Text, syntax: &Syntax, output: Output) {
    if text.span().is_some_and(|file| session.seen.borrow_mut().outputs.insert(file)) {
        // These two name the cause.
        let is_explained = || open_quote::in_file(text).or_else(|| joined_lines::in_file(text)).is_some();
        session.report(invalid_output::in_file(&session.mentions, text, syntax, output).filter(|_| !is_explained()));
    }
}

/// Whether the template file `name` is sure to give text, and not one value as it is.
pub(super) fn gives_text(infer: &Infer, name: &Inferred) -> bool {
    let path = name.as_str().and_then(|written| infer.search_path.find("templates", written).ok());
    path.and_then(|path| parsed(infer, &path)).is_some_and(|template| statements::gives_text(&template.body))
}

pub(super) fn parsed(infer: &Infer, file: &Path) -> Option<Arc<syntax::Template>> {
    syntax::parse_cached(&infer.session.template_text(file)?, syntax::Form::Template, &infer.session.file_syntax).ok()
}

/// Looks into a file that is used as it is, by `copy` or the lookup `file`.
pub(crate) fn unrendered_file(infer: &Infer, name: &Inferred, span: Option<Span>) {
    let path = name.as_str().and_then(|written| infer.search_path.find("files", written).ok());
    // A test reads a template to see what it says, and a plugin shows playbooks in its documentation.
    let is_meant_as_it_is = |path: &PathBuf| {
        path.extension().is_some_and(|extension| extension == "py")
            || span.is_some_and(|span| project::is_test(span.path()))
    };
    let is_small = |path: &PathBuf| path.metadata().is_ok_and(|file| file.len() < 1 << 16);
    let Some(path) = path.filter(|path| !is_meant_as_it_is(path) && is_small(path)) else { return };
    let text = Some(infer.session.listings.text(&path))
        .filter(|text| text.contains("{{") && !looks::like_playbook(&path, text));
    let is_variable = |name: &str| name.contains('_') && infer.scope.definition(name).is_some();
    infer.report(text.and_then(|text| misplaced_braces::in_copied_file(&text, is_variable, span)));
}

pub(super) fn include(infer: &mut Infer, name: &Expr, may_be_missing: bool) {
    let Some(text) = other_file(infer, name, may_be_missing).and_then(|path| infer.session.template_text(&path)) else {
        return;
    };
    let syntax = &infer.session.file_syntax;
    if !infer.frame.has_other_delimiters || syntax_error(&text, syntax).is_none() {
        render_file(infer, &text, syntax, infer.frame.locals.clone());
    }
}

/// The file that a template includes, imports or extends.
pub(super) fn other_file(infer: &mut Infer, name: &Expr, may_be_missing: bool) -> Option<PathBuf> {
    let value = infer.strict(name);
    // Jinja looks below its directories also for a name that starts with `/`.
    let written = value.as_str()?.trim_start_matches('/');
    // A template that no task is known to use may be included by one further up, or rendered by a playbook there.
    let directories = infer.frame.source.span().into_iter().flat_map(|span| span.path().ancestors().skip(1));
    let mut beside = directories.take(if infer.is_stray { usize::MAX } else { 1 }).map(|above| above.join(written));
    let found = infer.search_path.find("templates", written).ok().or_else(|| beside.find(|path| path.is_file()));
    // A file that is included in turn is also looked for beside the first template, which is not known here.
    if found.is_none() && !may_be_missing && infer.depth <= 1 {
        infer.require_file("templates", &Inferred::known(written).part_of(&value), infer.locate(name.at));
    }
    found
}

fn render_file(infer: &mut Infer, text: &Text, syntax: &Syntax, mut locals: Vec<(&'static str, Inferred)>) {
    let Ok(template) = syntax::parse_cached(text, syntax::Form::Template, syntax) else {
        if let Some(rest) = mended(infer, text, syntax) {
            render_file(infer, &rest, syntax, locals);
        }
        return;
    };
    let is_new = |file: Span| infer.session.seen.borrow_mut().values.insert(file);
    if syntax == &infer.session.file_syntax && text.span().is_none_or(is_new) {
        infer.session.report(misplaced_braces::in_file(infer.session, text, &template));
        infer.session.report(misplaced_braces::unread_as_setting(&infer.session.mentions, text));
        infer.session.report(lost_assignment::unread(&template.body, text, &infer.session.mentions));
        infer.session.report(parameter_type::printed_beside_member(&template.body, text));
        infer.session.report(joined_lines::in_file(text).filter(|_| trims_blocks(infer.session, text)));
        infer.session.report(open_quote::in_file(text).or_else(|| yaml_surprise::key_without_blank(text)));
    }
    locals
        .splice(..0, OF_FILES.map(|name| (name, if name == "ansible_managed" { Type::Str } else { Type::Any }.into())));
    let has_other_delimiters = infer.frame.has_other_delimiters
        || syntax != &infer.session.file_syntax
        || text.lines().next().is_some_and(sets_delimiters);
    let is_macro = infer.frame.is_macro;
    let frame = Frame {
        source: text.clone(),
        tree: Some(template.clone()),
        locals,
        is_file: true,
        is_text: true,
        is_macro,
        has_other_delimiters,
        ..Frame::default()
    };
    infer.within(frame, |infer| infer.output_of(&template));
}

/// Whether nothing may have turned `trim_blocks` off for a template file.
fn trims_blocks(session: &Session, template: &Text) -> bool {
    let name = template.span().and_then(|span| span.path().file_stem()).unwrap_or_default().to_string_lossy();
    !template.contains("trim_blocks")
        && !session
            .mentions
            .texts_using("trim_blocks")
            .any(|(path, text)| files::is_yaml(path) && text.contains(&*name))
}

fn syntax_finding(session: &Session, error: Diagnostic, is_certain: bool) -> Option<Finding> {
    let header = error.span.map(place::line_of).filter(|line| has_only_switches(line));
    let finding = template_syntax::finding(error, is_certain);
    match header {
        None => Some(finding),
        // Before 2.19, a header's switch could be a string. One header is copied from template to template.
        Some(header) => session.target.has_strict_templates().then(|| finding.caused_by(header)),
    }
}

fn has_only_switches(header: &str) -> bool {
    header.starts_with("#jinja2:") && !sets_delimiters(header)
}

fn sets_delimiters(header: &str) -> bool {
    header.starts_with("#jinja2:") && header.contains("_string")
}

/// Reports each syntax error of a file, and gives its text without the lines that have one.
fn mended(infer: &Infer, text: &Text, syntax: &Syntax) -> Option<Text> {
    let span = text.span()?;
    let known = infer.session.seen.borrow().mended_templates.get(&span).cloned();
    known.unwrap_or_else(|| {
        let rest = without_broken_lines(infer.session, text.clone(), syntax, Some(infer));
        infer.session.seen.borrow_mut().mended_templates.insert(span, rest.clone());
        rest
    })
}

fn syntax_error(text: &Text, syntax: &Syntax) -> Option<Diagnostic> {
    let error = syntax::parse_cached(text, syntax::Form::Template, syntax).err()?;
    Some(error.diagnostic(text, syntax::Form::Template))
}

/// A line is given up only if it stands alone. Without a statement or half a tag, the lines after it would get errors
/// that are not theirs. `user` is the task that renders the template, if one is known to.
fn without_broken_lines(session: &Session, mut text: Text, syntax: &Syntax, user: Option<&Infer>) -> Option<Text> {
    const MAX_ERRORS: usize = 10;
    for _ in 0..MAX_ERRORS {
        let Some(error) = syntax_error(&text, syntax) else { return Some(text) };
        let span = error.span;
        let line = span.map(place::line_of).unwrap_or_default();
        let is_header = has_only_switches(line);
        match user {
            Some(infer) => infer.report(syntax_finding(session, error, true)),
            None => session.report(syntax_finding(session, error, false)),
        }
        let stands_alone = line.contains("{{") && !line.contains("{%") && !line.contains("%}");
        let span = span.filter(|span| (is_header || stands_alone) && !span.source.get().is_secret())?;
        let rest = recovery::blanked(&text, span.source.get().line_range(span.line()));
        let source = Source::file(span.path(), rest.clone()).register();
        text = Text::from(rest.as_str()).trusted().at(source.span(0..rest.len()));
        session.seen.borrow_mut().damaged_files.insert(span.path().to_owned());
    }
    None
}
