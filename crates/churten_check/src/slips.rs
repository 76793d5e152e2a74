//! Telling a slip of the keyboard from another name.

/// The candidate that is one slip of the keyboard from `name`. Names that differ in a digit are usually different
/// things, such as `ipv4` and `ipv6`.
pub(crate) fn one_slip_from<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    const SHORTEST: usize = 4;
    let letters = |text: &str| text.replace(|c: char| c.is_ascii_digit(), "");
    let is_slip = |candidate: &&str| {
        candidate.len().abs_diff(name.len()) <= 1
            && candidate.len() >= SHORTEST
            && *candidate != name
            && (candidate.eq_ignore_ascii_case(name) || is_one_edit(name.as_bytes(), candidate.as_bytes()))
            && letters(name) != letters(candidate)
    };
    candidates.into_iter().filter(is_slip).min()
}

/// Whether a letter is added, dropped or changed, or two are swapped.
fn is_one_edit(one: &[u8], two: &[u8]) -> bool {
    let start = one.iter().zip(two).take_while(|(a, b)| a == b).count();
    let (one, two) = (&one[start..], &two[start..]);
    let end = one.iter().rev().zip(two.iter().rev()).take_while(|(a, b)| a == b).count();
    match (&one[..one.len() - end], &two[..two.len() - end]) {
        ([] | [_], [] | [_]) => true,
        ([a, b], [c, d]) => a == d && b == c,
        _ => false,
    }
}
