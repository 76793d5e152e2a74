//! The strings that must reach no output.

use std::borrow::Cow;
use std::cell::Cell;
use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{OnceLock, PoisonError, RwLock};

use aho_corasick::AhoCorasick;

/// What stands in output where a secret was.
pub const PLACEHOLDER: &str = "$REDACTED$";

struct Registry {
    /// In the order of registration, so that a peer can ask for the new ones.
    secrets: Vec<String>,
    known: BTreeSet<String>,
    /// Each secret as it is and as JSON spells it, with the secret's index.
    spellings: Vec<(String, usize)>,
    matcher: OnceLock<Option<AhoCorasick>>,
}

static ANY: AtomicBool = AtomicBool::new(false);
static REGISTRY: RwLock<Registry> = RwLock::new(Registry {
    secrets: Vec::new(),
    known: BTreeSet::new(),
    spellings: Vec::new(),
    matcher: OnceLock::new(),
});

thread_local! {
    static USES: Cell<usize> = const { Cell::new(0) };
}

impl Registry {
    /// Every occurrence, overlapping ones too, with the secret's index.
    fn occurrences(&self, text: &str) -> Vec<(Range<usize>, usize)> {
        let spellings = self.spellings.iter().map(|(spelling, _)| spelling);
        match self.matcher.get_or_init(|| AhoCorasick::new(spellings).ok()) {
            Some(matcher) => matcher
                .find_overlapping_iter(text)
                .map(|found| (found.range(), self.spellings[found.pattern().as_usize()].1))
                .collect(),
            // With more secrets than can be searched for, nothing is safe to show.
            None => vec![(0..text.len(), 0)],
        }
    }
}

fn read<T>(with: impl FnOnce(&Registry) -> T) -> T {
    with(&REGISTRY.read().unwrap_or_else(PoisonError::into_inner))
}

/// Says that something secret has been read, whether or not it can be masked as it is.
pub fn note_use() {
    USES.set(USES.get() + 1);
}

/// The result of `work`, and whether it read or registered a secret on this thread.
pub fn watch<T>(work: impl FnOnce() -> T) -> (T, bool) {
    let before = USES.get();
    (work(), USES.get() != before)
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
    registry.spellings.extend(spellings(secret).into_iter().map(|spelling| (spelling, index)));
    registry.secrets.push(secret.to_owned());
    registry.known.insert(secret.to_owned());
    registry.matcher = OnceLock::new();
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
    let start_of = |spelling: &str| {
        let earliest = (text.len() + 1).saturating_sub(spelling.len());
        (earliest..text.len()).find(|at| text.get(*at..).is_some_and(|end| spelling.starts_with(end)))
    };
    read(|registry| {
        registry.spellings.iter().filter_map(|(spelling, _)| start_of(spelling)).min().unwrap_or(text.len())
    })
}

/// Where `text` holds secrets, in order. Those that overlap or touch make one range.
pub fn ranges(text: &str) -> Vec<Range<usize>> {
    if !any() {
        return Vec::new();
    }
    let mut found = read(|registry| registry.occurrences(text));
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
