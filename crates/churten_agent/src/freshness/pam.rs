//! What PAM reads for a service: its rules, what they include, each module, and each module's own settings.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::inputs::Inputs;
use super::{file_name, home};

/// The first that has a service's file wins.
const RULE_DIRECTORIES: [&str; 3] = ["/etc/pam.d", "/usr/lib/pam.d", "/usr/etc/pam.d"];

/// What a module reads, beside the accounts and the files that its arguments name. A path that ends in a slash is a
/// directory of settings. None for a module that is not known, or that may read anything, as `pam_exec` does.
fn settings_of(module: &str) -> Option<&'static [&'static str]> {
    Some(match module.strip_prefix("pam_")?.strip_suffix(".so")? {
        "access" => &["/etc/security/access.conf", "/etc/security/access.d/"],
        "cap" => &["/etc/security/capability.conf"],
        "env" => &[
            "/etc/security/pam_env.conf",
            "/etc/security/pam_env.conf.d/",
            "/etc/environment.d/",
            "/etc/default/locale",
            "/etc/locale.conf",
            "~/.pam_environment",
        ],
        "faillock" => &["/etc/security/faillock.conf"],
        "limits" => &["/etc/security/limits.conf", "/etc/security/limits.d/"],
        "nologin" => &["/etc/nologin", "/run/nologin"],
        "securetty" => &["/etc/securetty"],
        "shells" => &["/etc/shells"],
        "umask" => &["/etc/default/login"],
        "deny" | "faildelay" | "keyinit" | "listfile" | "localuser" | "loginuid" | "mail" | "permit" | "rootok"
        | "selinux" | "succeed_if" | "systemd" | "unix" | "usertype" | "warn" | "wheel" | "xauth" => &[],
        // These pass over an account that is in the files.
        "sss" | "systemd_home" => &[],
        _ => return None,
    })
}

pub fn watch(inputs: &mut Inputs, service: &str) {
    let mut rules = Rules { inputs, module_directory: module_directory() };
    rules.follow(service);
    rules.follow("other");
}

struct Rules<'a> {
    inputs: &'a mut Inputs,
    module_directory: Option<PathBuf>,
}

impl Rules<'_> {
    fn follow(&mut self, service: &str) {
        for directory in RULE_DIRECTORIES {
            let path = Path::new(directory).join(service);
            let text = self.inputs.read(&path).replace("\\\n", " ");
            for line in text.lines() {
                self.follow_rule(line.split('#').next().unwrap_or_default());
            }
            if path.exists() {
                return;
            }
        }
    }

    fn follow_rule(&mut self, line: &str) {
        let words: Vec<_> = line.split_whitespace().collect();
        let call = match &words[..] {
            // Only the change of a password uses these.
            [] | ["password" | "-password", ..] => return,
            ["@include", service] | [_, "include" | "substack", service] => return self.follow(service),
            [_, rest @ ..] if rest.first().is_some_and(|control| control.starts_with('[')) => {
                rest.iter().position(|word| word.ends_with(']')).map_or(&[][..], |end| &rest[end + 1..])
            }
            [_, _, call @ ..] => call,
            [_] => &[],
        };
        match call {
            [module, arguments @ ..] => self.watch_module(Path::new(module), arguments),
            [] => self.inputs.has_unknown = true,
        }
    }

    fn watch_module(&mut self, module: &Path, arguments: &[&str]) {
        match &self.module_directory {
            Some(directory) => self.inputs.watch_program(directory.join(module)),
            None => self.inputs.has_unknown = true,
        }
        if matches!(file_name(module), "pam_time.so" | "pam_group.so") {
            self.inputs.limit_age(Duration::ZERO);
        }
        let Some(settings) = settings_of(file_name(module)) else {
            self.inputs.has_unknown = true;
            return;
        };
        for argument in arguments {
            match argument.trim_matches(['[', ']']).split_once('=') {
                Some(("user_envfile", path)) => self.inputs.watch(home().join(path)),
                // It has `pam_faillock` count elsewhere.
                Some(("dir", _)) => self.inputs.has_unknown = true,
                Some((_, path)) if path.starts_with('/') => self.inputs.watch(path),
                _ => {}
            }
        }
        for path in settings {
            if let Some(directory) = path.strip_suffix('/') {
                for file in self.inputs.list(directory) {
                    self.inputs.watch(file);
                }
            } else {
                self.inputs.watch(path.strip_prefix("~/").map_or_else(|| path.into(), |name| home().join(name)));
            }
        }
    }
}

fn module_directory() -> Option<PathBuf> {
    let multiarch = format!("{}-linux-gnu", std::env::consts::ARCH);
    let libraries = [format!("/usr/lib/{multiarch}"), format!("/lib/{multiarch}")];
    let libraries = libraries.iter().map(String::as_str).chain(["/usr/lib64", "/lib64", "/usr/lib", "/lib"]);
    libraries
        .map(|library| Path::new(library).join("security"))
        .find(|directory| directory.join("pam_unix.so").exists())
}
