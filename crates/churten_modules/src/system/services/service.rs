use std::time::Duration;

use churten_params::{Params, Returned, returns};
use churten_pystd::shlex;
use churten_value::Map;

use super::systemctl::{Enablement, Scope, Systemctl};
use super::{State, init_script, not_found, openrc};
use crate::facts::managers::runs_systemd;
use crate::{Change, CheckMode, Context, Failure, Module, OrFail, Output, Program, Success, probe};

/// Start, stop or enable a service, whatever manages it.
///
/// The action of the same name hands the task to `systemd_service` or `sysvinit` when the facts name one of them.
#[derive(Params)]
#[params(required_one_of(state, enabled))]
pub struct Service {
    /// The service.
    name: String,
    /// `started` and `stopped` act only if needed. `restarted` and `reloaded` always act, and start a stopped service.
    state: Option<State>,
    /// Whether the service starts at boot.
    enabled: Option<bool>,
    /// Seconds to wait between the stop and the start of a restart.
    sleep: Option<u64>,
    /// Text in the command line of a process that shows the service to be running, for scripts that have no `status`.
    #[param(empty_is_none)]
    pattern: Option<String>,
    /// The OpenRC runlevel.
    #[param(default = "default")]
    runlevel: String,
    /// More arguments for the init script.
    #[param(default = "", alias = "args")]
    arguments: String,
}

enum Manager<'a> {
    Systemd(Systemctl<'a>),
    OpenRc,
    InitScript,
}

impl Module for Service {
    const CHECK_MODE: CheckMode = CheckMode::Full;
    const RETURNS: &'static [Returned] = returns! {
        name: str,
        state: str,
        enabled: bool,
        /// The unit's properties, under systemd.
        status: (map str),
    };

    fn run(self, context: &Context) -> Result<Success, Failure> {
        let manager = self.manager(context)?;
        let mut outcome = Success::unchanged().with("name", &self.name);
        if let Some(wanted) = self.enabled {
            let differs = self.is_enabled(context, &manager)? != wanted;
            if differs && let Some(change) = context.change()? {
                self.set_enabled(change, &manager, wanted)?;
            }
            outcome.set("enabled", wanted);
        }
        let Some(state) = self.state else { return Ok(outcome) };
        let is_running = self.is_running(context, &manager)?;
        if let Some(verb) = state.verb(is_running || state == State::Restarted) {
            let Some(change) = context.change()? else {
                return Ok(Success::changed().with("msg", "service state changed"));
            };
            self.act(change, &manager, verb)?;
        }
        Ok(outcome.with("state", state.settled().as_str()))
    }
}

