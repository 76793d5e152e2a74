//! Template files.

use std::path::{Path, PathBuf};

use churten_loader::paths;
use churten_source::Span;
use churten_template::syntax::{self, Expr, Syntax};
use churten_value::{Text, Type};

use super::evaluator::{Frame, Infer};
use crate::model::guard::Reach;
use crate::model::inferred::Inferred;

/// The variables that only a template file has.
#[rustfmt::skip]
const OF_FILES: [&str; 8] = [
    "ansible_managed", "template_destpath", "template_fullpath", "template_host", "template_mtime", "template_path",
    "template_run_date", "template_uid",
];

/// Checks the template of a `template` task, which is named at `span`.
pub(crate) fn rendered_file(infer: &mut Infer, name: &Inferred, syntax: &Syntax, span: Option<Span>) {
    infer.steps = 0;
    template_file(infer, name, syntax, span);
    infer.report_trips();
}

/// Checks a template that was asked for by name.
pub(crate) fn lone_file(infer: &mut Infer, path: &Path) {
    let session = infer.session;
    if let Some(text) = session.template_text(path) {
        infer.parse(&text, syntax::Form::Template, &session.file_syntax);
        stray_file(infer, path);
    }
}

/// Checks a template that no task is known to use.
pub(crate) fn stray_file(infer: &mut Infer, path: &Path) {
    if let Some(text) = parsable_text(infer, path) {
        infer.steps = 0;
        infer.is_stray = true;
        infer.at_most(Reach::Speculative, |infer| render_file(infer, &text, &infer.session.file_syntax, Vec::new()));
        infer.report_trips();
    }
}

pub(super) fn template_file(infer: &mut Infer, name: &Inferred, syntax: &Syntax, span: Option<Span>) {
    let Some(written) = name.as_str() else { return };
    match infer.search_path.find("templates", written) {
        Ok(path) if infer.session.focus.as_ref().is_some_and(|focus| focus.file != path) => {}
        Ok(path) => {
            infer.session.template_text(&path).iter().for_each(|text| render_file(infer, text, syntax, Vec::new()))
        }
        Err(_) => infer.require_file("templates", name, span),
    }
}

pub(super) fn include(infer: &mut Infer, name: &Expr, may_be_missing: bool) {
    if let Some(text) = other_file(infer, name, may_be_missing).and_then(|path| parsable_text(infer, &path)) {
        render_file(infer, &text, &infer.session.file_syntax, infer.frame.locals.clone());
    }
}

/// The file that a template includes, imports or extends.
pub(super) fn other_file(infer: &mut Infer, name: &Expr, may_be_missing: bool) -> Option<PathBuf> {
    let value = infer.strict(name);
    let written = value.as_str()?;
    let beside = || infer.frame.source.span().map(|span| paths::parent(span.path()).join(written));
    let found = infer.search_path.find("templates", written).ok().or_else(|| beside().filter(|path| path.is_file()));
    // A file that is included in turn is also looked for beside the first template, which is not known here.
    if found.is_none() && !may_be_missing && infer.depth <= 1 {
        infer.require_file("templates", &value, infer.locate(name.at));
    }
    found
}

/// The text of a file that may be meant for other delimiters, if it parses with the usual ones.
fn parsable_text(infer: &Infer, path: &Path) -> Option<Text> {
    let parses = |text: &Text| syntax::parse_cached(text, syntax::Form::Template, &infer.session.file_syntax).is_ok();
    infer.session.template_text(path).filter(parses)
}

fn render_file(infer: &mut Infer, text: &Text, syntax: &Syntax, mut locals: Vec<(&'static str, Inferred)>) {
    let Some(template) = infer.parse(text, syntax::Form::Template, syntax) else { return };
    locals
        .splice(..0, OF_FILES.map(|name| (name, if name == "ansible_managed" { Type::Str } else { Type::Any }.into())));
    let frame =
        Frame { source: text.clone(), locals, is_text: true, is_macro: infer.frame.is_macro, ..Frame::default() };
    infer.within(frame, |infer| infer.output_of(&template, true));
}
