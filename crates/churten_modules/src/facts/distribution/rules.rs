//! The release files that name a distribution more exactly than `os-release`'s id does.

use std::path::Path;

use churten_value::map;

use super::Distribution;
use super::identity::{field, in_brackets, unquoted, version_in};
use crate::probe;

struct File<'a> {
    root: &'a Path,
    text: &'a str,
}

/// Fills in what the file says, or gives `None` if it is not this distribution's. The name starts as the variety.
type Rule = fn(&File, &mut Distribution) -> Option<()>;

/// The file, its variety, and how to read it. The first that recognises its file wins.
const RULES: [(&str, &str, Rule); 22] = [
    ("/etc/altlinux-release", "Altlinux", |file, found| marked(file, found, "ALT")),
    ("/etc/oracle-release", "OracleLinux", |file, found| marked(file, found, "Oracle Linux")),
    ("/etc/slackware-version", "Slackware", slackware),
    ("/etc/centos-release", "CentOS", centos),
    ("/etc/redhat-release", "UnionTech", union_tech),
    ("/etc/redhat-release", "RedHat", |file, found| marked(file, found, "Red Hat")),
    ("/etc/vmware-release", "VMwareESX", |_, _| Some(())),
    ("/etc/openwrt_release", "OpenWrt", |file, found| lsb_style(file, found, "OpenWrt")),
    ("/etc/os-release", "Amazon", amazon),
    ("/etc/system-release", "Amazon", amazon),
    ("/etc/alpine-release", "Alpine", alpine),
    ("/etc/arch-release", "Archlinux", |_, _| Some(())),
    ("/etc/os-release", "Archlinux", |file, _| file.mentions("Arch Linux")),
    ("/etc/os-release", "SUSE", suse),
    ("/etc/os-release", "UnionTech", union_tech),
    ("/etc/os-release", "Debian", debian),
    ("/etc/lsb-release", "Debian", debian),
    ("/etc/lsb-release", "Mandriva", |file, found| lsb_style(file, found, "Mandriva")),
    ("/etc/sourcemage-release", "SMGL", |file, found| marked(file, found, "Source Mage GNU/Linux")),
    ("/usr/lib/os-release", "ClearLinux", clear_linux),
    ("/etc/os-release", "Flatcar", |file, _| (file.field("ID")? == "flatcar").then_some(())),
    ("/etc/os-release", "NA", any_other),
];

pub fn refine(root: &Path, distribution: &mut Distribution) {
    let os_release = probe::read(root.join("etc/os-release"));
    for (path, variety, rule) in RULES {
        let location = root.join(&path[1..]);
        let may_be_empty = matches!(path, "/etc/arch-release" | "/etc/vmware-release");
        let text = if path == "/etc/os-release" { os_release.clone() } else { probe::read(&location) };
        let Some(text) = text.or_else(|| (may_be_empty && location.is_file()).then(String::new)) else { continue };
        let mut evidence = map! { "distribution_file_path" => path, "distribution_file_variety" => variety };
        evidence.extend((!may_be_empty).then_some(("distribution_file_parsed", true)));
        let mut found = Distribution { name: variety.to_owned(), evidence, ..distribution.clone() };
        if rule(&File { root, text: &text }, &mut found).is_some() {
            *distribution = found;
            return;
        }
    }
}

impl<'a> File<'a> {
    fn field(&self, key: &str) -> Option<&'a str> {
        field(self.text, key)
    }

    fn mentions(&self, text: &str) -> Option<()> {
        self.text.contains(text).then_some(())
    }
}

fn replace(slot: &mut String, value: Option<&str>) {
    if let Some(value) = value {
        value.clone_into(slot);
    }
}

/// A rebuild that lacks the mark of the original names itself with the file's first word.
fn marked(file: &File, found: &mut Distribution, mark: &str) -> Option<()> {
    match file.mentions(mark) {
        Some(()) => drop(found.evidence.insert("distribution_file_search_string", mark)),
        None => replace(&mut found.name, unquoted(file.text).split_whitespace().next()),
    }
    Some(())
}

fn lsb_style(file: &File, found: &mut Distribution, mark: &str) -> Option<()> {
    replace(&mut found.version, file.field("DISTRIB_RELEASE"));
    replace(&mut found.release, file.field("DISTRIB_CODENAME"));
    file.mentions(mark)
}

fn slackware(file: &File, found: &mut Distribution) -> Option<()> {
    replace(&mut found.version, file.text.split_whitespace().find(|word| word.contains('.')));
    file.mentions("Slackware")
}

