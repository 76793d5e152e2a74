//! Becoming another user: the command line of each method, and the words for its failures.

use std::time::Duration;

use churten_config::{Config, Overrides};
use churten_protocol::{BecomeMethod, Escalation, Prompt, Refusal, RefusalCause, startup};
use churten_pystd::shlex::{self, quote};

use crate::route::words;
use crate::settings::options::{Local, Su, Sudo};
use crate::settings::short_name;
use crate::{Error, Result, Transport};

/// "Password" as `su` says it in the languages that PAM is translated to.
#[rustfmt::skip]
const SU_PROMPTS: &[&str] = &[
    "Password", "Adgangskode", "Contrasenya", "Contraseña", "Hasło", "Heslo", "Jelszó", "Lösenord", "Mot de passe",
    "Mật khẩu", "Parola", "Parool", "Pasahitza", "Passord", "Passwort", "Salasana", "Sandi", "Senha", "Wachtwoord",
    "Лозинка", "Парола", "Пароль", "ססמה", "गुप्तशब्द", "शब्दकूट", "సంకేతపదము", "හස්පදය", "パスワード", "口令", "密码",
    "密碼", "암호",
];

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Method {
    Sudo {
        directory: Option<String>,
    },
    Su {
        prompts: Vec<String>,
    },
    /// A method that only a Python plugin of this name knows.
    Plugin(String),
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Privilege {
    pub method: Method,
    /// Empty for the method's own default.
    pub user: String,
    pub executable: String,
    pub flags: String,
    pub password: Option<String>,
    /// Whether what the method prints is dropped from a command's output.
    pub(crate) strip_preamble: bool,
    timeout: Duration,
    /// Ansible's local connection words failures in its own way, and playbooks match on that.
    is_local: bool,
    keeps_terminal: bool,
}

impl Privilege {
    pub(crate) fn resolve(
        method: &str,
        transport: &Transport,
        keeps_terminal: bool,
        config: &Config,
        overrides: &Overrides,
    ) -> churten_source::Result<Self> {
        let (method, user, executable, flags, password) = if short_name(method) == "su" {
            let Su { user, executable, flags, password, prompts } = Su::resolve(config, overrides)?;
            (Method::Su { prompts }, user, executable, flags, password)
        } else {
            let Sudo { user, executable, flags, password, directory } = Sudo::resolve(config, overrides)?;
            let is_sudo = short_name(method) == "sudo";
            let method = if is_sudo { Method::Sudo { directory } } else { Method::Plugin(method.into()) };
            (method, user, executable, flags, password)
        };
        let (seconds, strip_preamble) = match transport {
            Transport::Ssh(ssh) => (u64::from(ssh.timeout) + 2, true),
            Transport::Container(container) => (u64::from(container.timeout.max(10)), true),
            Transport::Local { .. } | Transport::Plugin(_) => {
                let Local { become_timeout, strip_preamble } = Local::resolve(config, overrides)?;
                (if become_timeout < 1 { 10 } else { become_timeout.unsigned_abs() }, strip_preamble)
            }
        };
        let (timeout, is_local) = (Duration::from_secs(seconds), transport.is_local());
        let password = password.filter(|password| !password.is_empty());
        Ok(Self { method, user, executable, flags, password, strip_preamble, timeout, is_local, keeps_terminal })
    }

    pub fn name(&self) -> &str {
        match &self.method {
            Method::Sudo { .. } => "sudo",
            Method::Su { .. } => "su",
            Method::Plugin(name) => name,
        }
    }

    pub(crate) fn plugin(&self) -> Option<&str> {
        matches!(self.method, Method::Plugin(_)).then(|| self.name())
    }

    pub(crate) fn program(&self) -> &str {
        if self.executable.is_empty() { self.name() } else { &self.executable }
    }

    /// The method, if it is run under its own name and only with flags that are known to have it read nothing more.
    /// Others may start a login shell, as `sudo -i` and `su -` do, or set a time limit.
    pub(crate) fn plain_method(&self) -> Option<BecomeMethod> {
        let (method, letters, names): (_, _, &[&str]) = match self.method {
            Method::Sudo { .. } => (
                BecomeMethod::Sudo,
                "EHPSkn",
                &["non-interactive", "preserve-env", "preserve-groups", "set-home", "stdin"],
            ),
            Method::Su { .. } => (BecomeMethod::Su, "mp", &["preserve-environment"]),
            Method::Plugin(_) => return None,
        };
        let is_known = |flag: &str| match flag.strip_prefix("--") {
            Some(long) => names.contains(&long.split('=').next().unwrap_or(long)),
            None => flag
                .strip_prefix('-')
                .is_some_and(|short| !short.is_empty() && short.chars().all(|it| letters.contains(it))),
        };
        // That is how `su` becomes an account that has no shell.
        let only_names_shell = matches!(method, BecomeMethod::Su) && self.flags.trim() == "-s /bin/sh";
        let has_known_flags = only_names_shell || self.flags.split_whitespace().all(is_known);
        let has_own_name = !self.program().contains(' ') && self.program().rsplit('/').next() == Some(self.name());
        (has_own_name && has_known_flags).then_some(method)
    }

    /// How to run `script` with `shell` as the user.
    pub(crate) fn escalation(&self, shell: &str, script: &Script) -> Result<Escalation> {
        let as_user = format!("{shell} -c {}", quote(&script.text));
        let program = self.program();
        let user = if self.user.is_empty() { "".into() } else { quote(&self.user) };
        let (command, prompt, wrong, missing): (_, _, &[&str], &[&str]) = match &self.method {
            Method::Sudo { directory } => {
                let (flags, prompt) = self.sudo_flags(&script.key)?;
                let directory = directory.as_deref().filter(|directory| !directory.is_empty());
                let entry = directory.map(|directory| format!("cd {} && ", quote(directory))).unwrap_or_default();
                let user_flag = if user.is_empty() { "" } else { "-u " };
                let missing = &["a password is required", "interactive authentication is required"];
                (
                    format!("{entry}{program} {flags} {user_flag}{user} {as_user}"),
                    prompt,
                    &["Sorry, try again."],
                    missing,
                )
            }
            Method::Su { prompts } => {
                let prompt = Prompt::Words(if prompts.is_empty() { owned(SU_PROMPTS) } else { prompts.clone() });
                let command = format!("{program} {} {user} -c {}", self.flags, quote(&as_user));
                (command, prompt, &["Authentication failure", "incorrect password"], &[])
            }
            Method::Plugin(name) => return Err(Error::NoAgent(format!("the become method `{name}` is a plugin"))),
        };
        let phrases = |phrases| if self.is_local { Vec::new() } else { owned(phrases) };
        Ok(Escalation {
            command,
            success: script.success.clone(),
            password: self.password.clone(),
            prompt,
            wrong_password: phrases(wrong),
            missing_password: phrases(missing),
            timeout: self.timeout,
            keeps_terminal: self.keeps_terminal,
        })
    }

    /// With a password, sudo must be let ask for it, in words that nothing else prints.
    fn sudo_flags(&self, key: &str) -> Result<(String, Prompt)> {
        if self.password.is_none() {
            return Ok((self.flags.clone(), Prompt::None));
        }
        let is_cluster = |flag: &str| {
            flag.strip_prefix('-').is_some_and(|letters| letters.bytes().all(|letter| b"ABEHPSbikns".contains(&letter)))
        };
        let interactive = words("become_flags", &self.flags)?.into_iter().filter_map(|flag| match flag.as_str() {
            "-n" | "--non-interactive" => None,
            cluster if is_cluster(cluster) => Some(cluster.replace('n', "")),
            _ => Some(flag),
        });
        let prompt = format!("[sudo via ansible, key={key}] password:");
        Ok((shlex::join(interactive.chain(["-p".into(), prompt.clone()])), Prompt::Exact(prompt)))
    }

    pub(crate) fn refused(&self, refusal: &Refusal) -> Error {
        let (method, said) = (self.name(), refusal.heard.text());
        let waiting = |what: &str| {
            let awaits_prompt = self.password.is_some() && !refusal.has_sent_password;
            let or_prompt = if awaits_prompt { " or become password prompt" } else { "" };
            format!("{what} waiting for become success{or_prompt}.\n{said}").trim_end().to_owned()
        };
        match (refusal.cause, self.is_local) {
            (RefusalCause::TimedOut, true) => Error::Unreachable(waiting("Timed out")),
            (RefusalCause::TimedOut, false) => {
                let seconds = self.timeout.as_secs();
                Error::Unreachable(format!("Timeout ({seconds}s) waiting for privilege escalation prompt: {said}"))
            }
            (RefusalCause::RepeatedPrompt, true) => {
                Error::Failed(waiting("Duplicate become password prompt encountered"))
            }
            (RefusalCause::RepeatedPrompt | RefusalCause::WrongPassword, _) => {
                Error::Failed(format!("Incorrect {method} password"))
            }
            (RefusalCause::MissingPassword, _) => Error::Failed(format!("Missing {method} password")),
            (RefusalCause::Ended(_), true) => Error::Failed(waiting("Premature end of stream")),
            (RefusalCause::Ended(code), false) => Error::BecomeEnded { rc: code.unwrap_or(1), said: said.to_string() },
        }
    }
}

fn owned(phrases: &[&str]) -> Vec<String> {
    phrases.iter().map(|phrase| (*phrase).into()).collect()
}

/// Shell text that announces itself before it runs a command. It has no `$` or newline of its own, which `sudo -i`
/// would not pass on.
pub(crate) struct Script {
    pub text: String,
    pub success: String,
    key: String,
}

impl Script {
    pub fn announcing(command: &str) -> Result<Self> {
        let key = startup::marker()?;
        let success = format!("BECOME-SUCCESS-{key}");
        Ok(Self { text: format!("echo {success} ; {command}"), success, key })
    }

    /// For a command whose input is not text: if that is a terminal, it is first made to pass every byte.
    pub fn for_bytes(command: &str) -> Result<Self> {
        // It still begins as Ansible's commands do, since some sudoers rules match on that.
        let success = format!("READY-{}", startup::marker()?);
        let script = Self::announcing(&format!("if [ -t 0 ]; then stty raw -echo; fi; echo {success} ; {command}"))?;
        Ok(Self { success, ..script })
    }
}
