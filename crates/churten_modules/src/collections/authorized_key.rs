//! `ansible.posix.authorized_key`.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use churten_params::{Params, RawMode, Returned};
use rustix::process::{getegid, geteuid};

use super::{ends_with_whole_line, is_plain, read_text, require, require_plain_lines};
use crate::accounts::User;
use crate::files::{Content, EditLock, FileAttributes, Replacement, directory_of, selinux_enabled};
use crate::{Change, CheckMode, Context, Diff, Failure, Module, OrFail, Presence, Reach, Success};

/// Keep public keys in a user's `authorized_keys`, or out of it.
#[derive(Params)]
pub struct AuthorizedKey {
    /// Whose file it is.
    user: String,
    /// The keys, one on each line.
    key: String,
    /// The file, if it is not `.ssh/authorized_keys` in the user's home.
    path: Option<PathBuf>,
    /// Make the file's directory, and keep it private to the user.
    #[param(default = true)]
    manage_dir: bool,
    /// Whether the keys should be there.
    #[param(default = "present")]
    state: Presence,
    /// Options for each key, in place of its own.
    key_options: Option<String>,
    /// Remove every other line.
    exclusive: bool,
    /// A comment for each key, in place of its own.
    comment: Option<String>,
    /// For keys that are given as a URL.
    #[param(default = true)]
    validate_certs: bool,
    /// Write to the target of a link.
    follow: bool,
}

#[derive(Clone)]
struct Key {
    options: Vec<String>,
    algorithm: String,
    blob: String,
    comment: String,
}

#[derive(Clone)]
enum Line {
    Key(Key),
    /// A comment, or anything else that is no key, with its line break.
    Other(String),
}

impl Module for AuthorizedKey {
    const CHECK_MODE: CheckMode = CheckMode::Full;
    const REACH: Reach = Reach::Files;
    const RETURNS: &'static [Returned] = &[];

    fn run(self, context: &Context) -> Result<Success, Failure> {
        let keys = self.keys()?;
        let user = context.user_by_name(&self.user).ok_or_else(|| Failure::unsupported("there is no such user"))?;
        let named = self.path.clone().unwrap_or_else(|| Path::new(&user.home).join(".ssh/authorized_keys"));
        require(named.is_absolute(), "the path is relative")?;
        let file = if self.follow { context.at(&named).realpath() } else { named.clone() };

        let _lock = EditLock::acquire(context, &file)?;
        let before = read_text(context, &file)?.unwrap_or_default();
        let lines = before.split_inclusive('\n').map(Line::parse).collect::<Result<Vec<_>, _>>()?;
        let mut seen = HashSet::new();
        let has_repeats = !lines.iter().all(|line| seen.insert(line.identity()));
        let mut outcome = self.outcome(&file);
        let Some(after) = self.edited(lines.clone(), &keys) else { return Ok(outcome) };

        require(!has_repeats && ends_with_whole_line(&before), "the file repeats a line, or its last has no end")?;
        let directory = directory_of(&named);
        self.require_usual_place(context, &user, directory, &file)?;
        if context.wants_diff() {
            outcome.set("diff", Diff::new(before, after.as_str()).headers(file.as_path(), file.as_path()));
        }
        if let Some(change) = context.change()? {
            self.write(change, &user, directory, &file, &after)?;
        }
        Ok(outcome)
    }
}

