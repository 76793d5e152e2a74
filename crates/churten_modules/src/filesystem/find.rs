//! The `find` module.

use std::collections::HashMap;
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use churten_params::{Choice, Params, RawMode, Returned, returns};
use churten_pystd::codec::Codec;
use churten_pystd::path::{basename, normpath, realpath};
use churten_pystd::re::{Flags, Regex};
use churten_pystd::{fnmatch, text};
use churten_value::{Map, Value, bytes, repr};

use super::edit::pattern;
use super::stat::{DESCRIPTION, describe};
use crate::files::{Algorithm, Listing, Status, reason, resolve_mode};
use crate::{CheckMode, Context, Failure, Module, Reach, Success, accounts};

const AGE_UNITS: &[(char, i64)] = &[('s', 1), ('m', 60), ('h', 3600), ('d', 86_400), ('w', 604_800)];
const SIZE_UNITS: &[(char, i64)] = &[('b', 1), ('k', 1 << 10), ('m', 1 << 20), ('g', 1 << 30), ('t', 1 << 40)];

/// List the files that meet all of some conditions.
#[derive(Params)]
pub struct Find {
    /// The directories to look in.
    #[param(alias = "name", alias = "path")]
    paths: Vec<PathBuf>,
    /// Wildcards, of which a file's name must fit one.
    #[param(alias = "pattern", default = [])]
    patterns: Vec<String>,
    /// Wildcards that a file's name must not fit.
    #[param(alias = "exclude")]
    excludes: Option<Vec<String>>,
    /// `patterns` and `excludes` are regular expressions, matched from the start of the name.
    use_regex: bool,
    /// A regular expression that must match at the start of one of a file's lines.
    contains: Option<String>,
    /// `contains` may match anywhere in the file.
    read_whole_file: bool,
    /// The encoding of the files, for `contains`.
    encoding: Option<String>,
    /// The kind of file to list.
    #[param(default = "file")]
    file_type: Kind,
    /// At least this old, such as `2d`, or if negative at most. The units are s, m, h, d and w.
    age: Option<String>,
    /// The time that `age` is measured from.
    #[param(default = "mtime")]
    age_stamp: Stamp,
    /// At least this large, such as `10m`, or if negative at most. The units are b, k, m, g and t.
    size: Option<String>,
    /// The permissions to look for, in quoted octal digits or symbolic.
    mode: Option<Value>,
    /// `mode` must be equal. If false, one bit in common is enough.
    #[param(default = true)]
    exact_mode: bool,
    /// Also look in the directories below.
    recurse: bool,
    /// How many levels to look at.
    depth: Option<i64>,
    /// Also list names that start with a dot.
    hidden: bool,
    /// Also look in directories that links point to.
    follow: bool,
    /// Stop after this many matches.
    limit: Option<i64>,
    /// Read each file for its `checksum`.
    get_checksum: bool,
    /// The kind of checksum.
    #[param(alias = "checksum", alias = "checksum_algo", default = "sha1")]
    checksum_algorithm: Algorithm,
}

#[derive(Choice, Clone, Copy, PartialEq)]
enum Kind {
    Any,
    Directory,
    File,
    Link,
}

#[derive(Choice, Clone, Copy)]
enum Stamp {
    Atime,
    Ctime,
    Mtime,
}

impl Module for Find {
    const CHECK_MODE: CheckMode = CheckMode::Full;
    const REACH: Reach = Reach::Host;
    const RETURNS: &'static [Returned] = returns! {
        files: [(DESCRIPTION)],
        matched: int,
        examined: int,
        /// Why each of these paths could not be looked at.
        skipped_paths: (map str),
    };

    fn run(self, context: &Context) -> Result<Success, Failure> {
        let mut search = Search::new(&self, context)?;
        for root in &self.paths {
            context.needs_real(root);
            if let Err(failure) = search.walk(root) {
                context.cancel().check()?;
                context.warn(format!(
                    "Skipped '{}' path due to this access issue: {}\n",
                    root.display(),
                    failure.message()
                ));
                search.skipped.insert(root, failure.message());
                search.warned = true;
            }
        }
        let message = match (search.warned, search.is_full()) {
            // Upstream's `find` target matches on these words.
            (true, _) => "Not all paths examined, check warnings for details",
            (false, true) => "Limit of matches reached",
            (false, false) => "All paths examined",
        };
        Ok(Success::unchanged()
            .with("matched", search.files.len())
            .with("files", search.files)
            .with("examined", search.examined)
            .with("skipped_paths", search.skipped)
            .with("msg", message))
    }
}

enum NamePattern {
    Wildcard(fnmatch::Pattern),
    Regex(Regex),
}

