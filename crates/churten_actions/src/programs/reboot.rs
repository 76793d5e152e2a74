use std::time::{Duration, Instant};

use churten_params::{Params, returns};
use churten_pystd::shlex::{self, quote};
use churten_transport::{Connection, Error, Raw, Transport};
use churten_value::{Map, Value, bytes, map};

use super::parse_options;
use super::wait_for_connection::Retry;
use crate::{Action, Failure, Task};

pub const ACTION: Action = Action::new("reboot", run).taking::<Reboot>().returning(returns! {
    rebooted: bool,
    /// The whole seconds from the command to the host's return.
    elapsed: int,
});

/// Reboot the host, and wait until it is back.
#[derive(Params)]
struct Reboot {
    /// The seconds to warn users for. Linux rounds them down to minutes.
    #[param(alias = "pre_reboot_delay_sec", default = 0)]
    pre_reboot_delay: i64,
    /// The seconds to wait after the command before looking for the host.
    #[param(alias = "post_reboot_delay_sec", default = 0)]
    post_reboot_delay: i64,
    /// The seconds to wait for the new boot, and then again for `test_command`.
    #[param(alias = "reboot_timeout_sec", default = 600)]
    reboot_timeout: u64,
    /// The seconds to wait for each login.
    #[param(alias = "connect_timeout_sec")]
    connect_timeout: Option<u32>,
    /// A command that succeeds once the host is ready.
    #[param(default = "whoami")]
    test_command: String,
    /// What users are told.
    #[param(default = "Reboot initiated by Ansible")]
    msg: String,
    /// Where to look for the program that reboots.
    #[param(default = ["/sbin", "/bin", "/usr/sbin", "/usr/bin", "/usr/local/sbin"])]
    search_paths: Vec<String>,
    /// A command whose output differs from boot to boot.
    boot_time_command: Option<String>,
    /// The command that reboots, in place of the system's usual one.
    reboot_command: Option<String>,
}

/// How one kind of system is rebooted.
struct Procedure {
    command: String,
    boot_mark: &'static str,
}

fn run(task: &dyn Task) -> Result<Map, Failure> {
    let reboot: Reboot = parse_options(task)?;
    let connection = task.connection()?;
    let failed = |rebooted: bool, message: String| map! { "changed" => false, "failed" => true, "rebooted" => rebooted, "msg" => message };
    if matches!(connection.settings().transport, Transport::Local { .. }) {
        let message = format!("{} over a local connection would reboot the controller itself", task.call().name);
        return Ok(failed(false, message).with("elapsed", 0));
    }
    if task.call().check_mode {
        return Ok(map! { "changed" => true, "elapsed" => 0, "rebooted" => true });
    }
    let procedure = reboot.procedure(&output_of(connection, "uname -s; grep -s ^ID= /etc/os-release; true")?);
    let boot_mark =
        reboot.boot_time_command.as_deref().filter(|command| !command.is_empty()).unwrap_or(procedure.boot_mark);
    let old_boot = output_of(connection, boot_mark)?;
    let command = reboot.with_full_path(connection, reboot.reboot_command.as_deref().unwrap_or(&procedure.command))?;

    let started = Instant::now();
    let result = match output_of(connection, &command) {
        Ok(_) | Err(Error::Unreachable(_)) => match reboot.wait(task, boot_mark, &old_boot)? {
            None => map! { "changed" => true, "rebooted" => true },
            Some(stage) => failed(true, format!("Timed out waiting for {stage} (timeout={})", reboot.reboot_timeout)),
        },
        Err(Error::Failed(reason)) => failed(false, format!("Reboot command failed. Error was: '{reason}'")),
        Err(other) => return Err(other.into()),
    };
    Ok(result.with("elapsed", started.elapsed().as_secs()))
}

impl Reboot {
    /// `system` is the kernel's name, then on Linux the `ID` line of `os-release`.
    fn procedure(&self, system: &str) -> Procedure {
        let (seconds, message) = (self.pre_reboot_delay.max(0), quote(&self.msg));
        let minutes = seconds / 60;
        let (linux, bsd, other) = ("cat /proc/sys/kernel/random/boot_id", "/sbin/sysctl kern.boottime", "who -b");
        let (command, boot_mark) = match system.lines().last().unwrap_or_default().replace('"', "").trim() {
            "ID=alpine" => ("reboot".into(), linux),
            "ID=void" => (format!("shutdown -r +{minutes} {message}"), linux),
            "FreeBSD" | "ID=freebsd" => (format!("shutdown -r +{seconds}s {message}"), bsd),
            "OpenBSD" => (format!("shutdown -r +{minutes} {message}"), bsd),
            "Darwin" => (format!("shutdown -r +{minutes} {message}"), other),
            "AIX" => ("shutdown -Fr".into(), other),
            "VMkernel" => (format!("reboot -d {seconds}"), "grep booted /var/log/vmksummary.log | tail -n 1"),
            _ if system.contains("SunOS") => (format!("shutdown -y -g {seconds} -i 6 {message}"), other),
            _ => (format!("shutdown -r {minutes} {message}"), linux),
        };
        Procedure { command, boot_mark }
    }

    fn with_full_path(&self, connection: &Connection, command: &str) -> Result<String, Failure> {
        let (name, arguments) = command.split_once(' ').unwrap_or((command, ""));
        if name.starts_with('/') {
            return Ok(command.to_owned());
        }
        let candidates = shlex::join(self.search_paths.iter().map(|directory| format!("{directory}/{name}")));
        let found = output_of(
            connection,
            &format!("for f in {candidates}; do test -e \"$f\" && echo \"$f\" && break; done; true"),
        )?;
        if found.is_empty() {
            let paths = Value::from(self.search_paths.clone());
            return Err(Failure::new(format!(
                "there is no command \"{name}\" in {paths}: add its directory to `search_paths`"
            )));
        }
        Ok(format!("{} {arguments}", quote(&found)))
    }

    /// The stage that timed out, if one did.
    fn wait(&self, task: &dyn Task, boot_mark: &str, old_boot: &str) -> Result<Option<&'static str>, Failure> {
        task.sleep(Duration::from_secs(self.post_reboot_delay.try_into().unwrap_or(0)))?;
        let timeout = Duration::from_secs(self.reboot_timeout);
        let retry = Retry { connect_timeout: self.connect_timeout, timeout, pause: Duration::from_secs(2) };
        let has_booted = |connection: &Connection| match output_of(connection, boot_mark)? {
            boot if boot.is_empty() || boot == old_boot => Err(Error::Failed("boot time has not changed".into())),
            _ => Ok(()),
        };
        if retry.until(task, has_booted)?.is_err() {
            return Ok(Some("last boot time check"));
        }
        let is_ready = retry.until(task, |connection| output_of(connection, &self.test_command).map(drop))?.is_ok();
        task.connection()?.reset()?;
        Ok((!is_ready).then_some("post-reboot test command"))
    }
}

/// What a command prints, without anything that the login does. It needs no agent.
fn output_of(connection: &Connection, command: &str) -> Result<String, Error> {
    let output = connection.raw(&Raw {
        executable: Some(&connection.settings().executable),
        is_binary: true,
        ..Raw::new(command)
    })?;
    let [stdout, stderr] = [&output.stdout, &output.stderr].map(|stream| bytes::decode(stream.trim_ascii()));
    if output.code == 0 { Ok(stdout.into_owned()) } else { Err(Error::Failed(format!("{stdout}, {stderr}"))) }
}