impl AuthorizedKey {
    /// The task's keys, with its options and comment.
    fn keys(&self) -> Result<Vec<Key>, Failure> {
        require(!self.key.starts_with("http") && !self.key.starts_with("file"), "the keys are at a URL")?;
        require(is_plain(&self.key), "the key has a control character")?;
        require_plain_lines(self.key_options.iter().chain(&self.comment))?;
        let mut keys = Vec::new();
        for line in self.key.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
            let Line::Key(mut key) = Line::parse(line)? else { return Err(Failure::unsupported("a line is no key")) };
            if let Some(options) = &self.key_options {
                key.options = split_options(options)?;
            }
            if let Some(comment) = &self.comment {
                key.comment.clone_from(comment);
            }
            keys.push(key);
        }
        Ok(keys)
    }

    /// The file's new text, if it has to change. A key whose options or comment change moves to the end.
    fn edited(&self, mut lines: Vec<Line>, keys: &[Key]) -> Option<String> {
        let mut is_changed = false;
        for key in keys {
            let found = lines.iter().rfind(|line| line.identity() == key.blob);
            let is_as_wanted = match (self.state, found) {
                (Presence::Present, Some(Line::Key(found))) => found.means_the_same_as(key),
                (Presence::Present, _) => false,
                (Presence::Absent, found) => found.is_none(),
            };
            if !is_as_wanted {
                is_changed = true;
                lines.retain(|line| line.identity() != key.blob);
                lines.extend((self.state == Presence::Present).then(|| Line::Key(key.clone())));
            }
        }
        if self.exclusive && self.state == Presence::Present {
            let count = lines.len();
            lines.retain(|line| keys.iter().any(|key| key.blob == line.identity()));
            is_changed |= lines.len() != count;
        }
        is_changed.then(|| lines.iter().map(Line::to_text).collect())
    }

    fn require_usual_place(
        &self,
        context: &Context,
        user: &User,
        directory: &Path,
        file: &Path,
    ) -> Result<(), Failure> {
        require(!context.at(directory).is_symlink() && !context.at(file).is_symlink(), "the path is a link")?;
        let is_own = (geteuid().as_raw(), getegid().as_raw()) == (user.uid, user.gid);
        require(is_own || geteuid().is_root(), "the file is another user's")?;
        if self.manage_dir && !context.at(directory).is_dir() {
            require(context.at(directory_of(directory)).is_dir(), "the home directory is missing")?;
            require(!selinux_enabled(), "the new directory needs a label")?;
        }
        Ok(())
    }

    fn write(&self, change: Change, user: &User, directory: &Path, file: &Path, text: &str) -> Result<(), Failure> {
        let private = |mode: &str| FileAttributes {
            owner: Some(user.uid.to_string()),
            group: Some(user.gid.to_string()),
            mode: Some(RawMode::Text(mode.into())),
            ..FileAttributes::default()
        };
        let create = |path: &Path| change.create_dir_all(path).or_fail(|| format!("Cannot make {}", path.display()));
        if self.manage_dir {
            create(directory)?;
            private("0700").ensure(change.context(), directory)?;
        }
        create(directory_of(file))?;
        Replacement::new(file, &private("0600")).install(change, Content::Bytes(text.as_bytes())).map(drop)
    }

    /// The result repeats the parameters.
    fn outcome(&self, file: &Path) -> Success {
        Success::unchanged()
            .with("user", &self.user)
            .with("key", &self.key)
            .with("path", self.path.as_deref())
            .with("manage_dir", self.manage_dir)
            .with("state", if self.state == Presence::Present { "present" } else { "absent" })
            .with("key_options", self.key_options.as_deref())
            .with("exclusive", self.exclusive)
            .with("comment", self.comment.as_deref())
            .with("validate_certs", self.validate_certs)
            .with("follow", self.follow)
            .with("keyfile", file)
    }
}

impl Line {
    fn parse(text: &str) -> Result<Self, Failure> {
        require(!text.contains("\\#"), "a line has an escaped `#`")?;
        let words: Vec<&str> = text.split_whitespace().collect();
        let Some(start) = words.iter().position(|word| is_algorithm(word)).filter(|_| words[0] != "#") else {
            return Ok(Line::Other(text.to_owned()));
        };
        let (options, [algorithm, blob, comment @ ..]) = words.split_at(start) else {
            return Err(Failure::unsupported("a key is cut short"));
        };
        Ok(Line::Key(Key {
            options: split_options(&options.join(" "))?,
            algorithm: (*algorithm).to_owned(),
            blob: (*blob).to_owned(),
            comment: comment.join(" "),
        }))
    }

    fn identity(&self) -> &str {
        match self {
            Line::Key(key) => &key.blob,
            Line::Other(text) => text,
        }
    }

    fn to_text(&self) -> String {
        match self {
            Line::Key(Key { options, algorithm, blob, comment }) => {
                let space = if options.is_empty() { "" } else { " " };
                format!("{}{space}{algorithm} {blob} {comment}\n", options.join(","))
            }
            Line::Other(text) => text.clone(),
        }
    }
}

impl Key {
    /// The order of options counts only among those of one name.
    fn means_the_same_as(&self, other: &Key) -> bool {
        let [ours, theirs] = [self, other].map(|key| {
            let mut options: Vec<&String> = key.options.iter().collect();
            options.sort_by_key(|option| option.split('=').next());
            (options, &key.algorithm, &key.comment)
        });
        ours == theirs
    }
}

/// Splits at the commas that are outside quotes.
fn split_options(text: &str) -> Result<Vec<String>, Failure> {
    if text.is_empty() {
        return Ok(Vec::new());
    }
    let mut open_quote = None;
    let is_separator = |letter: char| {
        match open_quote {
            None if letter == '"' || letter == '\'' => open_quote = Some(letter),
            Some(quote) if letter == quote => open_quote = None,
            _ => {}
        }
        letter == ',' && open_quote.is_none()
    };
    let options: Vec<String> = text.split(is_separator).map(String::from).collect();
    require(open_quote.is_none() && !options.iter().any(String::is_empty), "a key's options are malformed")?;
    Ok(options)
}

/// Whether OpenSSH has a kind of key, or of certificate, by this name.
fn is_algorithm(word: &str) -> bool {
    const STANDARD: [&str; 8] = [
        "ssh-ed25519",
        "ssh-rsa",
        "ssh-dss",
        "rsa-sha2-256",
        "rsa-sha2-512",
        "ecdsa-sha2-nistp256",
        "ecdsa-sha2-nistp384",
        "ecdsa-sha2-nistp521",
    ];
    const EXTENSIONS: [&str; 3] = ["sk-ssh-ed25519", "sk-ecdsa-sha2-nistp256", "ssh-xmss"];
    let Some(name) = word.strip_suffix("@openssh.com") else { return STANDARD.contains(&word) };
    match name.strip_suffix("-cert-v01") {
        Some(certified) => STANDARD.contains(&certified) || EXTENSIONS.contains(&certified),
        None => EXTENSIONS.contains(&name) || name == "webauthn-sk-ecdsa-sha2-nistp256",
    }
}