struct Search<'a> {
    find: &'a Find,
    context: &'a Context,
    patterns: Vec<NamePattern>,
    excludes: Vec<NamePattern>,
    age: Option<i64>,
    size: Option<i64>,
    mode: Option<u32>,
    now: f64,
    /// The names of the ids seen so far, since looking one up may start `getent`.
    users: HashMap<u32, Option<String>>,
    groups: HashMap<u32, Option<String>>,
    files: Vec<Map>,
    examined: usize,
    skipped: Map,
    warned: bool,
}

impl<'a> Search<'a> {
    fn new(find: &'a Find, context: &'a Context) -> Result<Self, Failure> {
        if let Some(limit) = find.limit.filter(|limit| *limit <= 0) {
            return Err(Failure::new(format!(
                "`limit` takes a number above 0, not {limit}: leave it out to find everything"
            )));
        }
        let compile = |name, texts: &[String]| -> Result<Vec<NamePattern>, Failure> {
            let one = |text: &String| match find.use_regex {
                true => pattern(name, text, Flags::NONE).map(NamePattern::Regex),
                false => Ok(NamePattern::Wildcard(fnmatch::Pattern::new(text))),
            };
            texts.iter().map(one).collect()
        };
        Ok(Search {
            find,
            context,
            patterns: compile("patterns", &find.patterns)?,
            excludes: compile("excludes", find.excludes.as_deref().unwrap_or_default())?,
            age: find.age.as_deref().map(|age| quantity("age", age, AGE_UNITS)).transpose()?,
            size: find.size.as_deref().map(|size| quantity("size", size, SIZE_UNITS)).transpose()?,
            mode: find.mode.as_ref().filter(|mode| mode.is_truthy()).map(wanted_mode).transpose()?,
            now: SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs_f64(),
            users: HashMap::new(),
            groups: HashMap::new(),
            files: Vec::new(),
            examined: 0,
            skipped: Map::new(),
            warned: false,
        })
    }

    fn is_full(&self) -> bool {
        self.find.limit.is_some_and(|limit| self.files.len() as i64 >= limit)
    }

    fn walk(&mut self, root: &Path) -> Result<(), Failure> {
        if !root.is_dir() {
            return Err(Failure::new(format!("'{}' is not a directory", root.display())));
        }
        let contents = self.content_test()?;
        // The real directories that lead to the current one. A link back to one of them would never end.
        let mut above = Vec::new();
        let mut pending = vec![(root.to_owned(), 1)];
        while let Some((directory, depth)) = pending.pop().filter(|_| !self.is_full()) {
            self.context.cancel().check()?;
            let listing = Listing::of(&directory).unwrap_or_else(|error| {
                self.skip(&directory, &error);
                Listing::default()
            });
            self.examined += listing.files.len() + listing.directories.len();
            if self.find.depth.is_some_and(|most| most != 0 && depth > most) {
                continue;
            }
            for path in listing.files.iter().chain(&listing.directories) {
                if !self.is_full() {
                    self.examine(&normpath(&bytes::from_path(path)), contents.as_ref())?;
                }
            }
            above.truncate(depth as usize - 1);
            above.extend(self.find.follow.then(|| realpath(&directory)));
            let enters =
                |path: &PathBuf| if self.find.follow { !above.contains(&realpath(path)) } else { !path.is_symlink() };
            let below = listing.directories.into_iter().rev().filter(|path| self.find.recurse && enters(path));
            pending.extend(below.map(|path| (path, depth + 1)));
        }
        Ok(())
    }

    fn skip(&mut self, path: &Path, error: &std::io::Error) {
        let name = repr::string(&bytes::from_path(path));
        self.skipped.insert(path, format!("[Errno {}] {}: {name}", error.raw_os_error().unwrap_or(0), reason(error)));
    }

    fn content_test(&self) -> Result<Option<(Regex, Codec)>, Failure> {
        let Some(contains) = &self.find.contains else { return Ok(None) };
        let codec = Codec::named(self.find.encoding.as_deref().unwrap_or("utf-8"));
        Ok(Some((pattern("contains", contains, Flags::NONE)?, codec.map_err(|error| Failure::new(error.to_string()))?)))
    }

