//! String methods about letter case and kinds of character.

use churten_pystd::text::is_space;
use churten_value::{Text, repr};

use crate::Function;

pub(super) fn methods() -> Vec<Function> {
    vec![
        Function::new("lower(self)", "In small letters.", |text: Text| text.to_lowercase()),
        Function::new("upper(self)", "In capitals.", |text: Text| text.to_uppercase()),
        Function::new("capitalize(self)", "With only the first letter a capital.", |text: Text| {
            recase(&text, |before| before.is_none())
        }),
        Function::new("title(self)", "With each word capitalised.", |text: Text| {
            recase(&text, |before| !before.is_some_and(is_cased))
        }),
        Function::new("swapcase(self)", "With capitals and small letters swapped.", swap_case),
        Function::new("casefold(self)", "Without any difference of case.", |text: Text| {
            text.to_uppercase().chars().flat_map(char::to_lowercase).collect::<String>()
        }),
        Function::new("islower(self)", "Whether it has small letters and no capitals.", |text: Text| {
            is_all(&text, char::is_lowercase)
        }),
        Function::new("isupper(self)", "Whether it has capitals and no small letters.", |text: Text| {
            is_all(&text, char::is_uppercase)
        }),
        Function::new("istitle(self)", "Whether each word is capitalised.", is_title),
        Function::new("isascii(self)", "Whether it is all ASCII.", |text: Text| text.is_ascii()),
        Function::new("isprintable(self)", "Whether it is all printable.", |text: Text| {
            text.chars().all(repr::is_printable)
        }),
        Function::new("isidentifier(self)", "Whether it could name a variable.", |text: Text| {
            text.starts_with(|c: char| c.is_alphabetic() || c == '_')
                && text.chars().all(|c| c.is_alphabetic() || is_decimal(c) || c == '_')
        }),
        made_of("isalpha(self)", "Whether it is all letters.", char::is_alphabetic),
        made_of("isalnum(self)", "Whether it is all letters and numbers.", char::is_alphanumeric),
        made_of("isdecimal(self)", "Whether it is all decimal digits.", is_decimal),
        made_of("isdigit(self)", "Whether it is all digits.", is_digit),
        made_of("isnumeric(self)", "Whether it is all numerals.", char::is_numeric),
        made_of("isspace(self)", "Whether it is all white space.", is_space),
    ]
}

fn made_of(declaration: &'static str, doc: &'static str, belongs: fn(char) -> bool) -> Function {
    Function::new(declaration, doc, move |text: Text| !text.is_empty() && text.chars().all(belongs))
}

/// The zeros of the scripts in common use; each has its other nine digits after it.
const ZEROS: [u32; 18] = [
    0x30, 0x660, 0x6F0, 0x7C0, 0x966, 0x9E6, 0xA66, 0xAE6, 0xB66, 0xBE6, 0xC66, 0xCE6, 0xD66, 0xE50, 0xED0, 0xF20,
    0x1040, 0xFF10,
];

fn is_decimal(c: char) -> bool {
    ZEROS.iter().any(|zero| (*zero..zero + 10).contains(&c.into()))
}

fn is_digit(c: char) -> bool {
    is_decimal(c) || matches!(c, '²' | '³' | '¹' | '⁰' | '⁴'..='⁹' | '₀'..='₉' | '①'..='⑨')
}

fn is_cased(c: char) -> bool {
    c.is_lowercase() || c.is_uppercase()
}

fn is_all(text: &str, has_case: fn(char) -> bool) -> bool {
    text.chars().any(has_case) && text.chars().filter(|c| is_cased(*c)).all(has_case)
}

/// Each character with the one before it.
fn pairs(text: &str) -> impl Iterator<Item = (Option<char>, char)> {
    [None].into_iter().chain(text.chars().map(Some)).zip(text.chars())
}

fn is_title(text: Text) -> bool {
    let fits = |(before, c): (Option<char>, char)| !is_cased(c) || c.is_lowercase() == before.is_some_and(is_cased);
    text.chars().any(is_cased) && pairs(&text).all(fits)
}

/// Small letters, but for a capital wherever `starts_word` says so of the character before.
fn recase(text: &str, starts_word: impl Fn(Option<char>) -> bool) -> String {
    let mut result = String::with_capacity(text.len());
    // Lowering the whole text gets the Greek final sigma right.
    let lowered = text.to_lowercase();
    let mut lowered = lowered.chars();
    for (before, c) in pairs(text) {
        let small = lowered.by_ref().take(c.to_lowercase().len());
        if starts_word(before) {
            small.for_each(drop);
            let mut capitals = c.to_uppercase();
            result.extend(capitals.next());
            result.extend(capitals.flat_map(char::to_lowercase));
        } else {
            result.extend(small);
        }
    }
    result
}

fn swap_case(text: Text) -> String {
    let mut swapped = String::with_capacity(text.len());
    for c in text.chars() {
        if c.is_uppercase() { swapped.extend(c.to_lowercase()) } else { swapped.extend(c.to_uppercase()) }
    }
    swapped
}
