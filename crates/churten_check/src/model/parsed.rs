//! Looking at what a task has written as a tree, without evaluating it.
//!
//! Each function gives `None` for a value that does not parse. The evaluation reports that.

use churten_template::syntax::{self, Expr, Form, Statement, Syntax};
use churten_value::{Text, Value};

use super::guard;

/// What `find` makes of a condition and its text.
pub(crate) fn condition<T>(written: &Value, find: impl FnOnce(&Expr, &Text) -> Option<T>) -> Option<T> {
    let source = written.as_text()?;
    find(syntax::parse_cached(source, Form::Expression, &Syntax::FILE).ok()?.as_expression()?, source)
}

/// The first thing that `find` makes of any of the things that must hold, whether a list or `and` joins them.
pub(crate) fn any_part<T>(conditions: &[Value], mut find: impl FnMut(&Expr, &Text) -> Option<T>) -> Option<T> {
    conditions.iter().find_map(|written| {
        condition(written, |whole, source| guard::conjuncts(whole).into_iter().find_map(|part| find(part, source)))
    })
}

/// How many expressions within the conditions, at any depth, pass the `test`.
pub(crate) fn count(conditions: &[Value], test: impl Fn(&Expr) -> bool) -> usize {
    let count_in = |whole: &Expr, _: &Text| Some(whole.descendants().into_iter().filter(|expr| test(expr)).count());
    conditions.iter().filter_map(|written| condition(written, count_in)).sum()
}

/// What `find` makes of the statements of a template and its text.
pub(crate) fn template<T>(written: &Value, find: impl FnOnce(&[Statement], &Text) -> Option<T>) -> Option<T> {
    let source = written.as_text().filter(|text| text.is_template())?;
    find(&syntax::parse_cached(source, Form::Template, &Syntax::INLINE).ok()?.body, source)
}

/// What `find` makes of a template that is one expression in braces, and its text.
pub(crate) fn expression<T>(written: &Value, find: impl FnOnce(&Expr, &Text) -> Option<T>) -> Option<T> {
    let source = written.as_text().filter(|text| text.is_template())?;
    find(syntax::parse_cached(source, Form::Template, &Syntax::INLINE).ok()?.as_expression()?, source)
}
