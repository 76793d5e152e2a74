//! Commands' output as it comes. It arrives in pieces that may end anywhere, also inside a secret.

use std::collections::BTreeMap;

use churten_pystd::text::splitlines_ascii;
use churten_source::secrets;
use churten_value::{Text, bytes};

/// A line longer than this is shown in parts, so that little is ever held.
const LONGEST_LINE: usize = 16 * 1024;

/// What each host's two streams have sent and has not been shown.
#[derive(Default)]
pub(crate) struct Live(BTreeMap<(Text, bool), Vec<u8>>);

impl Live {
    /// The masked lines that are safe to show, now that `piece` has come.
    pub fn add(&mut self, host: &Text, is_stderr: bool, piece: &[u8]) -> Vec<String> {
        let held = self.0.entry((host.clone(), is_stderr)).or_default();
        held.extend(piece);
        let whole_lines = held.iter().rposition(|byte| *byte == b'\n').map_or(0, |newline| newline + 1);
        let is_overlong = held.len() - whole_lines > LONGEST_LINE;
        let text = bytes::decode(&held[..if is_overlong { whole_characters(held) } else { whole_lines }]);
        let ready = &text[..safe_length(&text, !is_overlong)];
        let (lines, length) = (masked_lines(ready), bytes::encode(ready).len());
        held.drain(..length);
        lines
    }

    /// The last lines of a command that has ended, each with whether it is from standard error.
    pub fn end(&mut self, host: &Text) -> Vec<(bool, String)> {
        let mut lines = Vec::new();
        for is_stderr in [false, true] {
            if let Some(held) = self.0.remove(&(host.clone(), is_stderr)) {
                lines.extend(masked_lines(&bytes::decode(&held)).into_iter().map(|line| (is_stderr, line)));
            }
        }
        lines
    }
}

fn masked_lines(text: &str) -> Vec<String> {
    splitlines_ascii(&secrets::mask(text), false).map(str::to_owned).collect()
}

/// The length without the last character, of which only a part may have come.
fn whole_characters(data: &[u8]) -> usize {
    let is_continuation = |byte: &&u8| **byte & 0xc0 == 0x80;
    data.len() - 1 - data.iter().rev().take(3).take_while(is_continuation).count()
}

/// How much of `text` can go without cutting a secret, or what may turn out to be one.
fn safe_length(text: &str, in_whole_lines: bool) -> usize {
    let back = |at: usize| if in_whole_lines { text[..at].rfind('\n').map_or(0, |newline| newline + 1) } else { at };
    let cut = back(secrets::unfinished_from(text));
    secrets::ranges(text)
        .iter()
        .rev()
        .fold(cut, |cut, secret| if secret.start < cut && cut < secret.end { back(secret.start) } else { cut })
}
