//! Template files.

use std::path::Path;

use churten_loader::paths;
use churten_source::Span;
use churten_template::syntax::{self, Expr, Syntax};
use churten_value::{Text, Type};

use super::{Frame, Infer, Inferred, Reach};
use crate::rules::missing_file;

/// The variables that only a template file has.
#[rustfmt::skip]
const OF_FILES: [&str; 8] = [
    "ansible_managed", "template_destpath", "template_fullpath", "template_host", "template_mtime", "template_path",
    "template_run_date", "template_uid",
];

impl Infer<'_> {
    /// Checks the template of a `template` task, which is named at `span`.
    pub fn rendered_file(&mut self, name: &Inferred, syntax: &Syntax, span: Option<Span>) {
        self.steps = 0;
        self.template_file(name, syntax, span);
        self.report_trips();
    }

    /// Checks a template that no task is known to use. It may have other delimiters, so it need not parse.
    pub fn stray_file(&mut self, path: &Path) {
        let syntax = &self.session.file_syntax;
        let text = self.session.template_text(path);
        if let Some(text) = text.filter(|text| syntax::parse_cached(text, syntax::Form::Template, syntax).is_ok()) {
            self.at_most(Reach::Speculative, |this| this.file(&text, syntax, Vec::new()));
            self.report_trips();
        }
    }

    pub(super) fn template_file(&mut self, name: &Inferred, syntax: &Syntax, span: Option<Span>) {
        let Some(written) = name.as_str() else { return };
        match self.search_path.find("templates", written) {
            Ok(path) => self.session.template_text(&path).iter().for_each(|text| self.file(text, syntax, Vec::new())),
            Err(_) => self.report(missing_file::check(self, "templates", name, span)),
        }
    }

    pub(super) fn include(&mut self, name: &Expr, may_be_missing: bool) {
        let value = self.strict(name);
        let Some(written) = value.as_str() else { return };
        let beside =
            self.frame.source.span().map(|span| paths::parent(span.path()).join(written)).filter(|path| path.is_file());
        match self.search_path.find("templates", written).ok().or(beside) {
            Some(path) => {
                let (syntax, locals) = (&self.session.file_syntax, self.frame.locals.clone());
                let text = self.session.template_text(&path);
                let text = text.filter(|text| syntax::parse_cached(text, syntax::Form::Template, syntax).is_ok());
                text.iter().for_each(|text| self.file(text, syntax, locals.clone()));
            }
            // A file that is included in turn is also looked for beside the first template, which is not known here.
            None if may_be_missing || self.depth > 1 => {}
            None => self.report(missing_file::check(self, "templates", &value, self.locate(name.at))),
        }
    }

    fn file(&mut self, text: &Text, syntax: &Syntax, mut locals: Vec<(&'static str, Inferred)>) {
        let Some(template) = self.parse(text, syntax::Form::Template, syntax) else { return };
        locals.splice(
            ..0,
            OF_FILES.map(|name| (name, if name == "ansible_managed" { Type::Str } else { Type::Any }.into())),
        );
        let frame = Frame { source: text.clone(), locals, is_text: true, is_macro: self.frame.is_macro };
        self.within(frame, |this| this.output_of(&template));
    }
}
