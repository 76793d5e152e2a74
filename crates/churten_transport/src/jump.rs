//! Mitogen's `mitogen_via`: a host that is reached by running `ssh`, `docker` or `podman` on another.
//!
//! That is not OpenSSH's `ProxyJump`, with which the controller logs in through a tunnel. Here the other host logs in,
//! with its own keys, names and `~/.ssh/config`.

use churten_pystd::shlex;
use churten_source::{Diagnostic, Result};

use crate::route::Route;
use crate::{Settings, Transport};

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct JumpHost {
    pub route: Route,
    /// Who runs the program there, through `sudo`, if not the login user.
    user: Option<String>,
}

impl JumpHost {
    /// The line with which its shell runs `argv`.
    pub fn command_line(&self, argv: Vec<String>) -> String {
        let sudo = self.user.iter().flat_map(|user| ["sudo", "-H", "-n", "-u", user, "--"]).map(str::to_owned);
        format!("exec {}", shlex::join(sudo.chain(argv)))
    }
}

impl Settings {
    /// The same, from the host that `jump_host` reaches, and as `user` there.
    pub fn via(self, jump_host: &Settings, user: Option<&str>) -> Result<Self> {
        let refuse = |cause: String| {
            let error = Diagnostic::error(format!("`mitogen_via` cannot be used {cause}"));
            Err(error.help("put `-J user@jump-host` in `ansible_ssh_common_args` instead, or unset `mitogen_via` here"))
        };
        if let Some(plugin) = self.plugin() {
            return refuse(format!("with the plugin `{plugin}`"));
        }
        match (&self.transport, &jump_host.transport) {
            (Transport::Local { .. }, _) => return refuse("with a local connection".into()),
            (_, Transport::Plugin(name)) => return refuse(format!("through a host with the connection `{name}`")),
            (Transport::Ssh(ssh), _) if ssh.has_secret() => {
                return refuse("with a password, a passphrase or a key in a variable".into());
            }
            _ => {}
        }
        let jump_host = JumpHost { route: Route::of(jump_host), user: user.map(str::to_owned) };
        Ok(Self { jump_host: Some(jump_host.into()), ..self })
    }
}
