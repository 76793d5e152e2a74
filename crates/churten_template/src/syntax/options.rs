//! Delimiters and whitespace rules, and the `#jinja2:` header that changes them.

use std::borrow::Cow;

use churten_value::Value;

use super::{ExprKind, Extent, SyntaxError, parse_expression};

const HEADER: &str = "#jinja2:";

/// How template text is read. The default is for template files; see [`Syntax::INLINE`] for YAML.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Syntax {
    pub block_start: Cow<'static, str>,
    pub block_end: Cow<'static, str>,
    pub variable_start: Cow<'static, str>,
    pub variable_end: Cow<'static, str>,
    pub comment_start: Cow<'static, str>,
    pub comment_end: Cow<'static, str>,
    pub line_statement_prefix: Option<String>,
    pub line_comment_prefix: Option<String>,
    pub trim_blocks: bool,
    pub lstrip_blocks: bool,
    pub newline: Newline,
    pub keep_trailing_newline: bool,
    /// Backslashes in `{{ }}` string literals stand for themselves, as YAML has read escapes already.
    pub literal_backslashes: bool,
    /// In a template that another includes or imports, a `#jinja2:` line is only text.
    pub reads_header: bool,
    pub extensions: Extensions,
}

/// What each line ending in a template becomes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Newline {
    Lf,
    CrLf,
    Cr,
}

impl Newline {
    pub fn from_sequence(sequence: &str) -> Option<Self> {
        [Self::Lf, Self::CrLf, Self::Cr].into_iter().find(|newline| newline.as_str() == sequence)
    }

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Lf => "\n",
            Self::CrLf => "\r\n",
            Self::Cr => "\r",
        }
    }
}

/// The Jinja extensions that the `jinja2_extensions` setting can switch on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Extensions {
    /// `jinja2.ext.do`
    pub do_statement: bool,
    /// `jinja2.ext.loopcontrols`
    pub loop_controls: bool,
}

impl Extensions {
    pub const ALL: Self = Self { do_statement: true, loop_controls: true };

    /// Reads the setting's value. The error is the first name that is not supported.
    pub fn from_names<'a>(names: impl IntoIterator<Item = &'a str>) -> Result<Self, &'a str> {
        let mut extensions = Self::default();
        for name in names {
            match name.trim() {
                "jinja2.ext.do" | "jinja2.ext.ExprStmtExtension" => extensions.do_statement = true,
                "jinja2.ext.loopcontrols" | "jinja2.ext.LoopControlExtension" => {
                    extensions.loop_controls = true;
                }
                // Their own tags are refused as unknown; the rest of a template is unaffected.
                "" | "jinja2.ext.i18n" | "jinja2.ext.debug" => {}
                _ => return Err(name),
            }
        }
        Ok(extensions)
    }
}

impl Default for Syntax {
    fn default() -> Self {
        Self::FILE
    }
}

impl Syntax {
    /// Template files and conditions.
    pub const FILE: Self = Self::standard(false);
    /// Strings in YAML, inventories and on the command line.
    pub const INLINE: Self = Self::standard(true);

    const fn standard(literal_backslashes: bool) -> Self {
        Self {
            block_start: Cow::Borrowed("{%"),
            block_end: Cow::Borrowed("%}"),
            variable_start: Cow::Borrowed("{{"),
            variable_end: Cow::Borrowed("}}"),
            comment_start: Cow::Borrowed("{#"),
            comment_end: Cow::Borrowed("#}"),
            line_statement_prefix: None,
            line_comment_prefix: None,
            trim_blocks: true,
            lstrip_blocks: false,
            newline: Newline::Lf,
            keep_trailing_newline: false,
            literal_backslashes,
            reads_header: true,
            extensions: Extensions { do_statement: false, loop_controls: false },
        }
    }

    /// Whether `text` has a header or an opening delimiter. Text without is never parsed.
    pub fn may_be_template(&self, text: &str) -> bool {
        text.starts_with(HEADER) || self.starts().iter().any(|start| text.contains(start))
    }

