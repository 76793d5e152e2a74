use std::time::Duration;

use churten_params::{Params, Returned, returns};
use churten_pystd::shlex;
use churten_value::{Map, Value, map};

use super::{State, init_script};
use crate::{Change, CheckMode, Context, Failure, Module, OrFail, Output, Success};

/// Start, stop or enable a service through its System V init script.
#[derive(Params)]
#[params(required_one_of(state, enabled))]
pub struct Sysvinit {
    /// The script in `/etc/init.d`.
    #[param(alias = "service")]
    name: String,
    /// `started` and `stopped` act only if needed; `restarted` and `reloaded` always act.
    state: Option<State>,
    /// Whether the service starts at boot.
    enabled: Option<bool>,
    /// The runlevels that `enabled` is about. The default is the script's own.
    runlevels: Option<Vec<String>>,
    /// Seconds to wait between the stop and the start of a restart.
    #[param(default = 1)]
    sleep: u64,
    /// Text in the command line of a process that shows the service to be running, for scripts that have no `status`.
    #[param(empty_is_none)]
    pattern: Option<String>,
    /// More arguments for the script.
    #[param(alias = "args")]
    arguments: Option<String>,
    /// Run the script in a session of its own, for a service that does not detach itself.
    daemonize: bool,
}

impl Module for Sysvinit {
    const CHECK_MODE: CheckMode = CheckMode::Full;
    const RETURNS: &'static [Returned] = returns! {
        name: str,
        /// Under `enabled` and under the state's name: `changed`, `rc`, `stdout` and `stderr` of that step.
        status: (map (map any)),
    };

    fn run(self, context: &Context) -> Result<Success, Failure> {
        if !init_script::path(&self.name).exists() {
            return Err(Failure::new(format!("Could not find the requested service {}: ", self.name)));
        }
        let verb = self.state.map(|state| self.verb(context, state)).transpose()?.flatten();
        let switch = self.enabled.filter(|wanted| self.levels_differ(*wanted));
        let change = if switch.is_some() || verb.is_some() { context.change()? } else { None };
        let switched = change.zip(switch).map(|(change, wanted)| self.set_enabled(change, wanted)).transpose()?;
        let moved = change.zip(verb).map(|(change, verb)| self.act(change, verb)).transpose()?;
        let mut enabling = step(switch.is_some(), switched);
        enabling.extend((!self.levels().is_empty()).then(|| ("runlevels", self.levels().to_vec())));
        let status = map! { "enabled" => enabling, self.state.map_or("null", |state| state.as_str()) => step(verb.is_some(), moved) };
        Ok(Success::new(switch.is_some() || verb.is_some()).with("name", self.name).with("status", status))
    }
}

impl Sysvinit {
    fn levels(&self) -> &[String] {
        self.runlevels.as_deref().unwrap_or_default()
    }

    fn levels_differ(&self, wanted: bool) -> bool {
        match self.levels() {
            [] => init_script::is_enabled(&self.name, "?") != wanted,
            levels => levels.iter().any(|level| init_script::is_enabled(&self.name, level) != wanted),
        }
    }

    fn verb(&self, context: &Context, state: State) -> Result<Option<&'static str>, Failure> {
        Ok(state.verb(matches!(state, State::Restarted | State::Reloaded) || self.is_running(context)?))
    }

    fn is_running(&self, context: &Context) -> Result<bool, Failure> {
        if let Some(pattern) = self.pattern.as_deref() {
            return init_script::has_process(context, pattern);
        }
        let status = init_script::through_service(context, &self.name).arg("status").untranslated().query()?;
        if let Some(answer) = read_status(&self.name, &status) {
            return Ok(answer);
        }
        let has_process = init_script::has_process(context, &self.name)?;
        context.warn(if has_process {
            "the service is taken to be running only because `ps` shows a process like it"
        } else {
            "nothing tells whether the service is running, so it is taken to be stopped"
        });
        Ok(has_process)
    }

    fn set_enabled(&self, change: Change, wanted: bool) -> Result<Output, Failure> {
        let context = change.context();
        let levels = self.levels();
        let program = match context.tool("update-rc.d") {
            // `defaults` makes the links, but leaves those of a disabled service as they are.
            Ok(update) if wanted && levels.is_empty() && !init_script::has_link('K', &self.name, "2") => {
                update.args([&self.name, "defaults"])
            }
            Ok(update) => update.args([self.name.as_str(), if wanted { "enable" } else { "disable" }]).args(levels),
            Err(_) => {
                let chkconfig =
                    context.tool("chkconfig")?.option("--level", (!levels.is_empty()).then(|| levels.concat()));
                chkconfig.args([self.name.as_str(), if wanted { "on" } else { "off" }])
            }
        };
        let output = program.untranslated().run_checked(change)?;
        if output.stderr_text().contains("illegal runlevel specified") {
            return Err(output.failure(format!("cannot enable {}: `runlevels` has one that does not exist", self.name)));
        }
        Ok(output)
    }

    fn act(&self, change: Change, verb: &str) -> Result<Output, Failure> {
        let context = change.context();
        let arguments =
            shlex::split(self.arguments.as_deref().unwrap_or_default()).or_fail(|| "Invalid `arguments`")?;
        let tell = |word: &str| {
            let script = context
                .program(init_script::path(&self.name))
                .arg(word)
                .args(arguments.iter().map(|argument| context.expand(argument)));
            let output = if self.daemonize { script.without_terminal().dir("/") } else { script }.run(change)?;
            if output.success() {
                Ok(output)
            } else {
                Err(output.failure(format!("Failed to {verb} service: {}", self.name)))
            }
        };
        if verb != "restart" {
            return tell(verb);
        }
        tell("stop")?;
        context.sleep(Duration::from_secs(self.sleep))?;
        tell("start")
    }
}

/// Unlike `service`, this module believes a short answer's words before its exit status.
fn read_status(name: &str, status: &Output) -> Option<bool> {
    let text = status.stdout_text();
    let words = text.to_lowercase().replace(&name.to_lowercase(), "");
    let says =
        |phrases: &[&str]| text.matches('\n').count() <= 1 && phrases.iter().any(|phrase| words.contains(phrase));
    if name == "iptables" && text.contains("ACCEPT") {
        Some(true)
    } else if says(&["stop", "is dead ", "dead but ", "could not access pid file", "inactive"]) {
        Some(false)
    } else if says(&["run", "start", "active"]) && !says(&["not "]) {
        Some(true)
    } else if matches!(status.rc, 1..=4 | 69) || says(&["not running"]) {
        Some(false)
    } else {
        status.success().then_some(true)
    }
}

fn step(changed: bool, output: Option<Output>) -> Map {
    let part = |read: fn(&Output) -> Value| output.as_ref().map(read);
    map! {
        "changed" => changed,
        "rc" => part(|output| output.rc.into()),
        "stdout" => part(|output| output.stdout_text().into()),
        "stderr" => part(|output| output.stderr_text().into()),
    }
}
