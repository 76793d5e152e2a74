//! All that a task, or one item of it, leaves behind for one host.

use std::sync::Arc;
use std::time::Duration;

use churten_actions::{Failure, Storage};
use churten_events::{Delegate, Detail, PlanNotes, Status, TaskInfo, TaskResult, without_replaced_secrets};
use churten_playbook::Task;
use churten_pystd::text::splitlines;
use churten_source::{Category, Diagnostic, Severity, notices};
use churten_transport::{Error, Waits};
use churten_value::{List, Map, Text, Value, map};

// Upstream's `no_log` target matches on "the output has been hidden".
const CENSORED: &str = "the output has been hidden, because of `no_log: true`";
pub(super) const NO_TRACEBACK: &str = "(traceback unavailable)";

#[derive(Clone, Default)]
pub(crate) struct Outcome {
    /// The result, without what the fields below stand for.
    pub values: Map,
    pub changed: bool,
    pub failed: bool,
    pub skipped: bool,
    pub unreachable: bool,
    /// Why a network device could not be reached, if that is what the action failed of.
    pub device_fault: Option<String>,
    pub was_interrupted: bool,
    /// It comes from the journal of an earlier run.
    pub was_replayed: bool,
    /// A journal cannot bring back what the task did, such as changing the inventory.
    pub must_be_redone: bool,
    /// The action gave no result, so there is none for `failed_when` or `until` to judge.
    pub is_final: bool,
    pub error: Option<Diagnostic>,
    pub traceback: Option<Value>,
    pub notices: Vec<Diagnostic>,
    /// A module's deprecations as it gave them, each with its version and collection.
    pub deprecations: Vec<Value>,
    pub no_log: bool,
    pub detail: Detail,
    pub shows_diff: bool,
    pub ignores_errors: bool,
    pub ignores_unreachable: bool,
    /// After templating.
    pub args: Map,
    pub notify: Vec<Text>,
    pub delegate: Option<Delegate>,
    pub action: Option<Text>,
    pub connection: Option<Text>,
    pub delegates_facts: bool,
    /// The variables to keep if the task succeeds.
    pub stored: Vec<(Storage, Map)>,
    /// The variables of `register`, which are kept in any case.
    pub registered: Map,
    pub item: Option<Item>,
    /// For a loop's summary, the outcome of each item.
    pub items: Option<Vec<Outcome>>,
    pub duration: Duration,
    pub python_duration: Duration,
    pub waits: Waits,
    /// Whether native modules gave all its answers, and at least one.
    pub is_answered_natively: bool,
    pub plan: PlanNotes,
}

#[derive(Clone)]
pub(crate) struct Item {
    /// `item` and its companions.
    pub variables: Map,
    pub label: Value,
}

/// Why a task ends without a result of its action.
pub(super) struct Fault {
    failure: Failure,
    /// What was being done, in the words that a result's `msg` has for it.
    doing: String,
}

impl Fault {
    pub fn during(doing: impl Into<String>, error: Diagnostic) -> Self {
        Self { failure: error.into(), doing: doing.into() + ": " }
    }
}

impl<F: Into<Failure>> From<F> for Fault {
    fn from(failure: F) -> Self {
        Self { failure: failure.into(), doing: String::new() }
    }
}

impl Outcome {
    pub fn skipped(reason: &str) -> Self {
        Self { skipped: true, values: map! { "skip_reason" => reason }, ..Self::default() }
    }

    pub fn with(self, key: &str, value: impl Into<Value>) -> Self {
        Self { values: self.values.with(key, value), ..self }
    }

    /// Takes apart what an action or module returned. The keys that start with `_ansible_` are a Python action's.
    pub(super) fn of_result(mut values: Map) -> Self {
        let mut take = |key| values.remove(key).filter(|value| !value.is_none());
        let mut flag = |key| take(key).map(|value| value.is_truthy());
        let (changed, failed, skipped, unreachable) =
            (flag("changed"), flag("failed"), flag("skipped"), flag("unreachable"));
        let detail = match (flag("_ansible_verbose_always"), flag("_ansible_verbose_override")) {
            (_, Some(true)) => Detail::Never,
            (Some(true), _) => Detail::Always,
            _ => Detail::WhenVerbose,
        };
        let no_log = flag("_ansible_no_log").unwrap_or(false);
        let (traceback, warnings, deprecations) = (take("exception"), take("warnings"), take("deprecations"));
        let warnings = warnings.iter().flat_map(Value::as_items).map(|text| Diagnostic::warning(text.to_string()));
        let (notices, deprecations) = (warnings.collect(), deprecations.unwrap_or_default().as_items().to_vec());
        let values = with_lines(values);
        Self {
            changed: changed.unwrap_or(false),
            failed: failed.unwrap_or_else(|| fails_by_code(&values)),
            skipped: skipped.unwrap_or(false),
            unreachable: unreachable.unwrap_or(false),
            values,
            detail,
            no_log,
            traceback,
            notices,
            deprecations,
            ..Self::default()
        }
    }

