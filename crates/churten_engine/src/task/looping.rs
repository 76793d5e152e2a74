//! `loop`, `with_*` and `loop_control`.

use churten_actions::Storage;
use churten_events::Event;
use churten_playbook::{Keyword, Loop, check_variable_name};
use churten_source::{Diagnostic, Result, Severity, notices};
use churten_template::Templar;
use churten_value::{List, Map, Text, Value, map};

use super::early::LookAhead;
use super::evaluate::{self, overrule};
use super::outcome::Item;
use super::prepare::{self, Guards};
use super::queue::Window;
use super::{Job, Outcome, TaskScope, batch, planned, possible_effects};
use crate::keyword::{first_false, read};

/// The names that a loop variable should not take.
const RESERVED: &[&str] = &[
    "ansible_connection",
    "ansible_host",
    "ansible_index_var",
    "ansible_loop",
    "ansible_loop_var",
    "ansible_module_compression",
    "ansible_password",
    "ansible_pipelining",
    "ansible_port",
    "ansible_private_key_file",
    "ansible_shell_executable",
    "ansible_shell_type",
    "ansible_timeout",
    "ansible_user",
];

#[derive(Default)]
struct Progress {
    /// How many items.
    finished: usize,
    stored: Vec<(Storage, Map)>,
    /// Whether the items' results go without the variables that they set.
    is_brief: bool,
    is_broken_off: bool,
    interrupted: Option<Outcome>,
}

/// `loop_control`, rendered.
struct Control {
    loop_var: Text,
    index_var: Option<Text>,
    pause: f64,
    is_extended: bool,
    shows_all_items: bool,
}

/// The items of a task that has a loop, if they can be told and follow each other without a pause.
pub(super) fn preview_items(job: &Job, scope: &TaskScope) -> Option<Option<Vec<Item>>> {
    let Some(looping) = &job.task.looping else { return Some(None) };
    // `when` may guard against a loop that is undefined, and then skips the whole task.
    let items = match items(scope.templar(), looping) {
        Err(error)
            if error.is_undefined() && matches!(first_false(scope.templar(), &job.task.keywords.when), Ok(Some(_))) =>
        {
            return Some(None);
        }
        items => items.ok()?,
    };
    let control = Control::read(job, scope.templar()).ok()?;
    let is_plain = control.pause <= 0.0 && job.task.loop_control.break_when.is_empty();
    is_plain.then(|| Some((0..items.len()).map(|index| control.item(&items, index)).collect()))
}

fn run_item(
    job: &Job,
    scope: &mut TaskScope,
    item: Option<Item>,
    loop_error: Option<Diagnostic>,
    look_ahead: LookAhead,
) -> Outcome {
    let prepared = prepare::item(job, scope, item, loop_error);
    evaluate::item(job, scope, prepared, look_ahead)
}

/// Runs the task once, or once for each item.
pub(super) fn run_items(job: &Job, scope: &mut TaskScope) -> Outcome {
    let Some(looping) = &job.task.looping else { return run_item(job, scope, None, None, LookAhead::Yes) };
    let outcome = match items(scope.templar(), looping) {
        // `when` may be there to guard against just this.
        Err(error) if error.is_undefined() => return run_item(job, scope, None, Some(error), LookAhead::No),
        Err(error) => Err(error),
        Ok(items) if items.is_empty() => {
            let reason = "No items in the list";
            let skipped = Outcome::skipped(reason).with("skipped_reason", reason);
            // A `no_log` that reads the item has no value here, and counts as true.
            let no_log = job.info.no_log && job.keyword(scope.templar(), Keyword::NoLog) != Ok(Some(false));
            Ok(Outcome { items: Some(Vec::new()), no_log, ..skipped })
        }
        Ok(items) => run_loop(job, scope, &items),
    };
    outcome.unwrap_or_else(|error| {
        let mut failure = Outcome::of_fault(churten_actions::Failure::Refused(error).into(), job.task);
        if let Some(forecasts) = &job.run.forecasts {
            planned::settle(forecasts, job, scope, &mut failure);
        }
        Guards::read(job, scope.templar()).apply_to(job, &mut failure);
        failure
    })
}

