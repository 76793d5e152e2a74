//! Host patterns, and the limit of a run.

use std::path::Path;
use std::str::FromStr;

use churten_config::Reaction;
use churten_pystd::random::Random;
use churten_pystd::{fnmatch, re};
use churten_source::{Category, Diagnostic, Result, notices};
use churten_value::Text;
use foldhash::HashSet;

use crate::address::is_number;
use crate::{Address, GroupId, HostId, Inventory};

/// The order in which a play takes its hosts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Order {
    #[default]
    Inventory,
    ReverseInventory,
    Sorted,
    ReverseSorted,
    Shuffle,
}

impl FromStr for Order {
    type Err = Diagnostic;

    fn from_str(name: &str) -> Result<Self> {
        Ok(match name {
            "inventory" => Self::Inventory,
            "reverse_inventory" => Self::ReverseInventory,
            "sorted" => Self::Sorted,
            "reverse_sorted" => Self::ReverseSorted,
            "shuffle" => Self::Shuffle,
            _ => {
                return Err(Diagnostic::error(format!(
                    "{name} is no `order`: use inventory, reverse_inventory, sorted, reverse_sorted or shuffle"
                ))
                .category(Category::Options)
                .help("use inventory, reverse_inventory, sorted, reverse_sorted or shuffle"));
            }
        })
    }
}

impl Inventory {
    /// The hosts that `patterns` select within the limit. Each may be several, joined by commas or colons.
    pub fn select(&self, patterns: &[impl AsRef<str>]) -> Result<Vec<HostId>> {
        let mut hosts = self.select_unlimited(patterns)?;
        if !self.limit.is_empty() {
            let within = self.within_limit.get_or_init(|| self.mark_limit()).as_ref().map_err(Diagnostic::clone)?;
            hosts.retain(|host| within[host.index()]);
        }
        Ok(hosts)
    }

    /// Like [`Inventory::select`], whatever the limit is.
    pub fn select_unlimited(&self, patterns: &[impl AsRef<str>]) -> Result<Vec<HostId>> {
        if patterns.is_empty() {
            return Ok(Vec::new());
        }
        self.evaluate(&patterns.iter().flat_map(|pattern| split_patterns(pattern.as_ref())).collect::<Vec<_>>())
    }

    /// Applies `--limit`, in which `@file` stands for the lines of a file.
    pub fn set_limit(&mut self, limit: &str) -> Result<()> {
        self.limit.clear();
        self.within_limit.take();
        for pattern in split_patterns(limit) {
            match pattern.strip_prefix('@') {
                Some(path) => self.limit.extend(read_limit(Path::new(path))?),
                None => self.limit.push(pattern.to_owned()),
            }
        }
        Ok(())
    }

    /// Puts selected hosts in a play's order.
    pub fn arrange(&self, hosts: &mut [HostId], order: Order) {
        if matches!(order, Order::Sorted | Order::ReverseSorted) {
            hosts.sort_by_key(|&host| self.host(host).name());
        }
        match order {
            Order::Inventory | Order::Sorted => {}
            Order::ReverseInventory | Order::ReverseSorted => hosts.reverse(),
            Order::Shuffle => Random::from_magnitude(&getrandom::u64().unwrap_or(0).to_be_bytes()).shuffle(hosts),
        }
    }

    fn mark_limit(&self) -> Result<Vec<bool>> {
        let mut within = vec![false; self.host_capacity()];
        let hosts = self.evaluate(&self.limit.iter().map(String::as_str).collect::<Vec<_>>())?;
        hosts.into_iter().for_each(|host| within[host.index()] = true);
        Ok(within)
    }

    /// Unions come first, then `&` and `!`, wherever they are written.
    fn evaluate(&self, patterns: &[&str]) -> Result<Vec<HostId>> {
        let (filters, mut unions): (Vec<&str>, _) =
            patterns.iter().partition(|pattern| pattern.starts_with(['&', '!']));
        if unions.is_empty() {
            unions.push("all");
        }
        let mut hosts = Vec::new();
        for pattern in unions {
            match self.listed_host(pattern) {
                Some(host) => hosts.push(host),
                None => hosts.extend(self.subscripted(pattern)?),
            }
        }
        let mut dropped = HashSet::default();
        for filter in filters {
            let named = self.subscripted(&filter[1..])?;
            if filter.starts_with('!') {
                dropped.extend(named);
            } else {
                let named: HashSet<HostId> = named.into_iter().collect();
                hosts.retain(|host| named.contains(host));
            }
        }
        hosts.retain(|&host| dropped.insert(host));
        Ok(hosts)
    }

    fn subscripted(&self, pattern: &str) -> Result<Vec<HostId>> {
        let Some((base, subscript)) = Subscript::split(pattern) else { return self.matching(pattern) };
        let hosts = self.matching(base)?;
        match subscript {
            _ if hosts.is_empty() => Ok(hosts),
            // Ansible takes an end of 0 for none.
            Subscript::Range(first, 0) => Ok(hosts.get(first).copied().into_iter().collect()),
            Subscript::Range(first, last) => Ok(hosts.into_iter().take(last.saturating_add(1)).skip(first).collect()),
            Subscript::Index(index) => {
                let index = if index < 0 { hosts.len().checked_add_signed(index) } else { Some(index.unsigned_abs()) };
                let host = index.and_then(|index| hosts.get(index)).map(|&host| vec![host]);
                host.ok_or_else(|| Diagnostic::error(format!("the subscript in '{pattern}' selects no host")))
            }
        }
    }