    /// Whether `text` begins and ends with delimiters.
    pub fn is_all_template(&self, text: &str) -> bool {
        let ends = [&self.variable_end, &self.block_end, &self.comment_end];
        text.starts_with(HEADER)
            || (self.starts().iter().any(|start| text.starts_with(start))
                && ends.iter().any(|end| text.ends_with(end.as_ref())))
    }

    fn starts(&self) -> [&str; 3] {
        [&self.variable_start, &self.block_start, &self.comment_start]
    }

    /// Sets one option by the name that Jinja gives it, such as `variable_start_string`.
    pub fn set(&mut self, option: &str, value: &Value) -> Result<(), String> {
        let wrong = |expected: &str| format!("the option '{option}' must be {expected}");
        let flag = || value.as_bool().ok_or_else(|| wrong("True or False"));
        let delimiter = || match value.as_str() {
            Some(text) if !text.is_empty() => Ok(text.to_owned()),
            _ => Err(wrong("a string that is not empty")),
        };
        let prefix = || if matches!(value, Value::None) { Ok(None) } else { delimiter().map(Some) };
        match option {
            "block_start_string" => self.block_start = delimiter()?.into(),
            "block_end_string" => self.block_end = delimiter()?.into(),
            "variable_start_string" => self.variable_start = delimiter()?.into(),
            "variable_end_string" => self.variable_end = delimiter()?.into(),
            "comment_start_string" => self.comment_start = delimiter()?.into(),
            "comment_end_string" => self.comment_end = delimiter()?.into(),
            "line_statement_prefix" => self.line_statement_prefix = prefix()?,
            "line_comment_prefix" => self.line_comment_prefix = prefix()?,
            "trim_blocks" => self.trim_blocks = flag()?,
            "lstrip_blocks" => self.lstrip_blocks = flag()?,
            "keep_trailing_newline" => self.keep_trailing_newline = flag()?,
            "newline_sequence" => {
                let newline = value.as_str().and_then(Newline::from_sequence);
                self.newline = newline.ok_or_else(|| wrong(r"'\n', '\r\n' or '\r'"))?;
            }
            _ => return Err(format!("Invalid '{HEADER}' override key '{option}'.")),
        }
        Ok(())
    }

    /// What the lines of `text` end in, which its header may set.
    pub(crate) fn newline_in(&self, text: &str) -> Newline {
        if !text.starts_with(HEADER) {
            return self.newline;
        }
        let mut syntax = self.clone();
        syntax.read_header(text).map_or(self.newline, |_| syntax.newline)
    }

    /// Applies the header, if `text` has one, and returns where the template proper starts.
    pub(super) fn read_header(&mut self, text: &str) -> Result<usize, SyntaxError> {
        let mut start = 0;
        if let Some(rest) = text.strip_prefix(HEADER) {
            let Some((line, _)) = rest.split_once('\n') else {
                let message = format!("Missing newline after '{HEADER}' override.");
                return Err(SyntaxError::new(message, Extent::new(0, text.len())));
            };
            start = HEADER.len();
            for pair in line.split(',') {
                let at = Extent::new(start, start + pair.trim_end().len());
                self.read_header_pair(pair).map_err(|message| SyntaxError::new(message, at))?;
                start += pair.len() + 1;
            }
        }
        let [variable, block, comment] = self.starts();
        if variable == block || block == comment || comment == variable {
            let message = "blocks, variables and comments each need a start string of their own";
            return Err(SyntaxError::new(message, Extent::new(0, start)));
        }
        Ok(start)
    }

    fn read_header_pair(&mut self, pair: &str) -> Result<(), String> {
        if pair.trim().is_empty() {
            return Err(format!("Empty '{HEADER}' override pair not allowed."));
        }
        let Some((option, value)) = pair.split_once(':') else {
            return Err(format!("Missing key-value separator `:` in '{HEADER}' override pair '{pair}'."));
        };
        let value = match parse_expression(value, &Self::FILE).map(|expr| expr.kind) {
            Ok(ExprKind::Literal(value)) => value,
            Ok(ExprKind::EmbeddedTemplate(text)) => Value::from(text),
            _ => return Err(format!("`{}` is not a quoted string, True or False", value.trim())),
        };
        self.set(option.trim(), &value)
    }
}
