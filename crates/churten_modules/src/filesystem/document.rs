//! A text file's content, edited without touching the ends of its lines.
//!
//! Tasks are written for Python's text mode, in which every line ends in LF. Ansible also writes the file back that way,
//! so changing one line of a CRLF file changes them all. Here patterns see the same LF text, but an edit is a list of
//! splices into it, and whatever they leave alone keeps its bytes.

use std::ops::Range;

use churten_pystd::text::{splitlines_ascii, universal_newlines};

const BYTE_ORDER_MARK: &str = "\u{feff}";

pub struct Document {
    /// The content with every line ending in LF, and without a byte order mark.
    pub text: String,
    byte_order_mark: &'static str,
    /// What each LF in `text` stands for. It is empty if that is LF throughout.
    endings: Vec<&'static str>,
    /// What a new line ends in.
    usual_ending: &'static str,
}

/// Puts `text` in the place of a range of [`Document::text`].
pub struct Splice {
    pub range: Range<usize>,
    pub text: String,
}

impl Document {
    pub fn new(content: &str) -> Self {
        match content.strip_prefix(BYTE_ORDER_MARK) {
            Some(rest) => Document { byte_order_mark: BYTE_ORDER_MARK, ..Document::with_visible_mark(rest) },
            None => Document::with_visible_mark(content),
        }
    }

    /// Takes a byte order mark for part of the first line.
    pub fn with_visible_mark(content: &str) -> Self {
        let mut endings = Vec::new();
        if content.contains('\r') {
            endings.extend(splitlines_ascii(content, true).filter_map(ending_of));
        }
        let count = |wanted: &str| endings.iter().filter(|ending| **ending == wanted).count();
        // Beside other endings, a lone CR is part of a line, as in a progress display.
        let usual_ending = match (count("\n"), count("\r\n")) {
            (0, 0) if endings.len() > 1 => "\r",
            (lf, crlf) if crlf > lf => "\r\n",
            _ => "\n",
        };
        Document { text: universal_newlines(content.to_owned()), byte_order_mark: "", endings, usual_ending }
    }

    /// The content after `splices`, which are in order and do not overlap.
    ///
    /// The LFs in a splice become the endings that it replaces, in turn, and after those the file's usual one. A CR in
    /// a splice is meant, and stays.
    pub fn apply(&self, splices: &[Splice]) -> String {
        let mut writer = Writer { document: self, output: self.byte_order_mark.to_owned(), line: 0, wants_lf: false };
        let mut position = 0;
        for splice in splices {
            let (range, text) = self.narrowed(splice);
            writer.keep(&self.text[position..range.start]);
            writer.replace(&self.text[range.clone()], text);
            position = range.end;
        }
        writer.keep(&self.text[position..]);
        writer.output
    }

    /// The splice without the whole lines at its two ends that it leaves as they are.
    fn narrowed<'s>(&self, splice: &'s Splice) -> (Range<usize>, &'s str) {
        let (old, new) = (&self.text[splice.range.clone()], splice.text.as_str());
        let head = equal_length(old.split_inclusive('\n'), new.split_inclusive('\n'));
        let (old, new) = (&old[head..], &new[head..]);
        let tail = equal_length(old.split_inclusive('\n').rev(), new.split_inclusive('\n').rev());
        (splice.range.start + head..splice.range.end - tail, &new[..new.len() - tail])
    }

    fn ending(&self, line: usize) -> &'static str {
        self.endings.get(line).copied().unwrap_or("\n")
    }
}

struct Writer<'a> {
    document: &'a Document,
    output: String,
    /// How many endings of the old text have been passed.
    line: usize,
    /// A splice has ended in CR, so an ending that follows must not add another.
    wants_lf: bool,
}

impl Writer<'_> {
    fn keep(&mut self, text: &str) {
        for line in text.split_inclusive('\n') {
            match line.strip_suffix('\n') {
                Some(body) => {
                    self.output += body;
                    self.output +=
                        if self.wants_lf && body.is_empty() { "\n" } else { self.document.ending(self.line) };
                    self.line += 1;
                }
                None => self.output += line,
            }
            self.wants_lf = false;
        }
    }

    fn replace(&mut self, old: &str, new: &str) {
        let mut replaced = self.line..self.line + old.matches('\n').count();
        self.line = replaced.end;
        for line in splitlines_ascii(new, true) {
            let inherited = replaced.next().map(|line| self.document.ending(line));
            match line.strip_suffix('\n') {
                Some(body) if !body.ends_with('\r') => {
                    self.output += body;
                    self.output += inherited.unwrap_or(self.document.usual_ending);
                }
                _ => self.output += line,
            }
            self.wants_lf = line.ends_with('\r');
        }
    }
}

fn ending_of(line: &str) -> Option<&'static str> {
    ["\r\n", "\n", "\r"].into_iter().find(|ending| line.ends_with(ending))
}

/// The length of the lines that both start with.
fn equal_length<'a>(old: impl Iterator<Item = &'a str>, new: impl Iterator<Item = &'a str>) -> usize {
    old.zip(new).take_while(|(old, new)| old == new).map(|(line, _)| line.len()).sum()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn rewriting_text_as_it_is_keeps_every_byte(content in "\u{feff}?[aé\r\n]{0,12}") {
            let document = Document::new(&content);
            let whole = Splice { range: 0..document.text.len(), text: document.text.clone() };
            prop_assert_eq!(document.apply(&[whole]), content);
        }

        #[test]
        fn a_crlf_file_is_edited_like_its_lf_twin(before in "[ab\n]{0,6}", old in "[ab\n]{0,4}", new in "[ab\n]{0,4}") {
            let crlf = |text: String| text.replace('\n', "\r\n");
            let document = Document::new(&crlf(format!("{before}{old}\n")));
            let splice = Splice { range: before.len()..before.len() + old.len(), text: new.clone() };
            prop_assert_eq!(document.apply(&[splice]), crlf(format!("{before}{new}\n")));
        }
    }
}
