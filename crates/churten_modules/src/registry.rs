//! The table of native modules.

use churten_protocol::{Answer, Declined};
use churten_value::Map;

use crate::frame::module::{declare, execute, execute_twin};
use crate::{Declaration, Module, Reach, Request};

/// Running and declaring are separate functions so that the agent, which only runs, links no docs.
macro_rules! modules {
    (builtin { $($name:literal => $module:ty,)* } twins { $($full_name:literal => $twin:ty,)* }) => {
        const NAMES: &[&str] = &[$($name),*];

        /// Runs the module called `name`, which may have the prefix `ansible.builtin.` or `ansible.legacy.`.
        pub fn run(name: &str, arguments: &Map, request: Request) -> Answer {
            match short_name(name) {
                $($name => execute::<$module>(name, arguments, request),)*
                $($full_name => execute_twin::<$twin>(name, arguments, request),)*
                _ => Answer::Declined(Declined::Unsupported(format!("`{name}` has no native implementation"))),
            }
        }

        pub fn reach(name: &str) -> Reach {
            match short_name(name) {
                $($name => <$module>::REACH,)*
                $($full_name => <$twin>::REACH,)*
                _ => Reach::Anything,
            }
        }

        /// The parameters, results and docs of a builtin module. Those of a twin are its collection's.
        pub fn declaration(name: &str) -> Option<Declaration> {
            match short_name(name) {
                $($name => Some(declare::<$module>($name)),)*
                _ => None,
            }
        }

        /// What the twin of a collection's module takes.
        pub fn twin_declaration(full_name: &str) -> Option<Declaration> {
            match full_name {
                $($full_name => Some(declare::<$twin>($full_name)),)*
                _ => None,
            }
        }
    };
}

modules! {
    builtin {
        // System
        "cron" => crate::system::cron::Cron,
        "getent" => crate::system::getent::Getent,
        "group" => crate::system::group::Group,
        "hostname" => crate::system::hostname::Hostname,
        "iptables" => crate::system::iptables::Iptables,
        "mount_facts" => crate::facts::mount_facts::MountFacts,
        "service" => crate::system::services::service::Service,
        "service_facts" => crate::system::services::service_facts::ServiceFacts,
        "setup" => crate::facts::setup::Setup,
        "systemd" => crate::system::services::systemd_service::SystemdService,
        "systemd_service" => crate::system::services::systemd_service::SystemdService,
        "sysvinit" => crate::system::services::sysvinit::Sysvinit,
        "user" => crate::system::user::User,

        // Packages
        "apt" => crate::packages::apt::Apt,
        "apt_key" => crate::packages::apt_key::AptKey,
        "apt_repository" => crate::packages::apt_repository::AptRepository,
        "deb822_repository" => crate::packages::deb822_repository::Deb822Repository,
        "debconf" => crate::packages::debconf::Debconf,
        "dnf" => crate::packages::dnf::Dnf,
        "dnf5" => crate::packages::dnf::Dnf5,
        "dpkg_selections" => crate::packages::dpkg_selections::DpkgSelections,
        "package_facts" => crate::packages::package_facts::PackageFacts,
        "pip" => crate::packages::pip::Pip,
        "rpm_key" => crate::packages::rpm_key::RpmKey,
        "yum_repository" => crate::packages::yum_repository::YumRepository,

        // Files, programs and network
        "assemble" => crate::filesystem::assemble::Assemble,
        "async_status" => crate::programs::async_status::AsyncStatus,
        "blockinfile" => crate::filesystem::blockinfile::BlockInFile,
        "command" => crate::programs::command::Command,
        "copy" => crate::filesystem::copy::CopyFile,
        "expect" => crate::programs::expect::Expect,
        "file" => crate::filesystem::file::File,
        "find" => crate::filesystem::find::Find,
        "get_url" => crate::network::get_url::GetUrl,
        "git" => crate::network::git::Git,
        "known_hosts" => crate::filesystem::known_hosts::KnownHosts,
        "lineinfile" => crate::filesystem::lineinfile::LineInFile,
        "ping" => crate::programs::ping::Ping,
        "replace" => crate::filesystem::replace::Replace,
        "script" => crate::programs::script::Script,
        "shell" => crate::programs::command::Shell,
        "slurp" => crate::filesystem::slurp::Slurp,
        "stat" => crate::filesystem::stat::Stat,
        "tempfile" => crate::filesystem::tempfile::Tempfile,
        "unarchive" => crate::filesystem::unarchive::Unarchive,
        "uri" => crate::network::uri::Uri,
        "wait_for" => crate::programs::wait_for::WaitFor,
    }
    twins {
        "ansible.posix.authorized_key" => crate::collections::authorized_key::AuthorizedKey,
        "ansible.posix.mount" => crate::collections::mount::Mount,
        "ansible.posix.sysctl" => crate::collections::sysctl::Sysctl,
        "community.general.alternatives" => crate::collections::alternatives::Alternatives,
        "community.general.ini_file" => crate::collections::ini_file::IniFile,
        "community.general.locale_gen" => crate::collections::locale_gen::LocaleGen,
        "community.general.modprobe" => crate::collections::modprobe::Modprobe,
        "community.general.pam_limits" => crate::collections::pam_limits::PamLimits,
        "community.general.timezone" => crate::collections::timezone::Timezone,
    }
}

/// The short name of every native builtin module.
pub fn names() -> &'static [&'static str] {
    NAMES
}

pub fn is_native(name: &str) -> bool {
    NAMES.contains(&short_name(name))
}

pub(crate) fn short_name(name: &str) -> &str {
    name.strip_prefix("ansible.builtin.").or_else(|| name.strip_prefix("ansible.legacy.")).unwrap_or(name)
}
