//! Telling a typo from another name.

/// Shorter names are too often one letter from each other.
const SHORTEST: usize = 4;

/// The candidate that is one typo from `name`.
pub(crate) fn one_typo_from<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    candidates.into_iter().filter(|candidate| is_typo_of(name, candidate)).min()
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