    fn matching(&self, pattern: &str) -> Result<Vec<HostId>> {
        let (groups, named): (Vec<GroupId>, Vec<HostId>) = match Wildcard::parse(pattern)? {
            Some(wildcard) => (
                wildcard.select(self.groups(), |group| self.group(group).name())?,
                wildcard.select(self.hosts().iter().copied(), |host| self.host(host).name())?,
            ),
            None => {
                let group = self.find_group(pattern);
                let host = self.find_host(pattern).filter(|_| group.is_none() || pattern.contains('.'));
                (group.into_iter().collect(), host.into_iter().collect())
            }
        };
        if groups.is_empty() && named.is_empty() {
            self.mismatch(pattern)?;
        }
        Ok(groups.into_iter().flat_map(|group| self.members(group).iter().copied()).chain(named).collect())
    }

    fn mismatch(&self, pattern: &str) -> Result<()> {
        // Upstream's `ansible-inventory` target matches on these words.
        let message = format!("Could not match supplied host pattern, ignoring: {pattern}");
        match self.config.inventory.pattern_mismatch {
            Reaction::Error => return Err(Diagnostic::error(message)),
            Reaction::Warning => notices::warn(Diagnostic::warning(message)),
            Reaction::Ignore => {}
        }
        Ok(())
    }
}

/// The single patterns in `text`. Colons part them only where there is no comma and the whole is no address.
pub fn split_patterns(text: &str) -> Vec<&str> {
    let mut in_brackets = false;
    let is_separator = |c: char| {
        in_brackets = (in_brackets || c == '[') && c != ']';
        !in_brackets && (c == ':' || c.is_whitespace())
    };
    let parts: Vec<&str> = match text {
        _ if text.contains(',') => text.split(',').collect(),
        _ if Address::parse(text).is_some() => vec![text],
        _ => text.split(is_separator).collect(),
    };
    parts.into_iter().map(str::trim).filter(|part| !part.is_empty()).collect()
}

fn read_limit(path: &Path) -> Result<Vec<String>> {
    let shown = path.display();
    if path.is_dir() {
        // Upstream's `inventory` target matches on "must be a file".
        return Err(Diagnostic::error(format!(
            "what follows `@` in a limit must be a file, and {shown} is a directory"
        )));
    }
    let text = churten_source::read_file(path)
        .map(|bytes| Text::from_bytes(&bytes))
        .map_err(|cause| Diagnostic::error(format!("cannot read the limit's file {shown}: {cause}")))?;
    let lines = text.trim_start_matches('\u{feff}').lines().map(str::trim);
    Ok(lines.filter(|line| !line.is_empty()).map(String::from).collect())
}

enum Subscript {
    Index(isize),
    /// Both ends are included.
    Range(usize, usize),
}

impl Subscript {
    fn split(pattern: &str) -> Option<(&str, Self)> {
        let (base, inside) = pattern.strip_suffix(']')?.rsplit_once('[')?;
        if base.is_empty() || base.starts_with('~') {
            return None;
        }
        if is_number(inside.strip_prefix('-').unwrap_or(inside)) {
            return Some((base, Self::Index(inside.parse().ok()?)));
        }
        let (first, last) = inside.split_once([':', '-'])?;
        let range = Self::Range(first.parse().ok()?, if last.is_empty() { usize::MAX } else { last.parse().ok()? });
        if inside.contains('-') {
            notices::warn(Diagnostic::warning("a subscript's range is written [x:y], not [x-y]"));
        }
        Some((base, range))
    }
}

enum Wildcard {
    Glob(fnmatch::Pattern),
    Regex(re::Regex),
}

impl Wildcard {
    fn parse(pattern: &str) -> Result<Option<Self>> {
        let Some(expression) = pattern.strip_prefix('~') else {
            return Ok(fnmatch::has_magic(pattern).then(|| Self::Glob(fnmatch::Pattern::new(pattern))));
        };
        let regex = re::compile(expression, re::Flags::NONE).map_err(|cause| invalid(expression, &cause))?;
        Ok(Some(Self::Regex(regex)))
    }

    fn select<'a, T: Copy>(&self, all: impl Iterator<Item = T>, name: impl Fn(T) -> &'a Text) -> Result<Vec<T>> {
        all.filter_map(|one| self.matches(name(one)).map(|fits| fits.then_some(one)).transpose()).collect()
    }

    /// A search that is given up is an error, or else `!~pattern` would leave hosts in.
    fn matches(&self, name: &str) -> Result<bool> {
        Ok(match self {
            Self::Glob(glob) => glob.matches(name),
            Self::Regex(regex) => regex.match_start(name).map_err(|cause| invalid(regex.pattern(), &cause))?.is_some(),
        })
    }
}

fn invalid(expression: &str, cause: &re::Error) -> Diagnostic {
    Diagnostic::error(format!("Invalid host list pattern: ~{expression}")).note(cause.to_string())
}
