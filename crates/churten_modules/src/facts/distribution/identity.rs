//! The first answer: from `os-release`, or on old systems from `lsb-release` or a file such as `redhat-release`.

use std::path::Path;

use super::Distribution;
use crate::probe;

const NOT_RELEASE_FILES: [&str; 8] = [
    "board-release",
    "debian_version",
    "ec2_version",
    "iredmail-release",
    "lsb-release",
    "oem-release",
    "os-release",
    "system-release",
];

pub fn first_answer(root: &Path) -> Distribution {
    let read = |path| probe::read(root.join(path));
    let os = read("etc/os-release").or_else(|| read("usr/lib/os-release")).unwrap_or_default();
    let lsb = read("etc/lsb-release").unwrap_or_default();
    let id = filled(&os, "ID").or(filled(&lsb, "DISTRIB_ID")).map(str::to_owned);
    let id = id.or_else(|| Some(release_file(root)?.0)).unwrap_or_default().to_lowercase().replace(' ', "_");
    let codename = field(&os, "VERSION_CODENAME").or(field(&os, "UBUNTU_CODENAME"));
    let codename = codename.or_else(|| codename_in(field(&os, "VERSION")?)).or(filled(&lsb, "DISTRIB_CODENAME"));
    let codename = codename.map(str::to_owned).or_else(|| Some(in_brackets(&release_file(root)?.1)?.to_owned()));
    let mut distribution = Distribution {
        name: name_for(&id),
        release: codename.unwrap_or_else(|| "NA".to_owned()),
        cpe_name: filled(&os, "CPE_NAME").map(str::to_owned),
        ..Distribution::default()
    };
    distribution.set_version(version(root, &id, &os, &lsb).as_deref().unwrap_or("NA"));
    distribution
}

fn name_for(id: &str) -> String {
    match id {
        "" => "OtherLinux".to_owned(),
        "amzn" => "Amazon".to_owned(),
        "rhel" | "redhat" => "Redhat".to_owned(),
        "ol" => "Oracle".to_owned(),
        "opensuse-leap" => "Opensuse".to_owned(),
        _ => id.chars().take(1).flat_map(char::to_uppercase).chain(id.chars().skip(1)).collect(),
    }
}

fn version(root: &Path, id: &str, os: &str, lsb: &str) -> Option<String> {
    let declared = filled(os, "VERSION_ID").or(filled(lsb, "DISTRIB_RELEASE")).map(str::to_owned);
    // These two leave the minor version out of `os-release`.
    let wants_detail = matches!(id, "debian" | "centos");
    if declared.is_some() && !wants_detail {
        return declared;
    }
    let is_like_debian = id == "debian" || field(os, "ID_LIKE").is_some_and(|like| like.contains("debian"));
    let candidates = [
        declared,
        release_file(root).and_then(|(_, line)| version_in(&line).map(str::to_owned)),
        field(os, "PRETTY_NAME").and_then(version_in).map(str::to_owned),
        probe::read(root.join("etc/debian_version")).filter(|_| is_like_debian),
    ];
    let detail = |version: &String| if wants_detail { version.matches('.').count() } else { 0 };
    let best = candidates.into_iter().flatten().rev().max_by_key(detail)?;
    Some(if id == "centos" { best.split('.').take(2).collect::<Vec<_>>().join(".") } else { best })
}

/// The name before `-release` of the first such file in `/etc`, and its first line.
fn release_file(root: &Path) -> Option<(String, String)> {
    let mut names = probe::names(root.join("etc"));
    names.retain(|name| {
        (name.ends_with("release") || name.ends_with("version")) && !NOT_RELEASE_FILES.contains(&&**name)
    });
    names.sort();
    names.iter().find_map(|name| {
        let (id, _) = name.rsplit_once(['-', '_']).filter(|(id, _)| !id.contains(['-', '.']))?;
        Some((id.to_owned(), probe::read(root.join("etc").join(name))?.lines().next()?.to_owned()))
    })
}

/// The `7.9.2009` of `CentOS Linux release 7.9.2009 (Core)`.
pub fn version_in(line: &str) -> Option<&str> {
    let words = line.split('(').next()?.split_whitespace();
    words
        .rev()
        .find(|word| word.starts_with(|c: char| c.is_ascii_digit()) && word.ends_with(|c: char| c.is_ascii_digit()))
}

/// The words in `8 (Ootpa)` or `14.04 LTS, Trusty Tahr`.
fn codename_in(version: &str) -> Option<&str> {
    let has_no_digits = |text: &&str| !text.is_empty() && !text.contains(|c: char| c.is_ascii_digit());
    in_brackets(version)
        .filter(has_no_digits)
        .or(version.split_once(',').map(|(_, name)| name.trim()).filter(has_no_digits))
}

pub fn in_brackets(text: &str) -> Option<&str> {
    Some(text.split_once('(')?.1.split_once(')')?.0)
}

/// The value of `KEY=value` in a file of shell assignments.
pub fn field<'a>(text: &'a str, key: &str) -> Option<&'a str> {
    probe::value_of(text, '=', key).map(unquoted)
}

fn filled<'a>(text: &'a str, key: &str) -> Option<&'a str> {
    field(text, key).filter(|value| !value.is_empty())
}

pub fn unquoted(text: &str) -> &str {
    text.trim_matches(['\'', '"', '\\'])
}
