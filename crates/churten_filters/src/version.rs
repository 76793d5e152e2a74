//! The four ways to order version strings.

use std::cmp::Ordering;

use num_bigint::BigUint;

#[derive(Clone, Copy)]
pub enum Scheme {
    Loose,
    Strict,
    Semantic,
    Pep440,
}

impl Scheme {
    pub fn compare(self, left: &str, right: &str) -> Result<Ordering, String> {
        match self {
            Self::Loose => compare_loosely(left, right),
            Self::Strict => compare_by(strict, "invalid version number", left, right),
            Self::Semantic => compare_by(semantic, "invalid semantic version", left, right),
            Self::Pep440 => compare_by(pep440, "Invalid version:", left, right),
        }
    }
}

fn compare_by<K: Ord>(key: fn(&str) -> Option<K>, refusal: &str, left: &str, right: &str) -> Result<Ordering, String> {
    let key = |text| key(text).ok_or_else(|| refusal.to_owned());
    Ok(key(left)?.cmp(&key(right)?))
}

fn number(text: &str) -> Option<BigUint> {
    text.bytes().all(|byte| byte.is_ascii_digit()).then(|| text.parse().ok())?
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Part<'a> {
    Number(BigUint),
    Word(&'a str),
}

impl<'a> Part<'a> {
    fn new(text: &'a str) -> Self {
        number(text).map_or(Self::Word(text), Self::Number)
    }
}

/// Runs of digits, of lower-case letters, and of anything else but dots.
fn loose_parts(text: &str) -> impl Iterator<Item = Part<'_>> {
    let class = |byte: &u8| (byte.is_ascii_digit(), byte.is_ascii_lowercase());
    text.split('.')
        .flat_map(move |piece| piece.as_bytes().chunk_by(move |left, right| class(left) == class(right)))
        .filter_map(|run| str::from_utf8(run).ok().map(Part::new))
}

fn compare_loosely(left: &str, right: &str) -> Result<Ordering, String> {
    match loose_parts(left).zip(loose_parts(right)).find(|(left, right)| left != right) {
        Some((Part::Word(_), Part::Number(_)) | (Part::Number(_), Part::Word(_))) => {
            Err("one has a word where the other has a number, and those have no order".to_owned())
        }
        Some((left, right)) => Ok(left.cmp(&right)),
        None => Ok(loose_parts(left).count().cmp(&loose_parts(right).count())),
    }
}

/// A release comes after all of its previews.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Stage<T> {
    Preview(T),
    Release,
}

/// `1.2`, `1.2.3` or `1.2.3b4`
fn strict(text: &str) -> Option<impl Ord + use<>> {
    let (release, stage) = match text.find(['a', 'b']) {
        Some(at) => (&text[..at], Stage::Preview((text.as_bytes()[at], number(&text[at + 1..])?))),
        None => (text, Stage::Release),
    };
    let mut release = release.split('.').map(number).collect::<Option<Vec<_>>>()?;
    if release.len() == 2 {
        release.push(BigUint::ZERO);
    }
    (release.len() == 3).then_some((release, stage))
}

fn semantic(text: &str) -> Option<impl Ord + use<>> {
    let is_label = |label: &str| !label.is_empty() && label.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'-');
    let is_padded = |label: &str| label.len() > 1 && label.starts_with('0') && number(label).is_some();
    let (text, build) = text.split_once('+').unwrap_or((text, "0"));
    let (release, preview) = text.split_once('-').map_or((text, None), |(release, preview)| (release, Some(preview)));
    let mut labels = release.split('.').chain(preview.into_iter().flat_map(|preview| preview.split('.')));
    if !build.split('.').all(is_label) || labels.any(|label| !is_label(label) || is_padded(label)) {
        return None;
    }
    // Numbers come before words, as `Ok` comes before `Err`.
    let rank = |label: &str| number(label).ok_or_else(|| label.to_owned());
    let stage =
        preview.map_or(Stage::Release, |labels| Stage::Preview(labels.split('.').map(rank).collect::<Vec<_>>()));
    let release = release.split('.').map(number).collect::<Option<Vec<_>>>()?;
    (release.len() == 3).then_some((release, stage))
}

/// `1!2.3rc4.post5.dev6+local`, in any of the spellings that Python's packages allow.
fn pep440(text: &str) -> Option<impl Ord + use<>> {
    let text = text.trim().to_ascii_lowercase();
    let text = text.strip_prefix('v').unwrap_or(&text);
    let (text, local) = text.split_once('+').map_or((text, None), |(text, local)| (text, Some(local)));
    let (epoch, mut rest) = text.split_once('!').unwrap_or(("0", text));

    let mut release = vec![take_number(&mut rest, &[""])?];
    release.extend(std::iter::from_fn(|| take_number(&mut rest, &["."])));
    while release.pop_if(|last| *last == BigUint::ZERO).is_some() {}
    let previews: [&[&str]; 3] = [&["alpha", "a"], &["beta", "b"], &["preview", "pre", "rc", "c"]];
    let preview = previews.iter().enumerate().find_map(|(rank, words)| Some((rank, take_suffix(&mut rest, words)?)));
    let post = take_number(&mut rest, &["-"]).or_else(|| take_suffix(&mut rest, &["post", "rev", "r"]));
    let dev = take_suffix(&mut rest, &["dev"]);

    // `1.0.dev1` comes before `1.0a1`, and in a local version words come before numbers.
    let is_early = post.is_none() && dev.is_some();
    let stage = if preview.is_some() || is_early { Stage::Preview(preview) } else { Stage::Release };
    let local = local.into_iter().flat_map(|local| local.split(['.', '-', '_'])).map(|label| {
        let is_valid = !label.is_empty() && label.bytes().all(|byte| byte.is_ascii_alphanumeric());
        is_valid.then(|| number(label).map_or_else(|| (None, label.to_owned()), |number| (Some(number), String::new())))
    });
    let local = local.collect::<Option<Vec<_>>>()?;
    rest.is_empty().then_some((number(epoch)?, release, stage, post, dev.map_or(Stage::Release, Stage::Preview), local))
}

/// Takes one of `prefixes` and the digits after it.
fn take_number(rest: &mut &str, prefixes: &[&str]) -> Option<BigUint> {
    let text = prefixes.iter().find_map(|prefix| rest.strip_prefix(prefix))?;
    let (digits, after) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
    let number = number(digits)?;
    *rest = after;
    Some(number)
}

/// Takes a suffix such as `.post1` or `-rc`, whose number is 0 when it is left out.
fn take_suffix(rest: &mut &str, words: &[&str]) -> Option<BigUint> {
    const SEPARATORS: [char; 3] = ['.', '-', '_'];
    let text = rest.strip_prefix(SEPARATORS).unwrap_or(rest);
    let text = words.iter().find_map(|word| text.strip_prefix(word))?;
    *rest = text.strip_prefix(SEPARATORS).unwrap_or(text);
    Some(take_number(rest, &[""]).unwrap_or_default())
}
