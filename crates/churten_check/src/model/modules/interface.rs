//! What each module takes and returns.

use std::sync::{Arc, LazyLock};

use churten_params::{Form, Spec};
use churten_value::{Shape, Text, Type};

/// What any result may have, from the engine or from the code that all modules share.
#[rustfmt::skip]
const IN_ANY_RESULT: [&str; 31] = [
    "ansible_facts", "ansible_index_var", "ansible_job_id", "ansible_loop", "ansible_loop_var", "attempts", "censored",
    "deprecations", "diff", "exception", "failed_when_result", "false_condition", "finished", "invocation",
    "module_stderr", "module_stdout", "msg", "results_file", "retries", "skip_reason", "skipped_reason", "started",
    "timedout", "unreachable", "warnings", "changed_when_result", "break_when_result", "async_result",
    "failed_when_suppressed_exception", "changed_when_suppressed_exception", "break_when_suppressed_exception",
];
/// What a result gains by having a `path` or `dest`.
pub(super) const ABOUT_PATH: [&str; 8] = ["gid", "group", "mode", "owner", "secontext", "size", "state", "uid"];
/// What other modules or libraries call the parts of a result.
#[rustfmt::skip]
const USUAL_GUESSES: [&str; 10] =
    ["body", "output", "rc", "results", "stat", "status_code", "stderr", "stdout", "stdout_lines", "text"];

#[derive(Debug, Default)]
pub(crate) struct Interface {
    pub spec: Option<Spec>,
    pub basis: Basis,
    pub(super) result: Vec<(Text, Type)>,
    pub(super) more: More,
    pub may_set_facts: bool,
    pub refuses_async: bool,
}

/// What a result may have beyond its declared members.
#[derive(Debug, Default)]
pub(super) enum More {
    Nothing,
    /// Anything but the [`USUAL_GUESSES`].
    Unusual,
    /// What the module's source has words for. If it passes whole dictionaries on, also what is unusual.
    Named {
        source: String,
        passes_on: bool,
    },
    #[default]
    Anything,
}

/// How far a spec can be relied on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Basis {
    /// It is what the module validates with.
    Declared,
    /// As that, but other parameters are passed on.
    Partial,
    /// It is a role's, which validates its variables but does not convert them.
    Role,
    #[default]
    Documented,
}

impl Basis {
    pub fn is_certain(self) -> bool {
        self != Self::Documented
    }
}

/// The type with room for more members in each record, as facts need, which differ from system to system.
pub(crate) fn opened(of: &Type) -> Type {
    match of {
        Type::List(item) => Type::list(opened(item)),
        Type::Map(shape) => Type::Map(Arc::new(Shape {
            fields: shape.fields.iter().map(|(name, member)| (name.clone(), opened(member))).collect(),
            rest: Some(shape.rest.as_ref().map_or(Type::Any, opened)),
        })),
        _ => of.clone(),
    }
}

impl Interface {
    pub fn unknown() -> Self {
        Self { may_set_facts: true, ..Self::default() }
    }

    /// With `poll: 0`, the result tells only of the job.
    pub fn left_running(&self) -> Self {
        Self { spec: self.spec.clone(), result: Vec::new(), more: More::Unusual, ..*self }
    }

    pub fn declares(&self, member: &str) -> bool {
        self.result.iter().any(|(field, _)| field == member || Some(field.as_str()) == member.strip_suffix("_lines"))
    }

    /// Whether a result is unlikely to have a member that is not declared. `is_typo` says that a declared one is near.
    pub fn rules_out(&self, member: &str, is_typo: bool) -> bool {
        let is_suspect = is_typo || USUAL_GUESSES.contains(&member);
        match &self.more {
            More::Nothing => true,
            // `k8s` has the one and `k8s_info` the other.
            More::Unusual => is_suspect || ["result", "resources"].contains(&member),
            More::Named { source, passes_on } => {
                (is_suspect || !passes_on) && !source.contains(member.trim_end_matches("_lines"))
            }
            More::Anything => is_typo && !self.result.iter().any(|(field, _)| is_documented_as(member, field)),
        }
    }

    /// What `register` gets from one call. `extra` are further members, such as a loop's `item`.
    pub fn result(&self, extra: Vec<(Text, Type)>) -> Type {
        let mut fields = [self.result.clone(), extra].concat();
        let has = |name: &str| self.declares(name);
        for stream in ["stdout", "stderr"].into_iter().filter(|stream| has(stream)) {
            fields.push((format!("{stream}_lines").into(), Form::List(&Form::Str).to_type()));
        }
        fields.extend(ABOUT_PATH.iter().filter(|_| has("path") || has("dest")).map(|name| ((*name).into(), Type::Any)));
        record_with_common(fields, !matches!(self.more, More::Nothing))
    }
}

/// Documentation and code often differ in an underscore, a capital or a plural.
pub(crate) fn is_documented_as(member: &str, documented: &str) -> bool {
    let letters = |name: &str| name.to_lowercase().replace(['_', 's'], "");
    letters(member) == letters(documented)
}

/// What `register` gets from a loop whose items each give `item`.
pub(crate) fn loop_result(item: Type) -> Type {
    record_with_common(vec![("results".into(), Type::list(item))], false)
}

/// Whether these are the members of a result, and not of something in one.
pub(crate) fn is_result(shape: &Shape) -> bool {
    shape.fields.last().is_some_and(|(name, _)| IN_ANY_RESULT.last() == Some(&name.as_str()))
}

fn record_with_common(mut fields: Vec<(Text, Type)>, is_open: bool) -> Type {
    static COMMON: LazyLock<Vec<(Text, Type)>> = LazyLock::new(|| {
        let switches = ["changed", "failed", "skipped"].map(|name| (name.into(), Type::Bool));
        switches.into_iter().chain(IN_ANY_RESULT.map(|name| (name.into(), Type::Any))).collect()
    });
    fields.extend_from_slice(&COMMON);
    Type::Map(Arc::new(Shape { fields, rest: is_open.then_some(Type::Any) }))
}