fn run_loop(job: &Job, scope: &mut TaskScope, items: &List) -> Result<Outcome> {
    let control = Control::read(job, scope.templar())?;
    control.warn_of_clashes(scope);
    scope.begin_loop();
    let mut progress = Progress { is_brief: may_drop_stored(job, scope), ..Progress::default() };
    let item = |index: usize| control.item(items, index);
    let look_ahead_after = |end: usize| if end >= items.len() { LookAhead::Yes } else { LookAhead::No };
    let may_batch = items.len() > 1
        && control.pause <= 0.0
        && job.task.loop_control.break_when.is_empty()
        && possible_effects::can_be_judged_late(job.task, scope.templar());
    let mut window = Window::default();
    while progress.finished < items.len() && !progress.is_broken_off && progress.interrupted.is_none() {
        let index = progress.finished;
        let mut done = |scope: &mut TaskScope, outcome| finish_item(job, scope, outcome, &mut progress);
        if may_batch && index + 1 < items.len() && !job.awaits_journal() {
            let rest = (index..items.len()).take(window.size()).skip(1).map(item);
            let was_cut_short = batch::run_together(
                job,
                scope,
                item(index),
                rest,
                look_ahead_after(index.saturating_add(window.size())),
                &mut done,
            );
            window.adjust(progress.finished - index, was_cut_short);
            continue;
        }
        let paused = if index > 0 && control.pause > 0.0 { job.pause(control.pause) } else { Ok(()) };
        let outcome = match paused {
            Ok(()) => run_item(job, scope, Some(item(index)), None, look_ahead_after(index + 1)),
            Err(fault) => Outcome::of_fault(fault, job.task),
        };
        done(scope, outcome);
    }
    let Progress { interrupted, stored, .. } = progress;
    Ok(interrupted.unwrap_or_else(|| Outcome { stored, ..summary(scope.finish_loop()) }))
}

fn finish_item(job: &Job, scope: &mut TaskScope, mut outcome: Outcome, progress: &mut Progress) {
    if outcome.was_interrupted {
        progress.interrupted = Some(outcome);
        return;
    }
    // An item that has ended is still shown, since it may have changed the host.
    if job.run.pool.is_interrupted() {
        progress.interrupted = Some(Outcome { was_interrupted: true, ..Outcome::default() });
    }
    progress.is_broken_off = judge_break(job, scope, &mut outcome);
    label(job, scope.templar(), &mut outcome);
    job.report_result(Event::ItemDone, &outcome);
    fold_stored(&mut progress.stored, &mut outcome, progress.is_brief);
    scope.finish_item(outcome);
    progress.finished += 1;
}

/// Whether nothing can read the variables that each item of `set_fact` has set. Keeping them all would take the
/// square of the memory where a loop grows a string.
fn may_drop_stored(job: &Job, scope: &TaskScope) -> bool {
    job.run.options.brief_loop_summaries
        && super::is_set_fact(job.info)
        && !job.has_rescue
        && job.task.register.is_empty()
        && !possible_effects::may_read_own_result(job.task, scope.templar())
}

fn judge_break(job: &Job, scope: &mut TaskScope, outcome: &mut Outcome) -> bool {
    let conditions = &job.task.loop_control.break_when;
    if conditions.is_empty() || outcome.is_unknown() {
        return false;
    }
    evaluate::judge(job, scope, outcome, "break_when", conditions).unwrap_or_else(|error| {
        // The item has ended already, so it keeps any message that it has.
        match outcome.values.contains_key("msg") {
            true => (outcome.failed, outcome.error) = (true, Some(error)),
            false => overrule(outcome, error),
        }
        true
    })
}

fn label(job: &Job, templar: &Templar, outcome: &mut Outcome) {
    let (Some(item), Some(label)) = (&mut outcome.item, &job.task.loop_control.label) else { return };
    match templar.template(label) {
        Ok(rendered) => item.label = rendered.filter(|_| label.is_truthy()).unwrap_or_else(|| item.label.clone()),
        Err(mut error) => {
            error.severity = Severity::Warning;
            outcome.notices.push(error.context("the `label` of `loop_control` does not render"));
        }
    }
}

fn items(templar: &Templar, looping: &Loop) -> Result<List> {
    let written = &looping.items;
    if let Some(lookup) = &looping.lookup {
        let terms = match written.as_text() {
            Some(text) if text.trim().len() < text.len() => text.derive(text.trim()).into(),
            _ => written.clone(),
        };
        return Ok(templar.loop_items(lookup, &terms)?.into());
    }
    match templar.template_required(written)? {
        Value::List(items) => Ok(items),
        other => {
            Err(Diagnostic::error(format!("`loop` must resolve to a 'list', and this is a '{}'", other.type_name()))
                .at(written.span())
                .label(format!("this is {}", other.describe()))
                .help(match &other {
                    Value::Map(_) => "loop over its entries with `| dict2items`".to_owned(),
                    Value::Str(name) if written.is_plain() && check_variable_name(written).is_ok() => {
                        format!("to loop over a variable, write \"{{{{ {name} }}}}\"")
                    }
                    _ => "give a list, or a template of one".to_owned(),
                }))
        }
    }
}

