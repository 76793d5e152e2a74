//! Shift JIS as Python has it: ASCII with its backslash and tilde, and JIS X 0208 without Microsoft's additions.
//! `iconv` reads the backslash as a yen sign.

use encoding_rs::SHIFT_JIS;

/// The characters that Microsoft's table, which the library has, reads otherwise than the standard.
const MICROSOFT_AND_STANDARD: [(char, char); 6] = [
    ('\u{ff5e}', '\u{301c}'),
    ('\u{2225}', '\u{2016}'),
    ('\u{ff0d}', '\u{2212}'),
    ('\u{ffe0}', '\u{a2}'),
    ('\u{ffe1}', '\u{a3}'),
    ('\u{ffe2}', '\u{ac}'),
];

/// How many bytes the character has that starts with `first`.
fn width(first: u8) -> Option<usize> {
    match first {
        0..=0x7f | 0xa1..=0xdf => Some(1),
        0x81..=0x84 | 0x88..=0x9f | 0xe0..=0xea => Some(2),
        _ => None,
    }
}

pub(super) fn decode(data: &[u8]) -> Option<String> {
    let mut at = 0;
    while let Some(&first) = data.get(at) {
        at += width(first)?;
    }
    let standard = |character| MICROSOFT_AND_STANDARD.iter().find(|pair| pair.0 == character).map(|pair| pair.1);
    let text = SHIFT_JIS.decode_without_bom_handling_and_without_replacement(data)?;
    Some(text.chars().map(|character| standard(character).unwrap_or(character)).collect())
}

/// The error is the position of a character that has no code.
pub(super) fn encode(text: &str) -> Result<Vec<u8>, usize> {
    let mut encoded = Vec::with_capacity(text.len());
    for (position, character) in text.chars().enumerate() {
        let character = match MICROSOFT_AND_STANDARD.iter().find(|pair| pair.0 == character || pair.1 == character) {
            Some(&(microsoft, standard)) if standard == character => microsoft,
            Some(_) => return Err(position),
            None => character,
        };
        let mut buffer = [0; 4];
        let (code, _, is_unknown) = SHIFT_JIS.encode(character.encode_utf8(&mut buffer));
        if is_unknown || code.first().copied().and_then(width).is_none() {
            return Err(position);
        }
        encoded.extend_from_slice(&code);
    }
    Ok(encoded)
}
