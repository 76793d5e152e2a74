//! `community.general.pam_limits`.

use std::path::Path;

use churten_params::{Params, Returned};
use rustix::fs::Access;

use super::{ends_with_whole_line, read_text, require, require_plain_lines};
use crate::files::{self, EditLock, directory_of, write_atomically};
use crate::{CheckMode, Context, Diff, Failure, Module, Reach, Success};

/// Keep a limit in a file of `pam_limits`.
#[derive(Params)]
pub struct PamLimits {
    /// A user, an `@group`, a range of ids or `*`.
    domain: String,
    /// Which of the two limits; `-` is both.
    #[param(choices = ["soft", "hard", "-"])]
    limit_type: String,
    /// What is limited.
    #[param(choices = [
        "core", "data", "fsize", "memlock", "nofile", "rss", "stack", "cpu", "nproc", "as", "maxlogins", "maxsyslogins",
        "priority", "locks", "sigpending", "msgqueue", "nice", "rtprio", "chroot",
    ])]
    limit_item: String,
    /// A number, or `unlimited`.
    value: String,
    /// Leave a limit that is higher.
    use_max: bool,
    /// Leave a limit that is lower.
    use_min: bool,
    /// Keep the old file under a name with the time in it.
    backup: bool,
    /// The file.
    #[param(default = "/etc/security/limits.conf")]
    dest: String,
    /// A comment for the end of the line.
    #[param(default = "")]
    comment: String,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Limit {
    At(i64),
    Unlimited,
}

/// The task's line in the file.
struct Found<'a> {
    index: usize,
    value: &'a str,
    limit: Limit,
}

impl Module for PamLimits {
    const CHECK_MODE: CheckMode = CheckMode::Full;
    const REACH: Reach = Reach::Files;
    const RETURNS: &'static [Returned] = &[];

    fn run(self, context: &Context) -> Result<Success, Failure> {
        require_plain_lines([&self.domain, &self.comment])?;
        require(!(self.use_max && self.use_min), "both `use_max` and `use_min` are set")?;
        let wanted = Limit::parse(&self.limit_item, &self.value)?;
        let path = Path::new(&self.dest);
        let _lock = EditLock::acquire(context, path)?;
        let before = read_text(context, path)?;
        let is_writable = context.at(directory_of(path)).allows(Access::WRITE_OK)
            && (before.is_none() || context.at(path).allows(Access::WRITE_OK));
        require(is_writable && !context.at(path).is_symlink(), "the file is a link, or cannot be written")?;
        let before = before.unwrap_or_default();

        let mut lines: Vec<&str> = before.split_inclusive('\n').collect();
        let found = self.find(&lines)?;
        if let Some(found) = found.as_ref().filter(|found| self.is_met_by(found, wanted)) {
            let diff = Diff::new(before.as_str(), before.as_str());
            return Ok(Success::unchanged().with("msg", lines[found.index]).with("diff", diff));
        }

        // Without a comment, the original gives the line the first one that it meets on any line.
        let has_comment = |line: &&str| !line.starts_with('#') && line.contains('#');
        require(!self.comment.is_empty() || !lines.iter().any(has_comment), "a line has a comment")?;
        require(ends_with_whole_line(&before), "the last line has no end")?;
        let line = self.line();
        match found {
            Some(found) => lines[found.index] = &line,
            None => lines.push(&line),
        }
        let after = lines.concat();
        let diff = Diff::new(before.as_str(), after.as_str());
        let mut outcome = Success::changed().with("msg", &line).with("diff", diff);
        if let Some(change) = context.change()? {
            if self.backup
                && let Some(backup) = files::backup(change, path)?
            {
                outcome.set("backup_file", backup);
            }
            write_atomically(change, path, after.as_bytes())?;
        }
        Ok(outcome)
    }
}

impl PamLimits {
    /// A bad value on any line is an error of the original's.
    fn find<'a>(&self, lines: &[&'a str]) -> Result<Option<Found<'a>>, Failure> {
        let mut found = None;
        for (index, line) in lines.iter().enumerate() {
            let fields: Vec<&str> = line.split('#').next().unwrap_or_default().split_whitespace().collect();
            let [domain, kind, item, value] = fields[..] else { continue };
            let limit = Limit::parse(item, value)?;
            if [domain, kind, item] == [&self.domain, &self.limit_type, &self.limit_item] {
                require(found.is_none(), "the file has the limit twice")?;
                found = Some(Found { index, value, limit });
            }
        }
        Ok(found)
    }

    fn is_met_by(&self, found: &Found, wanted: Limit) -> bool {
        found.value == self.value || self.use_max && found.limit >= wanted || self.use_min && found.limit <= wanted
    }

    fn line(&self) -> String {
        let comment = if self.comment.is_empty() { String::new() } else { format!("\t#{}", self.comment) };
        format!("{}\t{}\t{}\t{}{comment}\n", self.domain, self.limit_type, self.limit_item, self.value)
    }
}

impl Limit {
    /// As in the original, -1 is the highest even of priorities.
    fn parse(item: &str, value: &str) -> Result<Self, Failure> {
        let is_priority = matches!(item, "nice" | "priority");
        let allowed = if is_priority { -20..=19 } else { 0..=i64::MAX };
        match (value, value.parse::<i64>()) {
            ("-1", _) => Ok(Limit::Unlimited),
            ("unlimited" | "infinity", _) if !is_priority => Ok(Limit::Unlimited),
            (_, Ok(number)) if allowed.contains(&number) && number.to_string() == value => Ok(Limit::At(number)),
            _ => Err(Failure::unsupported("a limit is not a plain number in its range")),
        }
    }
}
