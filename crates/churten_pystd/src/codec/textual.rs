//! The codecs that spell text in ASCII, for host names and for backslash escapes. No file is written in one.

use super::Error;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TextualCodec {
    /// IDNA 2003, in which `ß` becomes `ss`. Libraries for the later standard keep it.
    Idna,
    Punycode,
    UnicodeEscape,
    RawUnicodeEscape,
}

const ACE_PREFIX: &str = "xn--";
const LONGEST_LABEL: usize = 63;

impl TextualCodec {
    pub fn named(name: &str) -> Option<Self> {
        match name.to_ascii_lowercase().replace(['-', ' '], "_").as_str() {
            "idna" => Some(Self::Idna),
            "punycode" => Some(Self::Punycode),
            "unicode_escape" => Some(Self::UnicodeEscape),
            "raw_unicode_escape" => Some(Self::RawUnicodeEscape),
            _ => None,
        }
    }

    pub fn encode(self, text: &str) -> Result<Vec<u8>, Error> {
        match self {
            Self::Idna => encode_name(text).map(String::into_bytes).ok_or_else(|| refusal("a valid host name")),
            Self::Punycode => to_punycode(text).map(String::into_bytes).ok_or_else(|| refusal("short enough")),
            Self::UnicodeEscape => Ok(text.chars().flat_map(|character| escape(character).into_bytes()).collect()),
            Self::RawUnicodeEscape => {
                let spell = |c: char| u8::try_from(c).map_or_else(|_| escape(c).into_bytes(), |byte| vec![byte]);
                Ok(text.chars().flat_map(spell).collect())
            }
        }
    }

    pub fn decode(self, data: &[u8]) -> Result<String, Error> {
        let ascii = || str::from_utf8(data).ok().filter(|text| text.is_ascii());
        match self {
            Self::Idna => ascii().and_then(decode_name).ok_or_else(|| refusal("a valid host name")),
            Self::Punycode => ascii().and_then(from_punycode).ok_or_else(|| refusal("valid Punycode")),
            Self::UnicodeEscape | Self::RawUnicodeEscape => {
                let text = unescape(data, self == Self::RawUnicodeEscape);
                text.ok_or_else(|| Error(r"an escape is cut short, is no character, or is a `\N{name}`".into()))
            }
        }
    }
}

fn refusal(wanted: &str) -> Error {
    Error(format!("the text is not {wanted}"))
}

fn encode_name(name: &str) -> Option<String> {
    let mut labels: Vec<&str> = name.split(['.', '\u{3002}', '\u{ff0e}', '\u{ff61}']).collect();
    let root = labels.pop_if(|last| last.is_empty()).map(|_| Some(String::new()));
    Some(labels.into_iter().map(encode_label).chain(root).collect::<Option<Vec<_>>>()?.join("."))
}

fn encode_label(label: &str) -> Option<String> {
    // Python lets through what was unassigned in Unicode 3.2, such as most emoji, and the library does not.
    let mut prepared = String::new();
    for piece in label.split_inclusive(stringprep::tables::unassigned_code_point) {
        let assigned = piece.trim_end_matches(stringprep::tables::unassigned_code_point);
        prepared += &if label.is_ascii() { assigned.into() } else { stringprep::nameprep(assigned).ok()? };
        prepared += &piece[assigned.len()..];
    }
    if !prepared.is_ascii() {
        if prepared.starts_with(ACE_PREFIX) {
            return None;
        }
        prepared = format!("{ACE_PREFIX}{}", to_punycode(&prepared)?);
    }
    (1..=LONGEST_LABEL).contains(&prepared.len()).then_some(prepared)
}

fn decode_name(name: &str) -> Option<String> {
    let decode_label = |label: &str| match label.get(..ACE_PREFIX.len()) {
        Some(prefix) if prefix.eq_ignore_ascii_case(ACE_PREFIX) => from_punycode(&label[ACE_PREFIX.len()..])
            .filter(|decoded| encode_label(decoded).is_some_and(|again| again.eq_ignore_ascii_case(label))),
        _ => Some(label.to_owned()),
    };
    Some(name.split('.').map(decode_label).collect::<Option<Vec<_>>>()?.join("."))
}

// Punycode is RFC 3492. After the ASCII characters come the others, from the lowest up, each as one number: the steps
// from the last insertion to this one, where passing the end of the text goes on to the next code point.
const BASE: usize = 36;
const DIGITS: &[u8; BASE] = b"abcdefghijklmnopqrstuvwxyz0123456789";
const FIRST_BIAS: usize = 72;
const FIRST_CODE: usize = 128;
/// The work grows with the square of the length, and it is made for labels.
const LONGEST_PUNYCODE: usize = 10_000;

/// A digit below this ends its number.
fn threshold(place: usize, bias: usize) -> usize {
    (BASE * place).saturating_sub(bias).clamp(1, 26)
}

fn next_bias(steps: usize, length: usize, is_first: bool) -> usize {
    let mut scaled = steps / if is_first { 700 } else { 2 };
    scaled += scaled / length;
    let mut bias = 0;
    while scaled > 455 {
        scaled /= BASE - 1;
        bias += BASE;
    }
    bias + BASE * scaled / (scaled + 38)
}

