//! Template files.

use std::path::{Path, PathBuf};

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

    /// Checks a template that no task is known to use.
    pub fn stray_file(&mut self, path: &Path) {
        if let Some(text) = self.parsable_text(path) {
            self.steps = 0;
            self.at_most(Reach::Speculative, |this| this.file(&text, &this.session.file_syntax, Vec::new()));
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
        if let Some(text) = self.other_file(name, may_be_missing).and_then(|path| self.parsable_text(&path)) {
            self.file(&text, &self.session.file_syntax, self.frame.locals.clone());
        }
    }

    /// The file that a template includes, imports or extends.
    pub(super) fn other_file(&mut self, name: &Expr, may_be_missing: bool) -> Option<PathBuf> {
        let value = self.strict(name);
        let written = value.as_str()?;
        let beside = || self.frame.source.span().map(|span| paths::parent(span.path()).join(written));
        let found = self.search_path.find("templates", written).ok().or_else(|| beside().filter(|path| path.is_file()));
        // A file that is included in turn is also looked for beside the first template, which is not known here.
        if found.is_none() && !may_be_missing && self.depth <= 1 {
            self.report(missing_file::check(self, "templates", &value, self.locate(name.at)));
        }
        found
    }

    /// The text of a file that may be meant for other delimiters, if it parses with the usual ones.
    fn parsable_text(&self, path: &Path) -> Option<Text> {
        let parses =
            |text: &Text| syntax::parse_cached(text, syntax::Form::Template, &self.session.file_syntax).is_ok();
        self.session.template_text(path).filter(parses)
    }

    fn file(&mut self, text: &Text, syntax: &Syntax, mut locals: Vec<(&'static str, Inferred)>) {
        let Some(template) = self.parse(text, syntax::Form::Template, syntax) else { return };
        locals.splice(
            ..0,
            OF_FILES.map(|name| (name, if name == "ansible_managed" { Type::Str } else { Type::Any }.into())),
        );
        let frame =
            Frame { source: text.clone(), locals, is_text: true, is_macro: self.frame.is_macro, ..Frame::default() };
        self.within(frame, |this| this.output_of(&template, true));
    }
}