fn centos(file: &File, found: &mut Distribution) -> Option<()> {
    let stream = file.mentions("CentOS Stream").map(|()| found.release = "Stream".to_owned());
    stream.or_else(|| file.mentions("TencentOS Server").map(|()| found.name = "TencentOS".to_owned()))
}

fn union_tech(file: &File, found: &mut Distribution) -> Option<()> {
    ["UnionTech OS Server release", "UOS Server release", "platform:uel"]
        .iter()
        .find_map(|mark| file.mentions(mark))?;
    replace(&mut found.release, file.field("VERSION_CODENAME").or(in_brackets(file.text)));
    if let Some(version) = file.field("VERSION_ID").or(version_in(file.text)) {
        found.set_version(version);
    }
    Some(())
}

fn amazon(file: &File, found: &mut Distribution) -> Option<()> {
    file.mentions("Amazon")?;
    match file.field("VERSION_ID") {
        Some(version) => {
            found.set_version(version);
            found.minor_version = Some(version.split('.').nth(1).unwrap_or("NA").to_owned());
        }
        None => {
            replace(&mut found.version, file.text.split(' ').find(|word| word.parse::<u32>().is_ok()).or(Some("NA")))
        }
    }
    Some(())
}

fn alpine(file: &File, found: &mut Distribution) -> Option<()> {
    found.version = file.text.to_owned();
    Some(())
}

fn suse(file: &File, found: &mut Distribution) -> Option<()> {
    let lowered = file.text.to_lowercase();
    lowered.find("suse")?;
    replace(&mut found.name, file.field("NAME"));
    if let Some(version) = file.field("VERSION_ID") {
        found.set_version(version);
        let service_pack = version.split('.').nth(1);
        if lowered.contains("open") {
            found.release = service_pack.unwrap_or_default().to_owned();
        } else if lowered.contains("enterprise") {
            found.release = service_pack.unwrap_or("0").to_owned();
        }
    }
    let product = probe::link_name(file.root.join("etc/products.d/baseproduct"));
    match file.field("VARIANT_ID").or(product.as_deref()) {
        Some("server-sap" | "sles-sap" | "SLES_SAP.prod") => found.name = "SLES_SAP".to_owned(),
        Some("transactional" | "SL-Micro.prod") => found.name = "SL-Micro".to_owned(),
        _ => {}
    }
    Some(())
}

/// The words that give away each of Debian's relatives.
const DEBIAN_RELATIVES: [(&[&str], &str); 11] = [
    (&["Debian", "Raspbian"], "Debian"),
    (&["Ubuntu"], "Ubuntu"),
    (&["SteamOS"], "SteamOS"),
    (&["Kali"], "Kali"),
    (&["Parrot"], "Parrot"),
    (&["Devuan"], "Devuan"),
    (&["Cumulus"], "Cumulus Linux"),
    (&["Mint"], "Linux Mint"),
    (&["UOS", "Uos", "uos"], "Uos"),
    (&["Deepin", "deepin"], "Deepin"),
    (&["LMDE"], "Linux Mint Debian Edition"),
];

fn debian(file: &File, found: &mut Distribution) -> Option<()> {
    let (_, name) = DEBIAN_RELATIVES.iter().find(|(marks, _)| marks.iter().any(|mark| file.text.contains(mark)))?;
    found.name = (*name).to_owned();
    let bracketed = file.field("PRETTY_NAME").and_then(in_brackets);
    let release = match *name {
        "Debian" => {
            let version = probe::text(file.root.join("etc/debian_version"));
            found.minor_version =
                version.split('.').nth(1).filter(|minor| minor.parse::<u32>().is_ok()).map(str::to_owned);
            bracketed
        }
        "Kali" | "Parrot" => file.field("DISTRIB_RELEASE"),
        "Devuan" => bracketed,
        "Cumulus Linux" => file.field("VERSION"),
        _ => None,
    };
    replace(&mut found.release, release);
    Some(())
}

fn clear_linux(file: &File, found: &mut Distribution) -> Option<()> {
    found.name = file.field("NAME").filter(|name| name.contains("Clear Linux"))?.to_owned();
    replace(&mut found.release, file.field("ID"));
    Some(())
}

fn any_other(file: &File, found: &mut Distribution) -> Option<()> {
    replace(&mut found.name, file.field("NAME"));
    if found.version == "NA" {
        replace(&mut found.version, file.field("VERSION"));
    }
    Some(())
}
