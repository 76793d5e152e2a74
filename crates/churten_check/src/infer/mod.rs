//! Evaluating templates to what can be known of their values, and applying the rules on the way.

pub(crate) mod access;
pub(crate) mod calls;
pub(crate) mod collections;
pub(crate) mod conditions;
pub(crate) mod evaluator;
pub(crate) mod expressions;
pub(crate) mod facts;
pub(crate) mod fallbacks;
pub(crate) mod filters;
pub(crate) mod formats;
pub(crate) mod hostvars;
pub(crate) mod lack;
pub(crate) mod macros;
pub(crate) mod methods;
pub(crate) mod operators;
pub(crate) mod options;
pub(crate) mod plugins;
pub(crate) mod printed;
pub(crate) mod python;
pub(crate) mod selections;
pub(crate) mod statements;
pub(crate) mod switches;
pub(crate) mod templates;
mod trips;
pub(crate) mod variables;

use churten_loader::SearchPath;
use churten_vars::HostScope;
use evaluator::{Infer, Recursion};

use crate::model::session::Session;
use crate::model::state::State;

/// Starts to evaluate at one task, for one host.
pub(crate) fn infer_at<'a>(
    session: &'a Session,
    scope: &'a HostScope,
    state: &'a State,
    search_path: &'a SearchPath,
) -> Infer<'a> {
    let recursion = Recursion { expression: expressions::evaluate, template: statements::run_template };
    Infer::new(session, scope, state, search_path, recursion)
}
