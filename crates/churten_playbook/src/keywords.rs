//! The keywords that pass from plays, roles, imports and blocks down to tasks.

use churten_value::Value;

use crate::ModuleDefault;

/// An inherited keyword of which the innermost value counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Keyword {
    AnyErrorsFatal,
    Become,
    BecomeExe,
    BecomeFlags,
    BecomeMethod,
    BecomeUser,
    CheckMode,
    Connection,
    Debugger,
    DelegateFacts,
    DelegateTo,
    Diff,
    IgnoreErrors,
    IgnoreUnreachable,
    NoLog,
    Notify,
    Port,
    RemoteUser,
    RunOnce,
    Throttle,
    Timeout,
}

impl Keyword {
    /// Each keyword with its name, in the order of declaration.
    pub const ALL: [(Self, &'static str); 21] = [
        (Self::AnyErrorsFatal, "any_errors_fatal"),
        (Self::Become, "become"),
        (Self::BecomeExe, "become_exe"),
        (Self::BecomeFlags, "become_flags"),
        (Self::BecomeMethod, "become_method"),
        (Self::BecomeUser, "become_user"),
        (Self::CheckMode, "check_mode"),
        (Self::Connection, "connection"),
        (Self::Debugger, "debugger"),
        (Self::DelegateFacts, "delegate_facts"),
        (Self::DelegateTo, "delegate_to"),
        (Self::Diff, "diff"),
        (Self::IgnoreErrors, "ignore_errors"),
        (Self::IgnoreUnreachable, "ignore_unreachable"),
        (Self::NoLog, "no_log"),
        (Self::Notify, "notify"),
        (Self::Port, "port"),
        (Self::RemoteUser, "remote_user"),
        (Self::RunOnce, "run_once"),
        (Self::Throttle, "throttle"),
        (Self::Timeout, "timeout"),
    ];

    pub fn name(self) -> &'static str {
        Self::ALL[self as usize].1
    }

    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().find(|(_, known)| *known == name).map(|(keyword, _)| *keyword)
    }
}

/// The inherited keywords in force at one place. The lists run from the outermost level inwards.
#[derive(Clone, Debug, Default)]
pub struct Keywords {
    values: Vec<(Keyword, Vec<Value>)>,
    /// Conditions, all of which must hold.
    pub when: Vec<Value>,
    /// Each is a tag, or a template of a tag or a list of them.
    pub tags: Vec<Value>,
    /// Each is a map or a template of one; later ones override earlier ones.
    pub environment: Vec<Value>,
    pub module_defaults: Vec<ModuleDefault>,
}

impl Keywords {
    /// The keyword's values from the innermost level outwards. The first that does not template to `omit` counts, and
    /// if there is none, the command line or configuration decides. A null counts, and means "not set".
    pub fn get(&self, keyword: Keyword) -> &[Value] {
        self.values.iter().find(|(other, _)| *other == keyword).map_or(&[], |(_, values)| values)
    }

    pub(crate) fn set(&mut self, keyword: Keyword, value: Value) {
        self.values.retain(|(other, _)| *other != keyword);
        self.values.push((keyword, vec![value]));
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.values.is_empty()
            && self.when.is_empty()
            && self.tags.is_empty()
            && self.environment.is_empty()
            && self.module_defaults.is_empty()
    }

    /// These keywords, set inside `outer`.
    pub(crate) fn within(&self, outer: &Self) -> Self {
        let mut values = self.values.clone();
        for (keyword, outer_values) in &outer.values {
            match values.iter_mut().find(|(other, _)| other == keyword) {
                None => values.push((*keyword, outer_values.clone())),
                Some((_, own)) if own.last().is_some_and(may_be_omitted) => own.extend_from_slice(outer_values),
                Some(_) => {}
            }
        }
        let overridden = |layer: &&Value| !self.environment.contains(layer);
        Self {
            values,
            when: without_repeats(&outer.when, &self.when),
            tags: without_repeats(&outer.tags, &self.tags),
            environment: outer.environment.iter().filter(overridden).chain(&self.environment).cloned().collect(),
            module_defaults: ModuleDefault::within(&self.module_defaults, &outer.module_defaults),
        }
    }
}

fn may_be_omitted(value: &Value) -> bool {
    value.as_text().is_some_and(|text| text.is_template())
}

fn without_repeats(outer: &[Value], inner: &[Value]) -> Vec<Value> {
    outer.iter().chain(inner.iter().filter(|item| !outer.contains(item))).cloned().collect()
}
