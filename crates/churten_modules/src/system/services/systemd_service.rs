use std::path::Path;

use churten_params::{Params, Returned, returns};
use churten_pystd::glob::{escape, glob};
use churten_value::Map;

use super::systemctl::{Enablement, Scope, Systemctl};
use super::{State, init_script, not_found};
use crate::{CheckMode, Context, Failure, Module, Reach, Success, config_file, facts};

/// Start, stop, enable or mask a systemd unit.
#[derive(Params)]
#[params(required_one_of(state, enabled, masked, daemon_reload, daemon_reexec))]
#[params(required_by(state, name), required_by(enabled, name), required_by(masked, name))]
pub struct SystemdService {
    /// The unit. Without a suffix it is a service.
    #[param(alias = "service", alias = "unit")]
    name: Option<String>,
    /// `started` and `stopped` act only if needed. `restarted` and `reloaded` always act, and start a stopped unit.
    state: Option<State>,
    /// Whether the unit starts at boot.
    enabled: Option<bool>,
    /// Whether the unit is masked, so that nothing can start it.
    masked: Option<bool>,
    /// Replace links that are in the way.
    force: Option<bool>,
    /// Have systemd read its unit files again first.
    #[param(alias = "daemon-reload")]
    daemon_reload: bool,
    /// Have systemd execute itself again first.
    #[param(alias = "daemon-reexec")]
    daemon_reexec: bool,
    /// The system's manager, the current user's, or the settings for all users.
    #[param(default = "system")]
    scope: Scope,
    /// Do not wait for the unit to start or stop.
    no_block: bool,
}

struct Unit<'a> {
    name: &'a str,
    properties: Map,
    has_init_script: bool,
    exists: bool,
}

impl Unit<'_> {
    /// Its own name, which outlasts an alias that disabling removes.
    fn id(&self) -> &str {
        self.properties.get_str("Id").unwrap_or(self.name)
    }

    fn is_alias(&self) -> bool {
        self.id() != self.name && self.id().strip_suffix(".service") != Some(self.name)
    }
}

impl Module for SystemdService {
    const CHECK_MODE: CheckMode = CheckMode::Full;
    const REACH: Reach = Reach::Host;
    const RETURNS: &'static [Returned] = returns! {
        name: str,
        state: str,
        enabled: bool,
        /// The properties from `systemctl show`, as they were before the change.
        status: (map str),
    };

    fn run(self, context: &Context) -> Result<Success, Failure> {
        let name = &context.expand(self.name.as_deref().unwrap_or_default());
        if let Some(wildcard) = ['*', '?', '['].iter().find(|wildcard| name.contains(**wildcard)) {
            return Err(Failure::new(format!(
                "`name` takes one unit, but {name} has the wildcard '{wildcard}': loop over the units"
            )));
        }
        let flags = [self.no_block.then_some("--no-block"), (self.force == Some(true)).then_some("--force")];
        let systemctl = Systemctl::new(context, self.scope, &flags.into_iter().flatten().collect::<Vec<_>>())?;
        self.refresh_manager(context, &systemctl)?;
        let mut outcome = Success::unchanged().with("name", self.name.as_ref());
        if name.is_empty() {
            return Ok(outcome.with("status", Map::new()));
        }
        let unit = observe(context, &systemctl, name)?;
        outcome.set("status", unit.properties.clone());
        // systemctl does not disable a masked unit, which would then start at boot once it is unmasked.
        // Disabling would remove an alias, though, and the mask would then cover a name that leads nowhere.
        let disables_first =
            unit.exists && !unit.is_alias() && self.masked == Some(true) && self.enabled == Some(false);
        if disables_first {
            self.disable_before_masking(context, &systemctl, &unit)?;
        }
        if let Some(masked) = self.masked {
            set_masked(&systemctl, &unit, masked)?;
        }
        if (self.enabled.is_some() || self.state.is_some()) && !unit.exists {
            return Err(not_found(name));
        }
        if let Some(enabled) = self.enabled {
            if !disables_first {
                self.set_enabled(context, &systemctl, &unit, enabled)?;
            }
            outcome.set("enabled", enabled);
        }
        if let Some(state) = self.state {
            set_state(context, &systemctl, &unit, state)?;
            outcome.set("state", state.settled().as_str());
        }
        Ok(outcome)
    }
}

impl SystemdService {
    fn refresh_manager(&self, context: &Context, systemctl: &Systemctl) -> Result<(), Failure> {
        let verbs = [("daemon-reload", self.daemon_reload), ("daemon-reexec", self.daemon_reexec)];
        for (verb, _) in verbs.iter().filter(|(_, wanted)| *wanted) {
            let Some(change) = context.attempt_change()? else { break };
            let output = systemctl.command().arg(verb).run(change)?;
            let (rc, error) = (output.rc, output.stderr_text());
            match rc {
                0 => {}
                _ if is_offline(context) => context.warn(format!(
                    "{verb} failed with status {rc}, which is ignored because systemd is not running here: {error}"
                )),
                _ => return Err(Failure::new(format!("failure {rc} during {verb}: {error}"))),
            }
        }
        Ok(())
    }

