//! The user and the environment that tasks run with.

use churten_value::{Map, bytes, map};
use rustix::process::{getegid, geteuid, getgid, getuid};

use super::Host;
use crate::accounts;

pub fn environment(host: &Host) -> Map {
    let text = |word: std::ffi::OsString| bytes::from_path(word.as_ref()).into_owned();
    let mut variables: Map = host.context.env_vars().map(|(name, value)| (text(name), text(value))).collect();
    variables.extend(host.context.locale_corrections());
    map! { "env" => variables }
}

pub fn user(host: &Host) -> Map {
    let variables = ["LOGNAME", "USER", "LNAME", "USERNAME"].into_iter();
    let claimed = variables.filter_map(|name| host.context.env_text(name)).find(|name| !name.is_empty());
    let Some(user) = claimed.as_deref().and_then(accounts::user_by_name).or_else(accounts::current_user) else {
        return Map::new();
    };
    map! {
        "user_id" => claimed.unwrap_or(user.name),
        "user_uid" => user.uid,
        "user_gid" => user.gid,
        "user_gecos" => user.gecos,
        "user_dir" => user.home,
        "user_shell" => user.shell,
        "real_user_id" => getuid().as_raw(),
        "effective_user_id" => geteuid().as_raw(),
        "real_group_id" => getgid().as_raw(),
        "effective_group_id" => getegid().as_raw(),
    }
}
