//! Finding the name that somebody meant.

/// The candidate nearest to `name`, if it is near enough to be a typo.
pub fn did_you_mean<S: AsRef<str>>(name: &str, candidates: impl IntoIterator<Item = S>) -> Option<S> {
    let wanted = name.to_lowercase();
    let allowed = (wanted.chars().count() / 3).clamp(1, 4);
    let letters = letters_of(name);
    candidates
        .into_iter()
        .filter(|candidate| candidate.as_ref() != name && candidate.as_ref().len().abs_diff(name.len()) <= allowed)
        .filter(|candidate| fewest_edits(letters, candidate.as_ref()) <= allowed)
        .map(|candidate| (strsim::osa_distance(&wanted, &candidate.as_ref().to_lowercase()), candidate))
        .filter(|(distance, _)| *distance <= allowed && *distance < wanted.len())
        .min_by_key(|(distance, _)| *distance)
        .map(|(_, candidate)| candidate)
}

/// How often a name has each ASCII character, in either case.
type Letters = [i32; 128];

fn letters_of(name: &str) -> Letters {
    let mut letters = [0; 128];
    name.to_lowercase().bytes().filter(u8::is_ascii).for_each(|byte| letters[usize::from(byte)] += 1);
    letters
}

/// Each letter of `candidate` that the name lacks takes an edit. That rules out most of a large project's names at a
/// fraction of the cost of their distance.
fn fewest_edits(mut letters: Letters, candidate: &str) -> usize {
    let is_lacking = |byte: &u8| {
        let left = &mut letters[usize::from(byte.to_ascii_lowercase())];
        *left -= 1;
        *left < 0
    };
    candidate.bytes().filter(u8::is_ascii).filter(is_lacking).count()
}