impl Service {
    fn manager<'a>(&self, context: &'a Context) -> Result<Manager<'a>, Failure> {
        let has = |tool| context.find_executable(tool).is_some();
        if runs_systemd(context) {
            Ok(Manager::Systemd(Systemctl::new(context, Scope::System, &[])?))
        } else if has("initctl") && probe::exists(format!("/etc/init/{}.conf", self.name)) {
            Err(Failure::unsupported("this service is managed with Upstart"))
        } else if has("rc-service") {
            context.needs_real(&init_script::path(&self.name));
            Ok(Manager::OpenRc)
        } else if !init_script::path(&self.name).is_file() {
            Err(not_found(&self.name))
        } else if self.enabled.is_some() && !has("update-rc.d") {
            Err(Failure::unsupported("services on this host are enabled with insserv or chkconfig"))
        } else {
            Ok(Manager::InitScript)
        }
    }

    fn is_enabled(&self, context: &Context, manager: &Manager) -> Result<bool, Failure> {
        if let Manager::OpenRc = manager {
            return Ok(openrc::runlevels(context)?.get(&self.name).is_some_and(|all| all.contains(&self.runlevel)));
        }
        if let Manager::Systemd(systemctl) = manager {
            let Enablement { rc, word, .. } = systemctl.enablement(&self.name, &Map::new())?;
            if rc == 0 || word == "disabled" {
                return Ok(rc == 0);
            }
        }
        Ok(init_script::is_enabled(&self.name, "?"))
    }

    fn set_enabled(&self, change: Change, manager: &Manager, wanted: bool) -> Result<(), Failure> {
        let verb = if wanted { "enable" } else { "disable" };
        if let Manager::Systemd(systemctl) = manager {
            let output = systemctl.command().args([verb, "--", &self.name]).run(change)?;
            let message =
                || format!("Error when trying to {verb} {}: rc={} {}", self.name, output.rc, complaint(&output));
            return if output.success() { Ok(()) } else { Err(Failure::new(message())) };
        }
        if let Manager::OpenRc = manager {
            let arguments = [if wanted { "add" } else { "delete" }, "--", &self.name, &self.runlevel];
            return change.context().tool("rc-update")?.args(arguments).run_checked(change).map(drop);
        }
        let update = change.context().tool("update-rc.d")?.arg(&self.name);
        if wanted && !init_script::has_link('K', &self.name, "?") {
            update.clone().arg("defaults").run_checked(change)?;
        }
        update.arg(verb).run_checked(change).map(drop)
    }

    fn is_running(&self, context: &Context, manager: &Manager) -> Result<bool, Failure> {
        if let Some(pattern) = self.pattern.as_deref() {
            return init_script::has_process(context, pattern);
        }
        if let Manager::OpenRc = manager {
            return Ok(self.openrc_status(context)?.stdout_text().contains("started"));
        }
        let Manager::Systemd(systemctl) = manager else {
            let answer = init_script::is_running(&self.name, &self.command(context, manager, "status")?.query()?);
            return answer.ok_or_else(|| Failure::new("cannot tell whether the service is running: check its name"));
        };
        match systemctl.show(&self.name)?.filter(|unit| unit.get_str("LoadState") != Some("not-found")) {
            Some(unit) => Ok(unit.get_str("ActiveState") == Some("active")),
            None => Err(Failure::new(format!("systemd could not find the requested service \"'{}'\": ", self.name))),
        }
    }

    fn openrc_status(&self, context: &Context) -> Result<Output, Failure> {
        context.tool("rc-service")?.untranslated().args([&self.name, "status"]).query()
    }

    /// Not every script knows `restart`, and one that was not running may fail to stop.
    fn act(&self, change: Change, manager: &Manager, verb: &str) -> Result<(), Failure> {
        let context = change.context();
        if let Manager::OpenRc = manager {
            // OpenRC refuses to start what has crashed, until it is told to forget that.
            if verb == "start" && self.openrc_status(context)?.stderr_text().contains("crashed") {
                context.tool("rc-service")?.args([&self.name, "zap"]).run(change)?;
            }
        } else if verb == "restart" {
            self.command(context, manager, "stop")?.run(change)?;
            context.sleep(Duration::from_secs(self.sleep.unwrap_or(0)))?;
            return self.act(change, manager, "start");
        }
        let output = self.command(context, manager, verb)?.run(change)?;
        match manager {
            _ if output.success() => Ok(()),
            Manager::Systemd(systemctl) => Err(systemctl.failure_with_journal(&self.name, complaint(&output))),
            Manager::OpenRc | Manager::InitScript => Err(Failure::new(complaint(&output))),
        }
    }

    fn command<'a>(&self, context: &'a Context, manager: &Manager<'a>, verb: &str) -> Result<Program<'a>, Failure> {
        let arguments = shlex::split(&self.arguments).or_fail(|| "Invalid `arguments`")?;
        let program = match manager {
            Manager::Systemd(systemctl) => systemctl.command().args([verb, &self.name]),
            Manager::OpenRc => context.tool("rc-service")?.args([&self.name, verb]),
            Manager::InitScript => init_script::through_service(context, &self.name).arg(verb),
        };
        Ok(program.args(arguments).untranslated().dir("/").without_terminal())
    }
}

fn complaint(output: &Output) -> String {
    if output.stderr.is_empty() { output.stdout_text() } else { output.stderr_text() }.into_owned()
}