fn to_punycode(text: &str) -> Option<String> {
    let codes: Vec<usize> = text.chars().map(|character| character as usize).collect();
    if codes.len() > LONGEST_PUNYCODE {
        return None;
    }
    let mut output: String = text.chars().filter(char::is_ascii).collect();
    let ascii_count = output.len();
    output.extend((ascii_count > 0).then_some('-'));

    let mut insertions: Vec<(usize, usize)> = codes.iter().copied().zip(0..).filter(|it| it.0 >= FIRST_CODE).collect();
    insertions.sort_unstable();
    let (mut last_code, mut next_index, mut bias) = (FIRST_CODE, 0, FIRST_BIAS);
    for (done, (code, place)) in insertions.into_iter().enumerate() {
        let length = ascii_count + done + 1;
        let index = codes[..place].iter().filter(|other| **other <= code).count();
        let steps = (code - last_code) * length + index - next_index;
        let mut rest = steps;
        for place in 1.. {
            let threshold = threshold(place, bias);
            if rest < threshold {
                output.push(DIGITS[rest].into());
                break;
            }
            output.push(DIGITS[threshold + (rest - threshold) % (BASE - threshold)].into());
            rest = (rest - threshold) / (BASE - threshold);
        }
        bias = next_bias(steps, length, done == 0);
        (last_code, next_index) = (code, index + 1);
    }
    Some(output)
}

fn from_punycode(text: &str) -> Option<String> {
    if text.len() > LONGEST_PUNYCODE {
        return None;
    }
    let (ascii, numbers) = text.rsplit_once('-').unwrap_or(("", text));
    let mut output: Vec<char> = ascii.chars().collect();
    let mut digits = numbers.bytes().map(|letter| DIGITS.iter().position(|it| it.eq_ignore_ascii_case(&letter)));
    let (mut code, mut index, mut bias) = (FIRST_CODE, 0usize, FIRST_BIAS);
    while digits.len() > 0 {
        let (mut steps, mut weight) = (0usize, 1usize);
        for place in 1.. {
            let (digit, threshold) = (digits.next()??, threshold(place, bias));
            steps = steps.checked_add(digit.checked_mul(weight)?)?;
            if digit < threshold {
                break;
            }
            weight = weight.checked_mul(BASE - threshold)?;
        }
        let length = output.len() + 1;
        index = index.checked_add(steps)?;
        code = code.checked_add(index / length)?;
        index %= length;
        output.insert(index, char::from_u32(code.try_into().ok()?)?);
        bias = next_bias(steps, length, output.len() == ascii.len() + 1);
        index += 1;
    }
    Some(output.into_iter().collect())
}

fn escape(character: char) -> String {
    match (character, u32::from(character)) {
        ('\\' | '\t' | '\n' | '\r', _) => character.escape_default().collect(),
        (' '..='~', _) => character.into(),
        (_, code @ ..0x100) => format!(r"\x{code:02x}"),
        (_, code @ ..0x1_0000) => format!(r"\u{code:04x}"),
        (_, code) => format!(r"\U{code:08x}"),
    }
}

/// Other bytes are read as Latin-1. If `is_raw`, only `\u` and `\U` are escapes.
fn unescape(mut data: &[u8], is_raw: bool) -> Option<String> {
    const LETTERS: &[u8] = b"abfnrtv\\'\"";
    const MEANINGS: &[u8] = b"\x07\x08\x0c\n\r\t\x0b\\'\"";
    let code = |digits: &[u8], radix| {
        char::from_u32(digits.iter().try_fold(0, |code, &it| Some(code * radix + char::from(it).to_digit(radix)?))?)
    };
    let mut text = String::with_capacity(data.len());
    while let Some(&first) = data.first() {
        let (character, length) = match data {
            [b'\\', b'u', rest @ ..] => (Some(code(rest.get(..4)?, 16)?), 6),
            [b'\\', b'U', rest @ ..] => (Some(code(rest.get(..8)?, 16)?), 10),
            [b'\\', b'\\', ..] if is_raw => {
                text.push('\\');
                (Some('\\'), 2)
            }
            _ if is_raw => (Some(first.into()), 1),
            [b'\\'] | [b'\\', b'N', ..] => return None,
            [b'\\', b'\n', ..] => (None, 2),
            [b'\\', b'x', rest @ ..] => (Some(code(rest.get(..2)?, 16)?), 4),
            [b'\\', b'0'..=b'7', ..] => {
                let count = data[1..].iter().take(3).take_while(|digit| matches!(digit, b'0'..=b'7')).count();
                (code(&data[1..=count], 8), count + 1)
            }
            [b'\\', letter, ..] if let Some(index) = LETTERS.iter().position(|known| known == letter) => {
                (Some(MEANINGS[index].into()), 2)
            }
            _ => (Some(first.into()), 1),
        };
        text.extend(character);
        data = &data[length..];
    }
    Some(text)
}
