//! How often each word stands in the project, whatever it is used as.

use foldhash::HashMap;

use super::mentions::Mentions;
use super::words::is_word_character;

pub(crate) struct Vocabulary(HashMap<Box<str>, usize>);

impl Vocabulary {
    /// `web-servers` counts as a word, and so do `web` and `servers`.
    pub fn of(mentions: &Mentions) -> Self {
        let mut counts: HashMap<&str, usize> = HashMap::default();
        for (path, text) in mentions.texts() {
            let names = path.iter().rev().take(2).filter_map(|name| name.to_str());
            let words = names.chain([text]).flat_map(|text| text.split(|sign| !is_word_character(sign) && sign != '-'));
            for word in words.filter(|word| !word.is_empty()) {
                let parts = word.split('-').filter(|part| part.len() < word.len());
                parts.chain([word]).for_each(|word| *counts.entry(word).or_default() += 1);
            }
        }
        Self(counts.into_iter().map(|(word, count)| (word.into(), count)).collect())
    }

    pub fn count(&self, word: &str) -> usize {
        self.0.get(word).copied().unwrap_or_default()
    }

    /// Whether `name` has several words, of which one is not in `near` and stands on its own in the project. It then
    /// means something else, and is no slip for `near`.
    pub fn tells_apart(&self, name: &str, near: &str) -> bool {
        let is_new = |word: &&str| !near.split('_').any(|own| own == *word);
        name.contains('_') && name.split('_').filter(is_new).any(|word| self.count(word) > 0)
    }

    /// Those that stand in at least so many places.
    pub fn words(&self, fewest: usize) -> impl Iterator<Item = &str> {
        self.0.iter().filter(move |(_, count)| **count >= fewest).map(|(word, _)| &**word)
    }
}
