//! Replays the answers that `record.py` took from Python.

use churten_pystd::codec::Codec;
use churten_pystd::random::Random;
use churten_pystd::re::{self, Flags};
use churten_pystd::{fnmatch, path, shlex, text, time};
use serde_json::{Value, json};

type Answer = Result<Value, Box<dyn std::error::Error>>;

fn spans(pattern: &str, text: &str) -> Answer {
    let regex = re::compile(pattern, Flags::NONE)?;
    Ok(json!({
        "sub": regex.sub(r"<\g<0>>", text, 0)?,
        "split": regex.split(text, 0)?,
        "match": regex.match_start(text)?.map(|found| found.as_str()),
        "fullmatch": regex.fullmatch(text)?.is_some(),
    }))
}

fn draws(seed: &str) -> Value {
    let mut source = Random::from_text(seed.as_bytes());
    let mut items = [0, 1, 2, 3, 4, 5];
    source.shuffle(&mut items);
    let from_number = Random::from_magnitude(&seed.chars().count().to_be_bytes()).below(1000);
    json!([items, source.below(60), source.below(1 << 40), from_number])
}

fn answer(function: &str, arguments: &[&str]) -> Answer {
    let home = |name: &str| matches!(name, "" | "HOME").then(|| "/home/me".to_owned());
    Ok(match (function, arguments) {
        ("re", [pattern, text]) => spans(pattern, text)?,
        ("sub", [pattern, with, text]) => json!(re::compile(pattern, Flags::NONE)?.sub(with, text, 0)?),
        ("escape", [text]) => json!(re::escape(text)),
        ("split", [text]) => json!(shlex::split(text)?),
        ("split_with_comments", [text]) => {
            json!(shlex::split_with_comments(text)?.iter().map(|(word, _)| word).collect::<Vec<_>>())
        }
        ("quote", [text]) => json!(shlex::quote(text)),
        ("fnmatch", [name, pattern]) => json!(fnmatch::fnmatch(name, pattern)),
        ("path", [path]) => {
            let (stem, extension) = path::splitext(path);
            json!([path::normpath(path), path::dirname(path), path::basename(path), stem, extension])
        }
        ("relpath", [path, start]) => json!(path::relpath(path, start, "/")),
        ("expand", [text]) => json!(path::expanduser(&path::expandvars(text, home), home)),
        ("splitlines", [text]) => json!([false, true].map(|keep| text::splitlines(text, keep).collect::<Vec<_>>())),
        ("strftime", [format]) => json!(time::strftime(format, &"2024-02-09T15:04:05.000678[UTC]".parse()?)),
        ("random", [seed]) => draws(seed),
        ("codec", [name, text]) => {
            let codec = Codec::named(name)?;
            assert_eq!(codec.decode(&codec.encode(text)?)?, *text);
            json!(codec.encode(text)?)
        }
        _ => panic!("no function {function} of {} arguments", arguments.len()),
    })
}

#[test]
fn answers_are_pythons() {
    let mut wrong = Vec::new();
    for line in include_str!("answers.jsonl").lines() {
        let (function, arguments, expected): (String, Vec<String>, Value) = serde_json::from_str(line).unwrap();
        let arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
        let actual = answer(&function, &arguments).unwrap_or_else(|error| json!({"error": error.to_string()}));
        if actual != expected {
            wrong.push(format!("{function}{arguments:?}\n  Python: {expected}\n  ours:   {actual}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

/// These take more steps than the library gets, and so are searched in stretches.
#[test]
fn long_texts_are_searched_to_their_end() -> re::Result<()> {
    // The matches start just before, at and after the end of a stretch.
    for before in [(40 << 14) - 1, 40 << 14, (40 << 14) + 1] {
        let text = format!("{}x=42 dup dup\n", "é".repeat(before));
        for (pattern, expected) in [(r"(?<=é)x=\d+", "x=42"), (r" (\w+) \1$", " dup dup"), (r"(?i)(?<!é)(?!\S)\Z", "")]
        {
            let found = re::compile(pattern, Flags::NONE)?.search(&text)?;
            assert_eq!(found.map(|found| found.as_str()), Some(expected), "{pattern}");
        }
        assert!(!re::compile("(?<!é)x=(?!5)", Flags::NONE)?.is_found(&text)?);
    }
    Ok(())
}

#[test]
fn a_match_may_be_longer_than_a_million_characters() -> re::Result<()> {
    let text = format!("BEGIN q{}q END\n", "é x\n".repeat(300_000));
    let patterns = [
        (r"(?s)(?<=BEGIN).*(?=END)", 5..text.len() - 4),
        (r"(?s)(?<=BEGIN).*?(?=END)", 5..text.len() - 4),
        (r"(?s)(q).+\1", 6..text.len() - 5),
        (r"(?s)BEGIN(?:(?!END).)*", 0..text.len() - 4),
        (r"BEGIN[\s\S]*END$", 0..text.len() - 1),
    ];
    for (pattern, expected) in patterns {
        let found = re::compile(pattern, Flags::NONE)?.search(&text)?;
        assert_eq!(found.map(|found| found.range()), Some(expected), "{pattern}");
    }
    Ok(())
}

/// Each row is an encoding, the library's nearest, a character, and Python's bytes for it, if it has any.
#[test]
fn the_library_differs_from_python_where_iconv_is_used() {
    let cases: [(&str, &str, &str, Option<&[u8]>); 8] = [
        ("cp437", "cp437", "░", Some(b"\xb0")),
        ("koi8_u", "koi8-u", "╝", Some(b"\xae")),
        ("cp932", "shift_jis", "¢", Some(b"\x81\x91")),
        ("euc_jp", "euc-jp", "£", Some(b"\xa1\xf2")),
        ("gb2312", "gbk", "丂", None),
        ("gbk", "gbk", "ǹ", None),
        ("big5", "big5", "¢", Some(b"\xa2\x46")),
        ("euc_kr", "euc-kr", "갂", Some(b"\xa4\xd4\xa4\xa1\xa4\xbf\xa4\xa2")),
    ];
    for (name, label, text, python) in cases {
        let encoded = encoding_rs::Encoding::for_label(label.as_bytes()).map(|table| table.encode(text));
        let library = encoded.filter(|(_, _, is_unknown)| !is_unknown).map(|(bytes, ..)| bytes);
        assert_ne!(library.as_deref(), python, "{name}");
    }
}

#[test]
fn jiff_formats_times_otherwise_than_python() {
    let time = jiff::civil::date(2024, 3, 5).at(7, 8, 9, 0);
    for (format, python) in [("%c", "Tue Mar  5 07:08:09 2024"), ("%Ey", "24"), ("%Od", "05"), ("100%", "100%")] {
        assert_eq!(churten_pystd::time::strftime_naive(format, time), python);
        assert_ne!(jiff::fmt::strtime::format(format, time).ok().as_deref(), Some(python), "{format}");
    }
}
