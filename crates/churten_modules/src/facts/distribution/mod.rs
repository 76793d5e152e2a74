//! Which Linux distribution this is, under the names that Ansible gives them.
//!
//! `os-release` gives a first answer. Then the first release file that a rule recognises refines it.

mod identity;
mod rules;

use std::path::Path;

use churten_value::{Map, map};

use super::Host;
use crate::probe;

#[derive(Clone, Debug, Default)]
pub struct Distribution {
    pub name: String,
    version: String,
    major_version: String,
    minor_version: Option<String>,
    pub release: String,
    cpe_name: Option<String>,
    /// The `distribution_file_*` facts, which say what the answer rests on.
    evidence: Map,
}

const FAMILIES: [(&str, &str); 7] = [
    (
        "RedHat",
        "RHEL,Fedora,CentOS,Scientific,SLC,Ascendos,CloudLinux,PSBM,OracleLinux,OVS,OEL,Amazon,Amzn,Virtuozzo,XenServer,\
         Alibaba,EulerOS,openEuler,AlmaLinux,Rocky,TencentOS,EuroLinux,Kylin Linux Advanced Server,MIRACLE,UnionTech",
    ),
    (
        "Debian",
        "Ubuntu,Raspbian,Neon,KDE neon,Linux Mint,SteamOS,Devuan,Kali,Cumulus Linux,Pop!_OS,Parrot,Pardus GNU/Linux,\
         Uos,Deepin,OSMC,Linux Mint Debian Edition,Univention Corporate Server",
    ),
    (
        "Suse",
        "SuSE,SLES,SLED,openSUSE,openSUSE Tumbleweed,SLES_SAP,SUSE_LINUX,openSUSE Leap,ALP-Dolomite,SL-Micro,\
         openSUSE MicroOS",
    ),
    ("Archlinux", "Antergos,Manjaro"),
    ("Mandrake", "Mandriva"),
    ("Gentoo", "Funtoo"),
    ("ClearLinux", "Clear Linux OS,Clear Linux Mix"),
];

impl Distribution {
    /// Looks at the system whose top directory is `root`.
    pub fn detect(root: &Path) -> Self {
        let mut distribution = identity::first_answer(root);
        rules::refine(root, &mut distribution);
        distribution
    }

    pub fn family(&self) -> &str {
        let family = FAMILIES.iter().find(|(_, members)| members.split(',').any(|member| member == self.name));
        family.map_or(&self.name, |(family, _)| family)
    }

    pub fn facts(&self) -> Map {
        let mut facts = map! {
            "distribution" => &self.name,
            "distribution_release" => &self.release,
            "distribution_version" => &self.version,
            "distribution_major_version" => &self.major_version,
        };
        facts.update(&self.evidence);
        facts.extend(self.minor_version.as_ref().map(|minor| ("distribution_minor_version", minor)));
        facts.with("os_family", self.family()).with("distribution_cpe_name", self.cpe_name.as_ref())
    }

    fn set_version(&mut self, version: &str) {
        self.major_version = version.split('.').next().unwrap_or_default().to_owned();
        self.version = version.to_owned();
    }
}

pub(super) fn collect(host: &Host) -> Map {
    host.distribution().facts()
}

pub(super) fn lsb(host: &Host) -> Map {
    const FIELDS: [(&str, &str, &str); 4] = [
        ("id", "Distributor ID", "DISTRIB_ID"),
        ("description", "Description", "DISTRIB_DESCRIPTION"),
        ("release", "Release", "DISTRIB_RELEASE"),
        ("codename", "Codename", "DISTRIB_CODENAME"),
    ];
    let report = host.tool("lsb_release").and_then(|tool| tool.arg("-a").read()).filter(|text| text.contains(':'));
    let file = probe::text("/etc/lsb-release");
    let mut facts = Map::new();
    for (name, label, key) in FIELDS {
        let value =
            report.as_ref().map_or_else(|| probe::value_of(&file, '=', key), |text| probe::value_of(text, ':', label));
        facts.extend(value.map(|value| (name, identity::unquoted(value))));
    }
    if let Some(major) = facts.get_str("release").and_then(|release| release.split('.').next()).map(str::to_owned) {
        facts.insert("major_release", major);
    }
    map! { "lsb" => facts }
}
