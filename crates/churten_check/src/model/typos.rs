//! Telling a typo from another name.

/// Shorter names are too often one letter from each other.
const SHORTEST: usize = 4;

/// The candidate that is one typo from `name`.
pub(crate) fn one_typo_from<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    candidates.into_iter().filter(|candidate| is_typo_of(name, candidate)).min()
}

/// Whether `name` differs from `candidate` in a word that other `names` have too, as `post_hook` does from `port_hook`
/// beside a `post_tasks`. Such a word is meant. A plural is as easily a slip.
pub(crate) fn differs_by_known_word<'a>(name: &str, candidate: &str, names: impl IntoIterator<Item = &'a str>) -> bool {
    let Some((word, other)) = name.split('_').zip(candidate.split('_')).find(|(one, two)| one != two) else {
        return false;
    };
    let is_other_word = name.matches('_').count() == candidate.matches('_').count()
        && word.contains(char::is_alphabetic)
        && !word.eq_ignore_ascii_case(other)
        && word.trim_end_matches('s') != other.trim_end_matches('s');
    is_other_word
        && names.into_iter().filter(|known| *known != name && known.split('_').any(|own| own == word)).count() > 1
}

/// Whether a letter is added, dropped or changed, two are swapped, or only the case differs. Names that differ in a
/// digit are usually different things, such as `ipv4` and `ipv6`.
fn is_typo_of(name: &str, candidate: &str) -> bool {
    if candidate.len().abs_diff(name.len()) > 1 || candidate.len().max(name.len()) < SHORTEST || candidate == name {
        return false;
    }
    if candidate.eq_ignore_ascii_case(name) {
        return true;
    }
    // One edit leaves one half of a name as it was, which rules out most of a project's names cheaply.
    let (bytes, half) = (candidate.as_bytes(), (candidate.len() - 1) / 2);
    if !name.as_bytes().starts_with(&bytes[..half]) && !name.as_bytes().ends_with(&bytes[bytes.len() - half..]) {
        return false;
    }
    let letters = |text: &str| text.replace(|c: char| c.is_ascii_digit(), "");
    strsim::osa_distance(name, candidate) == 1 && letters(name) != letters(candidate)
}
