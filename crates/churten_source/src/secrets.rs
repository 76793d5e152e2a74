//! The strings that must reach no output.
//!
//! One automaton finds any number of secrets in a pass over the text, but it cannot take one more: it has to be built
//! anew. A loop that learns a secret and prints a line for each item would do that for each item. So the secrets are
//! kept in runs whose lengths are powers of two, each with an automaton that is built when it is first needed. Two
//! runs of one length merge, so a secret takes part in a logarithmic number of builds. The few newest, which do not yet
//! fill a run, are looked for one by one.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::ops::{Bound, Range};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{OnceLock, PoisonError, RwLock};

use aho_corasick::{AhoCorasick, AhoCorasickKind};

/// What stands in output where a secret was.
pub const PLACEHOLDER: &str = "$REDACTED$";

const SHORTEST_RUN: usize = 32;

struct Registry {
    /// In the order of registration, so that a peer can ask for the new ones.
    secrets: Vec<String>,
    known: BTreeSet<String>,
    /// Each secret as it is and as JSON spells it, with the secret's index.
    spellings: Vec<(String, usize)>,
    sorted_spellings: BTreeSet<String>,
    longest_spelling: usize,
    /// From the longest and oldest to the shortest.
    runs: Vec<Run>,
}

struct Run {
    spellings: Range<usize>,
    automaton: OnceLock<Option<AhoCorasick>>,
}

static ANY: AtomicBool = AtomicBool::new(false);
static REGISTRY: RwLock<Registry> = RwLock::new(Registry {
    secrets: Vec::new(),
    known: BTreeSet::new(),
    spellings: Vec::new(),
    sorted_spellings: BTreeSet::new(),
    longest_spelling: 0,
    runs: Vec::new(),
});

static USES: AtomicUsize = AtomicUsize::new(0);

impl Registry {
    fn add_spelling(&mut self, spelling: String, secret: usize) {
        self.longest_spelling = self.longest_spelling.max(spelling.len());
        self.sorted_spellings.insert(spelling.clone());
        self.spellings.push((spelling, secret));
        let mut newest = self.in_runs()..self.spellings.len();
        if newest.len() < SHORTEST_RUN {
            return;
        }
        while let Some(equal) = self.runs.pop_if(|run| run.spellings.len() == newest.len()) {
            newest.start = equal.spellings.start;
        }
        self.runs.push(Run { spellings: newest, automaton: OnceLock::new() });
    }

    /// How many spellings are in a run.
    fn in_runs(&self) -> usize {
        self.runs.last().map_or(0, |run| run.spellings.end)
    }

    /// Every occurrence, overlapping ones too, with the secret's index.
    fn occurrences(&self, text: &str) -> Vec<(Range<usize>, usize)> {
        let mut found = Vec::new();
        for run in &self.runs {
            let spellings = &self.spellings[run.spellings.clone()];
            let build = || {
                let patterns = spellings.iter().map(|(spelling, _)| spelling);
                AhoCorasick::builder().kind(Some(AhoCorasickKind::ContiguousNFA)).dense_depth(1).build(patterns).ok()
            };
            // With more secrets than can be searched for, nothing is safe to show.
            let Some(automaton) = run.automaton.get_or_init(build) else { return vec![(0..text.len(), 0)] };
            let matches = automaton.find_overlapping_iter(text);
            found.extend(matches.map(|it| (it.range(), spellings[it.pattern().as_usize()].1)));
        }
        for (spelling, secret) in self.spellings[self.in_runs()..].iter().filter(|(it, _)| it.len() <= text.len()) {
            let mut from = 0;
            while let Some(offset) = text[from..].find(spelling.as_str()) {
                found.push((from + offset..from + offset + spelling.len(), *secret));
                from = text.ceil_char_boundary(from + offset + 1);
            }
        }
        found
    }

    /// Whether `text` is the start of a spelling, and not the whole of it.
    fn is_unfinished(&self, text: &str) -> bool {
        let mut later = self.sorted_spellings.range::<str, _>((Bound::Excluded(text), Bound::Unbounded));
        later.next().is_some_and(|spelling| spelling.starts_with(text))
    }
}

fn read<T>(with: impl FnOnce(&Registry) -> T) -> T {
    with(&REGISTRY.read().unwrap_or_else(PoisonError::into_inner))
}