    pub(super) fn of_fault(Fault { failure, doing }: Fault, task: &Task) -> Self {
        let was_interrupted = matches!(failure, Failure::Connection(Error::Interrupted));
        let is_final = !matches!(failure, Failure::Refused(_) | Failure::Connection(Error::BecomeEnded { .. }));
        // Over SSH, Ansible takes that for a module without a result, which `failed_when` and `until` then judge.
        let mut values = match &failure {
            Failure::Connection(Error::BecomeEnded { rc, said }) => {
                map! { "rc" => *rc, "module_stdout" => "", "module_stderr" => said }
            }
            _ => Map::new(),
        };
        let (error, prefix) = match failure {
            Failure::Refused(error) | Failure::Misused(error) => (error, ""),
            Failure::Error(error) => (error, "Task failed: "),
            Failure::Connection(Error::Unreachable(cause)) => {
                (Diagnostic::error(cause).category(Category::Unreachable), "Task failed: ")
            }
            Failure::Connection(other) => (Diagnostic::error(other.to_string()), "Task failed: "),
        };
        let unreachable = error.category == Category::Unreachable;
        values.insert("msg", format!("{prefix}{doing}{error}"));
        let error = Some(error.at(task.span));
        Self { failed: !unreachable, unreachable, was_interrupted, is_final, values, error, ..Self::default() }
    }

    pub fn of_include_error(error: Diagnostic) -> Self {
        Self { failed: true, values: map! { "msg" => &error.message }, error: Some(error), ..Self::default() }
    }

    pub fn status(&self) -> Status {
        match self {
            Self { failed: true, .. } => Status::Failed,
            Self { unreachable: true, .. } => Status::Unreachable,
            Self { skipped: true, .. } => Status::Skipped,
            _ => Status::Ok,
        }
    }

    /// Whether `ignore_errors` or `ignore_unreachable` covers the status.
    pub fn is_ignored(&self) -> bool {
        if self.failed { self.ignores_errors } else { self.unreachable && self.ignores_unreachable }
    }

    /// Whether a plan cannot foresee it, or one of its items.
    pub fn is_unknown(&self) -> bool {
        self.parts().iter().any(|part| part.plan.unknown.is_some())
    }

    /// The outcomes of a loop's items, or else this one.
    pub fn parts(&self) -> &[Outcome] {
        self.items.as_deref().unwrap_or(std::slice::from_ref(self))
    }

    pub fn item_label(&self) -> Option<Value> {
        self.item.as_ref().map(|item| if self.no_log { "(censored due to no_log)".into() } else { item.label.clone() })
    }

    /// The result as `register` stores it.
    pub fn to_registered(&self) -> Map {
        let mut result = map! { "changed" => self.changed, "failed" => self.failed };
        result.extend([("unreachable", self.unreachable), ("skipped", self.skipped)].into_iter().filter(|(_, is)| *is));
        let raised =
            |severity| self.parts().iter().flat_map(|part| &part.notices).filter(move |it| it.severity == severity);
        let warnings: Value = raised(Severity::Warning).map(|notice| &notice.message).collect();
        let own = raised(Severity::Deprecation).map(|notice| map! { "msg" => &notice.message }.into());
        let deprecations: Value = self.parts().iter().flat_map(|part| part.deprecations.clone()).chain(own).collect();
        result.extend(
            [("warnings", warnings), ("deprecations", deprecations)].into_iter().filter(|(_, all)| all.is_truthy()),
        );
        result.extend(self.exception().map(|exception| ("exception", exception)));
        self.add_values(&mut result, Self::to_registered);
        if let Some(value) = self.error.as_ref().and_then(|error| error.withheld.as_ref())
            && let Some(message) = result.get_mut("msg")
        {
            *message = format!("{message}: {value}").into();
        }
        result
    }

    pub(super) fn exception(&self) -> Option<Value> {
        self.traceback.clone().or_else(|| self.error.as_ref().map(|_| NO_TRACEBACK.into()))
    }

    /// The result as reporters show it.
    fn to_shown(&self) -> Map {
        let mut shown = map! { "changed" => self.changed };
        shown.extend(self.was_replayed.then_some(("replayed", true)));
        if self.no_log {
            shown.extend(["attempts", "retries"].into_iter().filter_map(|key| Some((key, self.values.get(key)?))));
            shown.insert("censored", CENSORED);
            let censored = |item: &Outcome| Outcome { no_log: true, ..item.clone() }.to_shown();
            shown.extend(self.items.as_ref().map(|items| ("results", items.iter().map(censored).collect::<Value>())));
            return shown;
        }
        shown.extend(self.unreachable.then_some(("unreachable", true)));
        self.add_values(&mut shown, Self::to_shown);
        shown.remove("ansible_parsed");
        if let Some(diff) = shown.get_mut("diff") {
            *diff = without_replaced_secrets(diff);
        }
        shown
    }