    fn examine(&mut self, path: &str, contents: Option<&(Regex, Codec)>) -> Result<(), Failure> {
        let (name, path) = (basename(path), &bytes::to_path(path));
        let is_named = (self.patterns.is_empty() || fits(&self.patterns, name)?) && !fits(&self.excludes, name)?;
        if !is_named || name.starts_with('.') && !self.find.hidden {
            return Ok(());
        }
        let status = match path.symlink_metadata() {
            Ok(status) => Status::from(status),
            Err(error) => {
                self.context.warn(format!("Skipped entry '{}' due to access issue: {error}", path.display()));
                self.skip(path, &error);
                self.warned = true;
                return Ok(());
            }
        };
        let contents = contents.filter(|_| self.find.file_type == Kind::File);
        if !self.accepts(&status) || !contents.map_or(Ok(true), |(regex, codec)| self.contains(path, regex, codec))? {
            return Ok(());
        }
        let user = self.users.entry(status.uid).or_insert_with_key(|id| Some(accounts::user_by_id(*id)?.name));
        let group = self.groups.entry(status.gid).or_insert_with_key(|id| Some(accounts::group_by_id(*id)?.name));
        let mut description = describe(path, &status)
            .with("pw_name", user.as_deref().unwrap_or_default())
            .with("gr_name", group.as_deref().unwrap_or_default());
        if self.find.get_checksum && status.is_file() {
            description.insert("checksum", self.find.checksum_algorithm.of_file(path)?);
        }
        self.files.push(description);
        Ok(())
    }

    fn accepts(&self, status: &Status) -> bool {
        let is_kind = match self.find.file_type {
            Kind::Any => true,
            Kind::Directory => status.is_dir(),
            Kind::File => status.is_file(),
            Kind::Link => status.is_symlink(),
        };
        let time = match self.find.age_stamp {
            Stamp::Atime => status.atime,
            Stamp::Ctime => status.ctime,
            Stamp::Mtime => status.mtime,
        };
        let within =
            |amount: f64, bound: i64| if bound < 0 { amount <= -(bound as f64) } else { amount >= bound as f64 };
        let mode = status.mode & 0o7777;
        is_kind
            && self.age.is_none_or(|age| within(self.now - time, age))
            && self.size.is_none_or(|size| !status.is_file() || within(status.size as f64, size))
            && self.mode.is_none_or(|wanted| if self.find.exact_mode { mode == wanted } else { mode & wanted != 0 })
    }

    fn contains(&self, path: &Path, regex: &Regex, codec: &Codec) -> Result<bool, Failure> {
        // A log may be far larger than memory, and UTF-8 can be read a line at a time.
        if *codec == Codec::UTF8 && !self.find.read_whole_file {
            let (Ok(mut file), mut line) = (File::open(path).map(BufReader::new), Vec::new()) else { return Ok(false) };
            while file.read_until(b'\n', &mut line).is_ok_and(|length| length > 0) {
                if self.holds_match(path, &std::mem::take(&mut line), regex, codec)? {
                    return Ok(true);
                }
            }
            return Ok(false);
        }
        std::fs::read(path).map_or(Ok(false), |content| self.holds_match(path, &content, regex, codec))
    }

    fn holds_match(&self, path: &Path, content: &[u8], regex: &Regex, codec: &Codec) -> Result<bool, Failure> {
        let is_valid = *codec != Codec::UTF8 || str::from_utf8(content).is_ok();
        let Some(content) = codec.decode(content).ok().filter(|_| is_valid).map(text::universal_newlines) else {
            let encoding = self.find.encoding.as_deref().unwrap_or("utf-8 (Python default)");
            return Err(Failure::new(format!(
                "Failed to decode the file '{}' with encoding: {encoding}",
                path.display()
            )));
        };
        if self.find.read_whole_file {
            return Ok(regex.is_found(&content)?);
        }
        let first = content.split_inclusive('\n').find_map(|line| regex.match_start(line).transpose());
        Ok(first.transpose()?.is_some())
    }
}

fn fits(patterns: &[NamePattern], name: &str) -> Result<bool, Failure> {
    patterns.iter().try_fold(false, |found, pattern| match pattern {
        NamePattern::Wildcard(wildcard) => Ok(found || wildcard.matches(name)),
        NamePattern::Regex(regex) => Ok(found || regex.match_start(name)?.is_some()),
    })
}

/// A whole number with an optional unit, such as `-2d`.
fn quantity(name: &str, text: &str, units: &[(char, i64)]) -> Result<i64, Failure> {
    let lower = text.to_lowercase();
    let (number, factor) =
        units.iter().find_map(|(unit, factor)| Some((lower.strip_suffix(*unit)?, *factor))).unwrap_or((&lower, 1));
    let amount = number.parse::<i64>().ok().map(|number| number.saturating_mul(factor));
    amount.ok_or_else(|| Failure::new(format!("failed to process {name}")).with(name, text))
}

fn wanted_mode(mode: &Value) -> Result<u32, Failure> {
    let Some(text) = mode.as_str() else {
        let kind = mode.type_name();
        return Err(Failure::new(format!("`mode` takes a string, not {kind}: put it in quotes")));
    };
    resolve_mode(&RawMode::Text(text.to_owned()), 0, false).map_err(Failure::new)
}