/// Says that something secret has been read, whether or not it can be masked as it is.
pub fn note_use() {
    USES.fetch_add(1, Ordering::Relaxed);
}

/// The result of `work`, and whether a secret was read or registered meanwhile. Other threads count too, which errs on
/// the side of hiding.
pub fn watch<T>(work: impl FnOnce() -> T) -> (T, bool) {
    let before = USES.load(Ordering::Relaxed);
    let result = work();
    (result, USES.load(Ordering::Relaxed) != before)
}

/// Masks `secret` in all output from now on. White space around it is not part of it.
pub fn register(secret: &str) {
    note_use();
    let secret = secret.trim_matches([' ', '\t', '\r', '\n']);
    if secret.is_empty() || read(|registry| registry.known.contains(secret)) {
        return;
    }
    let mut registry = REGISTRY.write().unwrap_or_else(PoisonError::into_inner);
    let index = registry.secrets.len();
    for spelling in spellings(secret) {
        registry.add_spelling(spelling, index);
    }
    registry.secrets.push(secret.to_owned());
    registry.known.insert(secret.to_owned());
    ANY.store(true, Ordering::Release);
}

fn spellings(secret: &str) -> BTreeSet<String> {
    let quoted = serde_json::Value::from(secret).to_string();
    let json = &quoted[1..quoted.len() - 1];
    let ascii_json = json.encode_utf16().map(|unit| match u8::try_from(unit) {
        Ok(byte) if byte < 0x7f => char::from(byte).to_string(),
        _ => format!("\\u{unit:04x}"),
    });
    BTreeSet::from([secret.to_owned(), json.to_owned(), ascii_json.collect()])
}

/// Whether any secret is registered.
pub fn any() -> bool {
    ANY.load(Ordering::Acquire)
}

/// The secrets registered after the first `seen`, oldest first.
pub fn since(seen: usize) -> Vec<String> {
    read(|registry| registry.secrets.get(seen..).unwrap_or_default().to_vec())
}

/// The secrets that occur in `text`, which are the only ones that its receiver may be told.
pub fn found_in(text: &str) -> Vec<String> {
    read(|registry| {
        let found: BTreeSet<usize> = registry.occurrences(text).into_iter().map(|(_, index)| index).collect();
        found.into_iter().filter_map(|index| registry.secrets.get(index).cloned()).collect()
    })
}

/// Where the end of `text` begins to look like the start of a secret. A stream must hold back from there.
pub fn unfinished_from(text: &str) -> usize {
    read(|registry| {
        let mut starts = text.len().saturating_sub(registry.longest_spelling)..text.len();
        starts.find(|at| text.get(*at..).is_some_and(|end| registry.is_unfinished(end))).unwrap_or(text.len())
    })
}

/// Where `text` holds secrets, in order. Those that overlap or touch make one range.
pub fn ranges(text: &str) -> Vec<Range<usize>> {
    if !any() {
        return Vec::new();
    }
    let mut found = read(|registry| registry.occurrences(text));
    found.retain(|(range, _)| !is_in_placeholder(text, range));
    found.sort_by_key(|(range, _)| range.start);
    let mut merged: Vec<Range<usize>> = Vec::new();
    for (range, _) in found {
        match merged.last_mut() {
            Some(last) if range.start <= last.end => last.end = last.end.max(range.end),
            _ => merged.push(range),
        }
    }
    merged
}

/// A short secret may be part of the placeholder, and text that is masked twice must stay as it is.
fn is_in_placeholder(text: &str, range: &Range<usize>) -> bool {
    let mut starts = range.end.saturating_sub(PLACEHOLDER.len())..=range.start;
    starts.any(|start| text.as_bytes()[start..].starts_with(PLACEHOLDER.as_bytes()))
}

/// `text` with [`PLACEHOLDER`] for each secret.
pub fn mask(text: &str) -> Cow<'_, str> {
    mask_with(text, PLACEHOLDER)
}

pub fn mask_with<'a>(text: &'a str, placeholder: &str) -> Cow<'a, str> {
    let ranges = ranges(text);
    if ranges.is_empty() {
        return Cow::Borrowed(text);
    }
    let (mut masked, mut done) = (String::with_capacity(text.len()), 0);
    for range in ranges {
        masked.push_str(&text[done..range.start]);
        masked.push_str(placeholder);
        done = range.end;
    }
    Cow::Owned(masked + &text[done..])
}