/// Moves what an item set for its own host into `stored`, so that a loop which grows a list keeps only the last.
fn fold_stored(stored: &mut Vec<(Storage, Map)>, outcome: &mut Outcome, is_brief: bool) {
    if outcome.delegates_facts || !outcome.stored.iter().any(|(storage, _)| *storage == Storage::SetFact) {
        return;
    }
    for (storage, variables) in outcome.stored.drain(..) {
        match stored.iter_mut().find(|(other, _)| *other == storage) {
            Some((_, earlier)) => earlier.update(&variables),
            None => stored.push((storage, variables)),
        }
    }
    if is_brief {
        outcome.values.remove("ansible_facts");
        outcome.args = Map::new();
    }
}

/// The outcome of a whole loop.
pub(super) fn summary(items: Vec<Outcome>) -> Outcome {
    let any = |holds: fn(&Outcome) -> bool| items.iter().any(holds);
    let (failed, skipped) = (any(|item| item.failed), items.iter().all(|item| item.skipped));
    let message = match (skipped, failed) {
        (true, _) => "All items skipped",
        (_, true) => "One or more items failed",
        _ => "All items completed",
    };
    Outcome {
        values: map! { "msg" => message },
        changed: any(|item| item.changed) && !skipped,
        unreachable: any(|item| item.unreachable),
        no_log: any(|item| item.no_log),
        was_replayed: any(|item| item.was_replayed) && items.iter().all(|item| item.was_replayed || item.skipped),
        ignores_errors: any(|item| item.ignores_errors),
        ignores_unreachable: any(|item| item.ignores_unreachable),
        python_duration: items.iter().map(|item| item.python_duration).sum(),
        waits: items.iter().fold(Default::default(), |sum, item| sum + item.waits),
        failed,
        skipped,
        items: Some(items),
        ..Outcome::default()
    }
}

impl Control {
    fn read(job: &Job, templar: &Templar) -> Result<Self> {
        let written = &job.task.loop_control;
        let name = |keyword: &str, value: &Option<Value>| -> Result<Option<Text>> {
            let name: Option<Text> = read(templar, keyword, value)?;
            let checked = name.iter().try_for_each(|name| check_variable_name(&name.into()));
            checked.map(|()| name).map_err(|error| error.context(format_args!("Invalid '{keyword}'")))
        };
        Ok(Self {
            loop_var: name("loop_var", &written.loop_var)?.unwrap_or_else(|| "item".into()),
            index_var: name("index_var", &written.index_var)?,
            pause: read(templar, "pause", &written.pause)?.unwrap_or(0.0),
            is_extended: read(templar, "extended", &written.extended)?.unwrap_or(false),
            shows_all_items: read(templar, "extended_allitems", &written.extended_allitems)?.unwrap_or(true),
        })
    }

    fn warn_of_clashes(&self, scope: &TaskScope) {
        for (keyword, name) in [("loop_var", Some(&self.loop_var)), ("index_var", self.index_var.as_ref())] {
            let Some(name) = name else { continue };
            let clash = match () {
                _ if scope.host().definition(name).is_some() => "already in use",
                _ if RESERVED.contains(&name.as_str()) => "reserved",
                _ if self.index_var.as_ref() == Some(&self.loop_var) => "used more than once",
                _ => continue,
            };
            let warning = Diagnostic::warning(format!("The variable '{name}' is {clash}.")).at(name.span());
            notices::warn(warning.help(format!("give `{keyword}` in `loop_control` another name")));
        }
    }

    fn item(&self, items: &List, index: usize) -> Item {
        let mut variables = map! { "ansible_loop_var" => &self.loop_var, &self.loop_var => &items[index] };
        if let Some(index_var) = &self.index_var {
            variables.insert("ansible_index_var", index_var);
            variables.insert(index_var, index);
        }
        if self.is_extended {
            let length = items.len();
            let mut place = map! {
                "index" => index + 1,
                "index0" => index,
                "first" => index == 0,
                "last" => index + 1 == length,
                "length" => length,
                "revindex" => length - index,
                "revindex0" => length - index - 1,
            };
            place.extend(self.shows_all_items.then(|| ("allitems", items.clone())));
            place.extend(items.get(index + 1).map(|next| ("nextitem", next)));
            place.extend(index.checked_sub(1).map(|previous| ("previtem", &items[previous])));
            variables.insert("ansible_loop", place);
        }
        Item { label: items[index].clone(), variables }
    }
}