    fn add_values(&self, result: &mut Map, view: fn(&Self) -> Map) {
        result.update(&self.values);
        self.item.iter().for_each(|item| result.update(&item.variables));
        result.extend(self.items.as_ref().map(|items| ("results", items.iter().map(view).collect::<Value>())));
    }

    pub(super) fn to_result(&self, host: &Text, task: &Arc<TaskInfo>) -> TaskResult {
        // Any message may repeat an argument, an item or what the host returned.
        let shown = |notice: Diagnostic| if self.no_log { hidden(notice.severity, task) } else { notice };
        TaskResult {
            host: host.clone(),
            delegate: self.delegate.clone(),
            action: self.action.clone(),
            connection: self.parts().last().and_then(|part| part.connection.clone()),
            task: task.clone(),
            status: self.status(),
            changed: self.changed,
            ignored: self.is_ignored(),
            has_rescue: false,
            is_replayed: self.was_replayed,
            values: self.to_shown(),
            args: if self.no_log { Map::new() } else { self.args.clone() },
            item_label: self.item_label(),
            is_loop_summary: self.items.is_some(),
            no_log: self.no_log,
            detail: if self.no_log { Detail::WhenVerbose } else { self.detail },
            error: self.error.clone().map(shown),
            notices: self.notices.iter().cloned().chain(self.deprecations.iter().map(deprecation)).map(shown).collect(),
            duration: self.duration,
            python_duration: self.python_duration,
            python_startup: self.waits.python_startup,
            network_wait: self.waits.network,
            plan: self.shown_plan(),
        }
    }

    fn shown_plan(&self) -> PlanNotes {
        if !self.no_log {
            return self.plan.clone();
        }
        let unknown = self.plan.unknown.as_ref().map(|_| "the cause is hidden by `no_log`".to_owned());
        PlanNotes { commands: Vec::new(), unknown, ..self.plan }
    }
}

/// What stands for an error or a warning of a task under `no_log`.
fn hidden(severity: Severity, task: &TaskInfo) -> Diagnostic {
    let message = match severity {
        Severity::Error => "the cause is hidden by `no_log`",
        Severity::Warning | Severity::Deprecation => "the text is hidden by `no_log`",
    };
    Diagnostic::new(severity, message).at(task.span).sensitive()
}

/// Adds `stdout_lines` and `stderr_lines`.
pub(super) fn with_lines(mut result: Map) -> Map {
    for (stream, lines) in [("stdout", "stdout_lines"), ("stderr", "stderr_lines")] {
        if let Some(text) = result.get(stream).filter(|_| !result.contains_key(lines)) {
            result.insert(lines, lines_of(text.as_text().cloned().unwrap_or_default()));
        }
    }
    result
}

/// Short lines take many times the memory of their text, and those of a long text are seldom read.
fn lines_of(text: Text) -> List {
    const LONG: usize = 1 << 16;
    if text.len() < LONG {
        return splitlines(&text, false).collect();
    }
    let count = splitlines(&text, false).count();
    List::deferred(count, move || {
        let mut lines = Vec::with_capacity(count);
        lines.extend(splitlines(&text, false).map(Value::from));
        lines
    })
}

fn fails_by_code(result: &Map) -> bool {
    let has_code = result.get("rc").is_some_and(|code| code.is_truthy() && code != "0");
    if has_code {
        // Upstream's `tasks` target matches on "Inferring a task failure from a non-zero `rc` is deprecated".
        notices::warn(Diagnostic::deprecation(
            "Inferring a task failure from a non-zero `rc` is deprecated: have the module or action return \
             `failed` itself",
        ));
    }
    has_code
}

fn deprecation(entry: &Value) -> Diagnostic {
    let message = entry.get("msg").unwrap_or(entry);
    let given = |key| entry.get(key).filter(|value| value.is_truthy());
    let owner = match given("collection_name").map(Value::to_string) {
        Some(name) if name == "ansible.builtin" => " from ansible-core".to_owned(),
        Some(name) => format!(" from collection '{name}'"),
        None => String::new(),
    };
    let when = match (given("date"), given("version")) {
        (Some(date), _) => format!("in a release after {date}"),
        (_, Some(version)) if owner.is_empty() => format!("in version {version}"),
        (_, Some(version)) => format!("version {version}"),
        _ => "in a future release".to_owned(),
    };
    let message = message.to_string();
    Diagnostic::deprecation(format!("{}. This feature will be removed{owner} {when}.", message.trim_end_matches('.')))
}
