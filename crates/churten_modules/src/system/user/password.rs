//! An account's password, its lock and its ageing.

use churten_params::{Choice, Params};

use crate::{Context, Failure, Program, accounts};

#[derive(Params)]
pub struct Password {
    /// The password's hash, as it goes into the shadow file.
    #[param(no_log)]
    password: Option<String>,
    /// Whether `password` also replaces the password of an existing account.
    #[param(default = "always")]
    update_password: Update,
    /// Lock or unlock the password. Other ways of logging in stay as they are.
    password_lock: Option<bool>,
    /// The least number of days between two changes of the password.
    password_expire_min: Option<i64>,
    /// The number of days after which the password must be changed.
    password_expire_max: Option<i64>,
    /// How many days before that the user is warned.
    password_expire_warn: Option<i64>,
    /// How many days after that the account is disabled.
    pub password_expire_account_disable: Option<i64>,
}

#[derive(Choice, PartialEq)]
enum Update {
    Always,
    OnCreate,
}

impl Password {
    pub fn is_given(&self) -> bool {
        self.password.is_some()
    }

    pub fn needs_shadow(&self) -> bool {
        self.is_given() || self.password_lock.is_some() || self.password_expire_account_disable.is_some()
    }

    pub fn check(&self, context: &Context) -> Result<(), Failure> {
        let Some(hash) = &self.password else { return Ok(()) };
        if !matches!(hash.as_str(), "" | "*" | "!" | "*************") && !looks_hashed(hash) {
            context
                .warn("`password` does not look like a hash, and is stored as it is: pass it through `password_hash`");
        }
        Ok(())
    }

    pub fn differs_from(&self, current: &str) -> bool {
        let differs = |hash: &String| hash.trim_start_matches('!') != current.trim_start_matches('!');
        self.update_password == Update::Always && self.password.as_ref().is_some_and(differs)
    }

    /// The option of `usermod` that locks or unlocks, if `current` needs it.
    pub fn lock_flag(&self, current: &str) -> Option<&'static str> {
        self.password_lock.filter(|lock| *lock != current.starts_with('!')).map(|lock| if lock { "-L" } else { "-U" })
    }

    /// `useradd -p` would show the hash to every user of the host, so it goes through `chpasswd`'s input.
    pub fn setter<'a>(&self, context: &'a Context, name: &str) -> Result<Option<Program<'a>>, Failure> {
        let Some(hash) = &self.password else { return Ok(None) };
        let lock = if self.password_lock == Some(true) { "!" } else { "" };
        chpasswd(context, name, &format!("{lock}{hash}")).map(Some)
    }

    /// BusyBox cannot lock or unlock, so the mark is part of the hash. A new account has no `current` one.
    pub fn busybox_setter<'a>(
        &self,
        context: &'a Context,
        name: &str,
        current: Option<&str>,
    ) -> Result<Option<Program<'a>>, Failure> {
        let is_asked = self.update_password == Update::Always && (self.is_given() || self.password_lock.is_some());
        let hash = self.password.as_deref().or(current.filter(|hash| !hash.is_empty())).unwrap_or("*");
        let was_locked = current.is_some_and(|hash| hash.starts_with('!'));
        let wanted = match (self.password_lock, hash.strip_prefix('!')) {
            // Without its mark, an empty hash would let anyone in.
            (Some(false), Some(unlocked)) if !unlocked.is_empty() => unlocked.to_owned(),
            (lock, None) if lock.unwrap_or(was_locked) => format!("!{hash}"),
            _ => hash.to_owned(),
        };
        let is_needed = current.is_none_or(|current| is_asked && current != wanted);
        is_needed.then(|| chpasswd(context, name, &wanted)).transpose()
    }

    /// The call of `chage` that the account needs, if any.
    pub fn ageing<'a>(&self, context: &'a Context, name: &str) -> Result<Option<Program<'a>>, Failure> {
        let wanted = [self.password_expire_min, self.password_expire_max, self.password_expire_warn];
        let Some(entry) = wanted.iter().any(Option::is_some).then(|| accounts::shadow(name)).flatten() else {
            return Ok(None);
        };
        let current = [entry.min_age, entry.max_age, entry.warning];
        let changes = [0, 1, 2].map(|index| wanted[index].filter(|days| *days != current[index].unwrap_or(-1)));
        if changes == [None; 3] {
            return Ok(None);
        }
        let [min, max, warning] = changes;
        Ok(Some(context.tool("chage")?.option("-m", min).option("-M", max).option("-W", warning).args(["--", name])))
    }
}

fn chpasswd<'a>(context: &'a Context, name: &str, hash: &str) -> Result<Program<'a>, Failure> {
    if hash.contains([':', '\n']) {
        return Err(
            Failure::new("The password must be a hash, which has no colon and no line break.").with("name", name)
        );
    }
    Ok(context.tool("chpasswd")?.arg("-e").stdin(format!("{name}:{hash}\n")))
}

/// Whether it has the form `$scheme$…$digest` of `crypt(5)`.
fn looks_hashed(text: &str) -> bool {
    let [_, scheme, .., digest] = text.split('$').collect::<Vec<_>>()[..] else { return false };
    let length = match scheme {
        "1" => 22,
        "5" | "y" => 43,
        "6" => 86,
        _ => digest.len(),
    };
    let is_encoded = digest.chars().all(|c| c.is_ascii_alphanumeric() || "./=".contains(c));
    is_encoded && digest.len() == length && !text.contains([':', '*', '!'])
}
