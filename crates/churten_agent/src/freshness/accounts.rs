//! The accounts on the way to an agent. Only their own lines count, so adding other users restarts nothing.

use std::sync::Arc;

use super::inputs::Inputs;

/// Name services that add nothing to an account that is in the files.
const KNOWN_SERVICES: [&str; 6] = ["files", "compat", "systemd", "mymachines", "altfiles", "sss"];

pub fn watch(inputs: &mut Inputs, uids: Vec<u32>) {
    let uids: Vec<_> = uids.iter().map(u32::to_string).collect();
    let passwd = String::from_utf8_lossy(&std::fs::read("/etc/passwd").unwrap_or_default()).into_owned();
    let accounts: Vec<_> = passwd.lines().filter(|line| uids.iter().any(|uid| uid == field(line, 2))).collect();
    if !uids.iter().all(|uid| accounts.iter().any(|line| uid == field(line, 2))) {
        // The account comes from a directory server.
        inputs.has_unknown = true;
    }
    let names: Vec<_> = accounts.iter().map(|line| field(line, 0).to_owned()).collect();
    let gids: Vec<_> = accounts.iter().map(|line| field(line, 3).to_owned()).collect();
    for name in &names {
        // Where `pam_faillock` counts failed attempts.
        inputs.watch(format!("/run/faillock/{name}"));
    }
    for path in ["/etc/passwd", "/etc/shadow"] {
        let names = names.clone();
        inputs.watch_excerpt(path, Arc::new(move |text| lines_of(text, &names)));
    }
    inputs.watch_excerpt("/etc/group", Arc::new(move |text| groups_of(text, &names, &gids)));

    inputs.watch("/etc/nsswitch.conf");
    let is_known = |service: &String| KNOWN_SERVICES.contains(&service.as_str());
    if !["passwd", "shadow", "group", "initgroups"].iter().all(|database| name_services(database).iter().all(is_known))
    {
        inputs.has_unknown = true;
    }
}

/// Where `nsswitch.conf` has a database looked up.
pub fn name_services(database: &str) -> Vec<String> {
    let text = std::fs::read_to_string("/etc/nsswitch.conf").unwrap_or_default();
    let lines =
        text.lines().filter_map(|line| line.split('#').next()?.trim().strip_prefix(database)?.strip_prefix(':'));
    let words = lines.flat_map(str::split_whitespace);
    words.filter(|word| !word.contains(['[', '=', ']'])).map(str::to_owned).collect()
}

fn field(line: &str, index: usize) -> &str {
    line.split(':').nth(index).unwrap_or_default()
}

/// With those of NIS, which may stand for any user.
fn lines_of(text: &str, names: &[String]) -> String {
    let is_wanted = |line: &&str| line.starts_with(['+', '-']) || names.iter().any(|name| name == field(line, 0));
    text.lines().filter(is_wanted).collect::<Vec<_>>().join("\n")
}

/// The name and id of each group that one of the users is in, without its other members.
fn groups_of(text: &str, names: &[String], primary_gids: &[String]) -> String {
    let mut groups = String::new();
    for line in text.lines() {
        let members: Vec<_> =
            field(line, 3).split(',').filter(|member| names.iter().any(|name| name == member)).collect();
        if !members.is_empty() || primary_gids.iter().any(|gid| gid == field(line, 2)) {
            groups += &format!("{}:{}:{}\n", field(line, 0), field(line, 2), members.join(","));
        }
    }
    groups
}
