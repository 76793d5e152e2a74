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

/// Whether `name` is one typo from `candidate`, other than by a changed letter, or one more at either end. Those
/// give another word as easily.
pub(crate) fn is_slip_of_finger(name: &str, candidate: &str) -> bool {
    let changed = || name.bytes().zip(candidate.bytes()).filter(|(one, two)| one != two).count();
    is_typo_of(name, candidate)
        && name.get(..1) == candidate.get(..1)
        && !name.starts_with(candidate)
        && (name.len() != candidate.len() || changed() == 2)
}

/// Whether `name` is a slip of the finger for `candidate`, and not just another form of that word.
pub(crate) fn is_plain_slip(name: &str, candidate: &str) -> bool {
    is_slip_of_finger(name, candidate) && !is_other_form(name, candidate)
}

/// The candidate that has the words of `name` in another order.
pub(crate) fn reordered<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    fn words(name: &str) -> Vec<&str> {
        let mut words: Vec<&str> = name.split('_').collect();
        words.sort_unstable();
        words
    }
    let own = words(name);
    // `user_group` is another thing than `group_user`.
    let is_alike = |other: &&str| own.len() > 2 && other.len() == name.len() && *other != name && words(other) == own;
    candidates.into_iter().find(is_alike)
}

/// Whether `longer` is `shorter`, which has several words, with one more.
pub(crate) fn has_one_more_word(longer: &str, shorter: &str) -> bool {
    let words: Vec<&str> = longer.split('_').collect();
    let without = |position: usize| [&words[..position], &words[position + 1..]].concat().join("_");
    shorter.contains('_') && (0..words.len()).any(|position| without(position) == shorter)
}

/// Whether two names are what a renaming leaves: one has a word more, or another in one place.
pub(crate) fn are_one_word_apart(one: &str, two: &str) -> bool {
    let [first, second] = [one, two].map(|name| Vec::from_iter(name.split('_')));
    let differing = first.iter().zip(&second).filter(|(one, two)| one != two).count();
    (first.len() == second.len() && first.len() > 2 && differing == 1)
        || has_one_more_word(one, two)
        || has_one_more_word(two, one)
}

/// What the forms of a verb share, as `restore`, `restored` and `restoring` do.
pub(crate) fn stem(word: &str) -> &str {
    ["ing", "ed", "e"].iter().find_map(|ending| word.strip_suffix(ending)).unwrap_or(word)
}

/// Whether two words differ only in their case, their signs and digits, or a last `s` or `d`. Both may then be meant.
pub(crate) fn is_other_form(one: &str, two: &str) -> bool {
    let letters = |word: &str| word.replace(|c: char| !c.is_alphabetic(), "").to_lowercase();
    letters(one).trim_end_matches(['s', 'd']) == letters(two).trim_end_matches(['s', 'd'])
        || one.ends_with(char::is_numeric)
}

/// Whether the words in which two names differ are alike too. `web_host` is near `web_port` only by what they share.
pub(crate) fn differ_in_like_words(one: &str, two: &str) -> bool {
    let own = |name: &str, other: &str| {
        String::from_iter(name.split('_').filter(|word| other.split('_').all(|its| its != *word))).to_lowercase()
    };
    let (first, second) = (own(one, two), own(two, one));
    let longest = first.len().max(second.len());
    first.starts_with(&second) || second.starts_with(&first) || 3 * strsim::osa_distance(&first, &second) <= longest
}

/// Whether one name has a word more than the other, before its last, or cuts one word of the other short.
pub(crate) fn differ_in_inner_word(one: &str, two: &str) -> bool {
    let [first, second] = [one, two].map(|name| Vec::from_iter(name.split('_')));
    let differing = Vec::from_iter(first.iter().zip(&second).filter(|(one, two)| one != two));
    let starts = |short: &str, long: &str| short.len() > 2 && long.starts_with(short);
    let is_cut_short =
        first.len() == second.len() && matches!(differing[..], [(one, two)] if starts(one, two) || starts(two, one));
    first.last() == second.last() && (is_cut_short || has_one_more_word(one, two) || has_one_more_word(two, one))
}
