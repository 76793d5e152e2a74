//! The `junit` callback: each task on each host as a test case, in one XML file for each playbook.

use std::collections::HashMap;
use std::fmt::Write;
use std::fs;
use std::time::{Duration, SystemTime};

use churten_config::{Config, Overrides};
use churten_events::{Event, Status, TaskInfo, TaskResult};
use churten_pystd::path::{basename, relpath};
use churten_source::Result;
use churten_value::{Text, Value, bytes};

use crate::options::{self, Results};
use crate::results::{member, written_arguments};
use crate::{Format, Masked, masked_format, screen::Screen};

pub(crate) struct JUnit {
    options: options::JUnit,
    working_directory: Text,
    playbook: String,
    play: Text,
    /// The cases of each task, in the order the tasks began.
    tasks: Vec<Vec<Case>>,
    positions: HashMap<u64, usize>,
    /// Whether there are cases that no file has yet.
    is_unsaved: bool,
}

struct Case {
    name: Masked,
    class: Masked,
    duration: Duration,
    verdict: Verdict,
}

enum Verdict {
    Passed {
        output: Masked,
    },
    Skipped {
        reason: Masked,
    },
    /// `tag` is `error` or `failure`.
    Failed {
        tag: &'static str,
        message: Masked,
        output: Masked,
    },
}

impl Format for JUnit {
    fn show(&mut self, event: &Event, screen: &mut Screen) {
        match event {
            Event::PlaybookStart { path } => self.playbook = path.file_stem().unwrap_or_default().display().to_string(),
            Event::PlayStart(play) => self.play = play.name.clone(),
            Event::TaskStart(task) => drop(self.position(task)),
            Event::TaskDone(result) => {
                let verdict = self.verdict(result, screen);
                self.add(&result.task, &result.host, result.duration, verdict);
            }
            Event::Included { task, what, .. } => {
                self.add(task, "include", Duration::ZERO, Verdict::Passed { output: what.into() });
            }
            Event::Recap(_) => self.save(screen),
            _ => {}
        }
    }

    /// A run that an error or a signal ends has no recap.
    fn finish(&mut self, screen: &mut Screen) {
        if self.is_unsaved {
            self.save(screen);
        }
    }
}

impl JUnit {
    pub fn new(config: &Config) -> Result<Self> {
        Ok(Self {
            options: options::JUnit::resolve(config, &Overrides::NONE)?,
            working_directory: config.working_directory().into(),
            playbook: String::new(),
            play: Text::default(),
            tasks: Vec::new(),
            positions: HashMap::new(),
            is_unsaved: false,
        })
    }

    fn position(&mut self, task: &TaskInfo) -> usize {
        *self.positions.entry(task.id).or_insert_with(|| {
            self.tasks.push(Vec::new());
            self.tasks.len() - 1
        })
    }

    /// `EXPECTED FAILURE` in a task's name makes a failure pass, and `TOGGLE RESULT` swaps the two.
    fn verdict(&self, result: &TaskResult, screen: &Screen) -> Verdict {
        let has_failed = match result.status {
            Status::Skipped => {
                let reason = Some(member(result, "skip_reason")).filter(|reason| !reason.is_empty());
                return Verdict::Skipped { reason: reason.unwrap_or_else(|| "skipped".to_owned()).into() };
            }
            Status::Failed | Status::Unreachable if !result.ignored || self.options.fail_on_ignore => true,
            _ => result.changed && self.options.fail_on_change,
        };
        let name = &result.task.name;
        let output = Results::FIXED.write(&result.values, result.detail, Some(0), screen);
        if (has_failed && name.contains("EXPECTED FAILURE")) || has_failed == name.contains("TOGGLE RESULT") {
            return Verdict::Passed { output };
        }
        let (tag, message) = match &result.error {
            Some(error) => ("error", (&error.message).into()),
            None if result.values.contains_key("msg") => ("failure", member(result, "msg").into()),
            None => ("failure", masked_format!("rc={}", result.values.get("rc").and_then(Value::as_int).unwrap_or(0))),
        };
        Verdict::Failed { tag, message, output }
    }

