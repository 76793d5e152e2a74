//! Python's `pwd`, for the controller's own accounts. The agent must not use it, as it goes through NSS.

use churten_value::bytes;
use nix::unistd::{Uid, User};

/// The home directory of `user`. For an empty name, it is that of the user who runs this process.
pub fn home_of(user: &str) -> Option<String> {
    let home = if user.is_empty() { std::env::home_dir()? } else { User::from_name(user).ok()??.dir };
    Some(bytes::from_path(&home).into_owned())
}

pub fn name_of(uid: u32) -> Option<String> {
    Some(User::from_uid(Uid::from_raw(uid)).ok()??.name)
}