    fn disable_before_masking(&self, context: &Context, systemctl: &Systemctl, unit: &Unit) -> Result<(), Failure> {
        if unit.properties.get_str("LoadState") != Some("masked") || self.scope != Scope::System {
            return self.set_enabled(context, systemctl, unit, false);
        }
        // It is masked already, and unmasking it for a moment would let anything start it.
        let links =
            ["wants", "requires"].map(|kind| glob(format!("/etc/systemd/system/*.{kind}/{}", escape(unit.id()))));
        links.iter().flatten().try_for_each(|link| config_file::ensure_absent(context, link))
    }

    fn set_enabled(&self, context: &Context, systemctl: &Systemctl, unit: &Unit, wanted: bool) -> Result<(), Failure> {
        let Enablement { rc, word, has_links } = systemctl.enablement(unit.name, &unit.properties)?;
        let is_enabled = match rc {
            0 if word == "enabled-runtime" => false,
            // An alias, a template or a unit with only `Also=` gets its word whether or not it is enabled.
            0 if word == "alias" || word == "indirect" => has_links,
            0 => true,
            1 if self.scope == Scope::System && unit.has_init_script && word != "disabled" => {
                init_script::is_enabled(unit.name, "?")
            }
            _ => false,
        };
        let subject = format!("{} at boot", unit.id());
        let verb = if wanted { "enable" } else { "disable" };
        if context.foreseen_state(&subject).map_or(is_enabled == wanted, |last| last == verb) {
            return Ok(());
        }
        context.foresee_state(&subject, verb);
        match systemctl.tell(verb, unit.name)? {
            Some(output) if !output.success() => {
                let printed = output.stdout_text() + output.stderr_text();
                Err(Failure::new(format!("Unable to {verb} service {}: {printed}", unit.name)))
            }
            _ => Ok(()),
        }
    }
}

fn observe<'a>(context: &Context, systemctl: &Systemctl, name: &'a str) -> Result<Unit<'a>, Failure> {
    let properties = systemctl.show(name)?;
    let is_known = match &properties {
        Some(properties) => match (properties.get_str("LoadState"), properties.get_str("LoadError")) {
            (None | Some("not-found"), _) => false,
            (Some("masked"), _) | (_, None) => true,
            (_, Some(error)) => return Err(Failure::new(format!("Error loading unit file '{name}': {error}"))),
        },
        None => has_unit_file(systemctl, name)?,
    };
    let has_init_script = init_script::path(name).exists();
    if has_init_script && !is_known {
        context
            .warn(format!("{name} has an init script and no unit file, so systemd runs it through a generated unit"));
    }
    let exists = is_known || has_init_script || (context.is_planning() && is_foreseen(context, name));
    Ok(Unit { name, properties: properties.unwrap_or_default(), has_init_script, exists })
}

/// Whether an earlier task of a plan would write the unit's file. A package's script may also start and enable it.
fn is_foreseen(context: &Context, name: &str) -> bool {
    let file = if name.contains('.') { name.to_owned() } else { format!("{name}.service") };
    if context.at(&Path::new("/etc/systemd/system").join(file)).exists() {
        return true;
    }
    if context.forecast().is_some_and(|foreseen| !foreseen.packages.is_empty()) {
        context.cannot_foresee("the service's package is not installed yet");
    }
    false
}

/// These two questions need no running systemd.
fn has_unit_file(systemctl: &Systemctl, name: &str) -> Result<bool, Failure> {
    let word = systemctl.enablement(name, &Map::new())?.word;
    if !matches!(word.as_str(), "" | "not-found" | "bad") || systemctl.ask("list-unit-files", name)?.success() {
        return Ok(true);
    }
    // If systemctl itself is the trouble, its own words say more than "not found".
    systemctl.command().query_checked().map(|_| false)
}

fn set_masked(systemctl: &Systemctl, unit: &Unit, wanted: bool) -> Result<(), Failure> {
    let is_masked = systemctl.enablement(unit.name, &unit.properties)?.word == "masked";
    let verb = if wanted { "mask" } else { "unmask" };
    if is_masked != wanted
        && let Some(output) = systemctl.tell(verb, unit.name)?
        && !output.success()
    {
        let message = format!("Failed to {verb} the service ({}): {}", unit.name, output.stderr_text().trim());
        return Err(if unit.exists { Failure::new(message) } else { not_found(unit.name) });
    }
    Ok(())
}

fn set_state(context: &Context, systemctl: &Systemctl, unit: &Unit, wanted: State) -> Result<(), Failure> {
    let is_running = match unit.properties.get_str("ActiveState") {
        Some("active" | "activating") => true,
        Some("deactivating") => wanted == State::Stopped,
        Some(_) => false,
        None if is_offline(context) => {
            context.warn(
                "systemd is not running here, as in a chroot, so the service's state is neither known nor changed",
            );
            return Ok(());
        }
        None => return Err(Failure::new("Service is in unknown state").with("status", unit.properties.clone())),
    };
    let is_running = context.foreseen_state(unit.id()).map_or(is_running, |last| last != "stop");
    let Some(verb) = wanted.verb(is_running) else { return Ok(()) };
    context.foresee_state(unit.id(), verb);
    match systemctl.tell(verb, unit.id())? {
        Some(output) if !output.success() => {
            let message = format!("Unable to {verb} service {}: {}", unit.name, output.stderr_text());
            Err(systemctl.failure_with_journal(unit.id(), message))
        }
        _ => Ok(()),
    }
}

fn is_offline(context: &Context) -> bool {
    context.env_text("SYSTEMD_OFFLINE").as_deref() == Some("1") || facts::is_chroot(context)
}