    fn add(&mut self, task: &TaskInfo, host: &str, duration: Duration, verdict: Verdict) {
        let mut title = task.title().trim().to_owned();
        if !task.no_log && !self.options.hide_task_arguments && !task.args.is_empty() {
            title = format!("{title} {}", written_arguments(task));
        }
        let is_test = title.starts_with(self.options.test_case_prefix.as_deref().unwrap_or_default());
        let is_left_out = task.is_builtin("setup") && !self.options.include_setup_tasks;
        if (is_test || matches!(verdict, Verdict::Failed { .. })) && !is_left_out {
            let case = Case {
                name: masked_format!("[{}] {}: {}", host, &self.play, title),
                class: self.class(task),
                duration,
                verdict,
            };
            let position = self.position(task);
            self.tasks[position].push(case);
            self.is_unsaved = true;
        }
    }

    fn class(&self, task: &TaskInfo) -> Masked {
        let Some(span) = task.span else { return Masked::default() };
        let mut path = bytes::from_path(span.path()).into_owned();
        if let Some(base) = self.options.task_relative_path.as_ref().filter(|base| !base.is_empty()) {
            path = relpath(&path, base, &self.working_directory);
        }
        if let Some(stand_in) = self.options.replace_out_of_tree_path.as_ref().filter(|_| path.starts_with("../")) {
            path = format!("{stand_in}{}", basename(&path));
        }
        match path.strip_suffix(".yml").filter(|_| self.options.task_class) {
            Some(stem) => stem.into(),
            None => masked_format!("{}:{}", path, span.line()),
        }
    }

    fn save(&mut self, screen: &mut Screen) {
        self.is_unsaved = false;
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs_f64();
        let directory = &self.options.output_dir;
        let file = directory.join(format!("{}-{now}.xml", self.playbook));
        if let Err(error) = fs::create_dir_all(directory).and_then(|()| fs::write(&file, self.document())) {
            screen.warn(format!("Unable to write to '{}': {error}", file.display()));
        }
    }

    fn document(&self) -> String {
        let cases = || self.tasks.iter().flatten();
        let count = |wanted: &str| cases().filter(|case| case.verdict.element().0 == wanted).count();
        let faults = format!(r#"disabled="0" errors="{}" failures="{}""#, count("error"), count("failure"));
        let time = cases().map(|case| case.duration).sum::<Duration>().as_secs_f64();
        let totals = format!(r#"tests="{}" time="{time:.6}""#, cases().count());
        let suite = format!(r#"name="{}" skipped="{}""#, escape(&(&self.playbook).into(), true), count("skipped"));
        let mut xml = format!(
            "<?xml version=\"1.0\" ?>\n<testsuites {faults} {totals}>\n\t<testsuite {faults} {suite} {totals}>\n"
        );
        for case in cases() {
            let (class, name, time) =
                (escape(&case.class, true), escape(&case.name, true), case.duration.as_secs_f64());
            let (tag, text) = case.verdict.element();
            let attributes = match &case.verdict {
                Verdict::Failed { message, .. } => format!(r#" message="{}" type="{tag}""#, escape(message, true)),
                _ => String::new(),
            };
            let _ = writeln!(xml, "\t\t<testcase classname=\"{class}\" name=\"{name}\" time=\"{time:.6}\">");
            let _ = writeln!(xml, "\t\t\t<{tag}{attributes}>{}</{tag}>\n\t\t</testcase>", escape(text, false));
        }
        xml + "\t</testsuite>\n</testsuites>\n"
    }
}

impl Verdict {
    /// The tag and text of the element inside a test case.
    fn element(&self) -> (&'static str, &Masked) {
        match self {
            Self::Passed { output } => ("system-out", output),
            Self::Skipped { reason } => ("skipped", reason),
            Self::Failed { tag, output, .. } => (tag, output),
        }
    }
}

/// Writes `text` so that XML can hold it.
fn escape(text: &Masked, is_attribute: bool) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '&' => escaped.push_str("&amp;"),
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '"' if is_attribute => escaped.push_str("&quot;"),
            '\n' | '\r' | '\t' if is_attribute => escaped.push_str(&format!("&#{};", u32::from(character))),
            '\n' | '\r' | '\t' => escaped.push(character),
            '\0'..' ' | '\u{fffe}' | '\u{ffff}' => escaped.push(char::REPLACEMENT_CHARACTER),
            _ if bytes::escaped_byte(character).is_some() => escaped.push(char::REPLACEMENT_CHARACTER),
            _ => escaped.push(character),
        }
    }
    escaped
}
