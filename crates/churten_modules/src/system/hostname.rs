use std::path::Path;

use churten_params::{Params, Returned, returns};
use churten_value::map;

use crate::facts::fully_qualified_name;
use crate::facts::managers::runs_systemd;
use crate::{Change, CheckMode, Context, Diff, Distribution, Failure, Module, Reach, Success, config_file, probe};

const NAME_FILE: &str = "/etc/hostname";
const RED_HAT_FILE: &str = "/etc/sysconfig/network";

/// Set the host's name. `/etc/hosts` is left alone.
#[derive(Params)]
pub struct Hostname {
    /// The name.
    name: String,
    /// How to set it. The default depends on the host.
    #[param(choices = [
        "alpine", "debian", "freebsd", "generic", "macos", "macosx", "darwin", "openbsd", "openrc", "redhat", "sles",
        "solaris", "systemd",
    ])]
    r#use: Option<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Method {
    Systemd,
    /// The name is in this file, and takes effect at the next boot.
    File(&'static str),
    Alpine,
    RedHat,
}

impl Module for Hostname {
    const CHECK_MODE: CheckMode = CheckMode::Full;
    const REACH: Reach = Reach::Host;
    const RETURNS: &'static [Returned] = returns! {
        name: str,
        ansible_facts: { hostname: str, nodename: str, fqdn: str, domain: str },
    };

    fn run(self, context: &Context) -> Result<Success, Failure> {
        let (method, name) = (self.method(context)?, self.name.as_str());
        let lasting = lasting_name(method)?;
        let current = if method == Method::Systemd { probe::host_name() } else { lasting.clone() };
        let old = [current, lasting].into_iter().find(|known| known != name);
        if old.is_some()
            && let Some(change) = context.change()?
        {
            set_name(change, method, name)?;
        }
        let fqdn = fully_qualified_name(context, &probe::host_name());
        let facts = map! {
            "ansible_hostname" => name.split('.').next(),
            "ansible_nodename" => name,
            "ansible_fqdn" => &fqdn,
            "ansible_domain" => fqdn.split_once('.').map_or("", |(_, domain)| domain),
        };
        let mut outcome = Success::facts(facts).with("changed", old.is_some()).with("name", name);
        if let Some(old) = old {
            outcome.set("diff", Diff::new(format!("hostname = {old}\n"), format!("hostname = {name}\n")));
        }
        Ok(outcome)
    }
}

impl Hostname {
    fn method(&self, context: &Context) -> Result<Method, Failure> {
        let detected = || {
            if runs_systemd(context) {
                "systemd".to_owned()
            } else {
                Distribution::detect(Path::new("/")).family().to_owned()
            }
        };
        match self.r#use.clone().unwrap_or_else(detected).as_str() {
            "systemd" | "debian" => Ok(Method::Systemd),
            "Debian" | "Void" => Ok(Method::File(NAME_FILE)),
            "sles" => Ok(Method::File("/etc/HOSTNAME")),
            "alpine" | "Alpine" => Ok(Method::Alpine),
            "redhat" | "RedHat" => Ok(Method::RedHat),
            other => Err(Failure::unsupported(format!("the host name is set in the way of {other}"))),
        }
    }
}

fn lasting_name(method: Method) -> Result<String, Failure> {
    match method {
        Method::File(path) => Ok(probe::text(path)),
        Method::Systemd | Method::Alpine => {
            let text = probe::text(NAME_FILE);
            Ok(text
                .lines()
                .map(str::trim)
                .find(|line| !line.is_empty() && !line.starts_with('#'))
                .unwrap_or_default()
                .to_owned())
        }
        Method::RedHat => probe::value_of(&probe::text(RED_HAT_FILE), '=', "HOSTNAME")
            .map(str::to_owned)
            .ok_or_else(|| Failure::new(format!("{RED_HAT_FILE} has no HOSTNAME line"))),
    }
}

fn set_name(change: Change, method: Method, name: &str) -> Result<(), Failure> {
    let context = change.context();
    let write = |path: &str, text: String| config_file::write(change, path.as_ref(), &text, 0o644);
    match method {
        Method::Systemd if name.len() > 64 => Err(Failure::new("systemd allows a host's name 64 characters at most")),
        Method::Systemd => {
            let hostnamectl = context.tool("hostnamectl")?;
            // This also replaces the pretty name, which stays if only the running name is wrong.
            if lasting_name(method)? != name {
                hostnamectl.clone().args(["--pretty", "--static", "set-hostname", "--", name]).run_checked(change)?;
            }
            if probe::host_name() != name {
                hostnamectl.args(["--transient", "set-hostname", "--", name]).run_checked(change)?;
            }
            Ok(())
        }
        Method::File(path) => write(path, format!("{name}\n")),
        Method::Alpine => {
            write(NAME_FILE, format!("{name}\n"))?;
            context.tool("hostname")?.args(["-F", NAME_FILE]).run_checked(change).map(drop)
        }
        Method::RedHat => {
            let renamed = |line: &str| {
                if line.trim().starts_with("HOSTNAME") { format!("HOSTNAME={name}\n") } else { format!("{line}\n") }
            };
            write(RED_HAT_FILE, probe::text(RED_HAT_FILE).lines().map(renamed).collect())
        }
    }
}
