use std::time::{Duration, Instant};

use churten_params::{Params, returns};
use churten_pystd::time;
use churten_source::{Diagnostic, notices, secrets};
use churten_value::{Map, Text, Value, map, repr};

use super::keyboard::{Key, Keyboard};
use crate::{Action, Failure, Task, parse};

pub const ACTION: Action = Action::new("pause", run).on_controller().once().taking::<Pause>().returning(returns! {
    /// What was typed.
    user_input: str,
    start: str, stop: str,
    /// The whole seconds that it paused.
    delta: int,
    echo: bool, rc: int, stdout: str, stderr: str,
});

const KEYS_HINT: &str = "(ctrl+C then 'C' = continue early, ctrl+C then 'A' = abort)\r";

/// Wait for some time, or for a line from the keyboard.
#[derive(Params)]
#[params(mutually_exclusive(minutes, seconds))]
struct Pause {
    /// The whole minutes to wait.
    minutes: Option<Value>,
    /// The whole seconds to wait, at least one.
    seconds: Option<Value>,
    /// The question to ask.
    prompt: Option<String>,
    /// Show what is typed. If false, the answer is treated as a secret.
    #[param(default = true)]
    echo: bool,
}

fn run(task: &dyn Task) -> Result<Map, Failure> {
    let pause: Pause = parse(task)?;
    let (seconds, unit, unit_seconds) = match (&pause.minutes, &pause.seconds) {
        (_, Some(seconds)) => (Some(whole("seconds", seconds)?), "seconds", 1.0),
        (minutes, None) => (
            minutes
                .as_ref()
                .map(|minutes| whole("minutes", minutes))
                .transpose()?
                .map(|count| count.saturating_mul(60)),
            "minutes",
            60.0,
        ),
    };
    let (start, started) = (time::now_text(), Instant::now());
    let answer = match seconds {
        Some(_) if task.call().is_planned => Text::default(),
        None if task.call().is_planned => return Err(Diagnostic::unforeseen("it waits for a person").into()),
        Some(seconds) => pause.wait(task, Duration::from_secs(seconds.max(1))).map(|()| Text::default())?,
        None => pause.ask(task)?,
    };
    if !pause.echo && !answer.is_empty() {
        secrets::register(&answer);
    }
    let length = repr::float((started.elapsed().as_secs_f64() / unit_seconds * 100.0).round() / 100.0);
    Ok(map! {
        "changed" => false, "rc" => 0, "stderr" => "", "stdout" => format!("Paused for {length} {unit}"),
        "start" => start, "stop" => time::now_text(), "delta" => started.elapsed().as_secs(),
        "echo" => pause.echo, "user_input" => answer,
    })
}

/// A fraction is dropped, and a negative number counts as none.
fn whole(name: &str, value: &Value) -> Result<u64, Failure> {
    let number = value.to_f64().or_else(|| value.as_str()?.trim().parse::<i64>().ok().map(|number| number as f64));
    // Upstream's `pause` target matches on "unable to convert to int".
    let invalid = || format!("`{name}` takes a number, but is of type {}: unable to convert to int", value.type_name());
    number.map(|number| number as u64).ok_or_else(|| Failure::new(invalid()))
}

impl Pause {
    fn hidden_note(&self) -> &'static str {
        if self.echo { "" } else { " (output is hidden)" }
    }

    fn question(&self, task: &dyn Task) -> String {
        let prompt = self.prompt.as_deref().filter(|prompt| !prompt.is_empty());
        // Upstream's `pause` target matches on these words.
        let prompt = prompt.unwrap_or("Press enter to continue, Ctrl+C to interrupt");
        let definition = &task.call().definition;
        let name = definition.name.as_ref().and_then(|name| task.templar().template_best_effort(name).ok()?);
        let title = definition.title(name.map(|name| name.to_text()).as_deref());
        format!("[{}]\n{prompt}{}:", title.trim(), self.hidden_note())
    }

    fn ask(&self, task: &dyn Task) -> Result<Text, Failure> {
        let keyboard = Keyboard::take();
        task.tell(0, &self.question(task));
        let Some(keyboard) = keyboard else {
            // Upstream's `pause` target matches on these words.
            notices::warn(Diagnostic::warning("Not waiting for response to prompt as stdin is not interactive"));
            return Ok(Text::default());
        };
        match keyboard.line(self.echo, task.call().deadline) {
            Some(line) => task.sleep(Duration::ZERO).map(|()| Text::from_bytes(&line)),
            None => continue_or_abort(task, &keyboard).map(|()| Text::default()),
        }
    }

    fn wait(&self, task: &dyn Task, duration: Duration) -> Result<(), Failure> {
        let (keyboard, started) = (Keyboard::take(), Instant::now());
        task.tell(0, &format!("Pausing for {} seconds{}", duration.as_secs(), self.hidden_note()));
        task.tell(0, KEYS_HINT);
        if self.prompt.is_some() {
            task.tell(0, &self.question(task));
        }
        let end = started.checked_add(duration).into_iter().chain(task.call().deadline).min();
        while let Some(keyboard) = &keyboard {
            match keyboard.key(end) {
                Key::Interrupt => return continue_or_abort(task, keyboard),
                Key::None => break,
                _ => {}
            }
        }
        task.sleep(duration.saturating_sub(started.elapsed()))
    }
}

fn continue_or_abort(task: &dyn Task, keyboard: &Keyboard) -> Result<(), Failure> {
    // Upstream's `pause` target matches on these words.
    task.tell(0, "Press 'C' to continue the play or 'A' to abort \r");
    loop {
        match keyboard.key(task.call().deadline) {
            Key::Byte(b'c' | b'C') => return Ok(()),
            Key::Byte(b'a' | b'A') | Key::None => return Err(Diagnostic::error("user requested abort!").into()),
            _ => {}
        }
    }
}
