//! Walks the tree.
//!
//! As in Ansible, operators and statements end the render when they fail, while a failed filter, test or call is a
//! [`Val::Fault`] that does no harm until it is used.

mod call;
mod expression;
mod frame;
pub(crate) mod globals;
mod loops;
mod macros;
mod objects;
mod output;
mod statement;
mod templates;

use std::sync::Arc;

use churten_value::Text;

use frame::{Frame, Loaded};
pub use globals::{GLOBALS, global_function};
pub(crate) use objects::Namespace;
use output::Output;

use crate::syntax::{Extent, Form, Statement, Template};
use crate::{Error, Templar, Val};

/// What becomes of a string literal that holds a template.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Embedded {
    Keep,
    Render,
}

pub(crate) fn render(templar: &Templar, source: &Text, template: Arc<Template>, form: Form, embedded: Embedded) -> Val {
    let frame = Frame::first(templar, Loaded { source: source.clone(), template }, form, embedded);
    let mut out = Output::default();
    let ended = match frame.template().body.as_slice() {
        [Statement::Print(expr)] if !templar.session().is_tolerant() => match frame.eval(expr) {
            Ok(val) => return val.handed_over(),
            Err(error) => return error.into(),
        },
        _ => frame.run_template(&mut out),
    };
    if let Err(error) = ended {
        out.hold(frame.place(error, Extent::new(0, source.len())).into());
        out.hold(Error::undefined("template potentially truncated").into());
    }
    frame.release();
    out.finish(templar)
}
