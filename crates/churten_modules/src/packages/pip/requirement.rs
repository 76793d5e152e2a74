//! The requirements in a task's `name`, as far as they can be judged without pip.
//!
//! Versions are compared by `pep440_rs`. Names are split off by hand, since a task's `name` is no PEP 508 requirement:
//! it may be a piece of one, a path or a bare URL, and `pep508_rs` would bring a URL parser into the agent.

use pep440_rs::{Version, VersionSpecifiers};

const OPERATORS: [&str; 7] = ["==", "!=", ">=", "<=", "~=", ">", "<"];

/// A list given as text is split at every comma, also inside `django>1,<3` and `app[a,b]`. This puts those back.
pub fn regroup(names: &[String]) -> Vec<String> {
    let mut requirements: Vec<String> = Vec::new();
    for piece in names.iter().flat_map(|name| name.split(',')) {
        let is_bound = OPERATORS.iter().any(|operator| piece.trim_start().starts_with(operator));
        match requirements.last_mut() {
            Some(last) if is_bound || last.matches('[').count() > last.matches(']').count() => {
                last.extend([",", piece])
            }
            _ => requirements.push(piece.trim().to_owned()),
        }
    }
    requirements
}

pub fn has_bounds(requirement: &str) -> bool {
    parse(requirement).is_some_and(|(_, bounds)| !bounds.is_empty())
}

/// `None` where Ansible leaves the version out: for a URL or a path, and for a word such as `latest`.
pub fn with_version(requirement: &str, version: &str) -> Option<String> {
    parse(requirement)?;
    if version.starts_with(|c: char| c.is_ascii_digit()) {
        return Some(format!("{requirement}=={version}"));
    }
    OPERATORS.iter().any(|operator| version.starts_with(operator)).then(|| format!("{requirement}{version}"))
}

pub fn is_from_version_control(requirement: &str) -> bool {
    ["svn+", "git+", "hg+", "bzr+"].iter().any(|scheme| requirement.starts_with(scheme))
}

/// Whether a line of `pip list --format=freeze` meets it. `None` for a URL, a path or a version outside PEP 440.
pub fn is_met(requirement: &str, installed: &str) -> Option<bool> {
    let (name, bounds) = parse(requirement)?;
    let mut packages = installed.lines().filter_map(|line| line.split_once("=="));
    let Some((_, version)) = packages.find(|(known, _)| canonical(known) == canonical(name)) else {
        return Some(false);
    };
    if bounds.is_empty() {
        return Some(true);
    }
    let version: Version = version.trim().parse().ok()?;
    Some(bounds.parse::<VersionSpecifiers>().ok()?.contains(&version))
}

/// The project's name and its version bounds.
fn parse(requirement: &str) -> Option<(&str, &str)> {
    let text = requirement.split(';').next()?;
    let (name, rest) =
        text.split_at(text.find(|c: char| !c.is_ascii_alphanumeric() && !"-_.".contains(c)).unwrap_or(text.len()));
    let bounds = rest.split_once(']').map_or(rest, |(_, bounds)| bounds).trim();
    let is_file = name.starts_with('.') || [".whl", ".tar.gz", ".zip"].iter().any(|suffix| name.ends_with(suffix));
    (!is_file && (bounds.is_empty() || OPERATORS.iter().any(|operator| bounds.starts_with(operator))))
        .then_some((name, bounds))
}

fn canonical(name: &str) -> String {
    name.to_lowercase().split(['-', '_', '.']).filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-")
}

#[cfg(test)]
mod tests {
    #[test]
    fn requirements_are_judged_as_pep_440_says() {
        let cases = [
            ("my_app", Some(true)),
            ("other", Some(false)),
            ("My.App[extra]>=1.2,<2", Some(true)),
            ("my-app==1.10.0", Some(true)),
            ("my-app==1.*", Some(true)),
            ("my-app>1.10", Some(false)),
            ("my-app~=1.4", Some(true)),
            ("my-app~=1.4.0", Some(false)),
            ("my-app>=1.0rc1", Some(true)),
            ("my-app==1.10.post1", Some(false)),
            ("my-app>=new", None),
            ("app-1.0.whl", None),
            ("git+https://example.org/app", None),
        ];
        for (requirement, expected) in cases {
            assert_eq!(super::is_met(requirement, "my-app==1.10\n"), expected, "{requirement}");
        }
    }
}
