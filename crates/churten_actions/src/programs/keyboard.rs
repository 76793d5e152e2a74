//! Reading single keys from the terminal, Ctrl+C among them.

use std::io::{self, Write};
use std::time::Instant;

use rustix::event::{PollFd, PollFlags, Timespec};
use rustix::stdio::stdin;
use rustix::termios::{self, OptionalActions, SpecialCodeIndex, Termios};

const CLEAR_LINE: &[u8] = b"\r\x1b[K";

/// While it lives, the terminal neither echoes, nor edits lines, nor sends signals.
pub struct Keyboard {
    original: Termios,
}

pub enum Key {
    Interrupt,
    Enter,
    Erase,
    Byte(u8),
    /// The deadline passed.
    None,
}

impl Keyboard {
    /// `None` unless the input is a terminal and this process is in its foreground. Keys typed ahead are dropped.
    pub fn take() -> Option<Self> {
        termios::tcgetpgrp(stdin()).ok().filter(|group| *group == rustix::process::getpgrp())?;
        let original = termios::tcgetattr(stdin()).ok()?;
        let mut raw = original.clone();
        raw.make_raw();
        raw.output_modes = original.output_modes;
        termios::tcsetattr(stdin(), OptionalActions::Flush, &raw).ok()?;
        Some(Keyboard { original })
    }

    pub fn key(&self, deadline: Option<Instant>) -> Key {
        let left =
            deadline.and_then(|deadline| Timespec::try_from(deadline.saturating_duration_since(Instant::now())).ok());
        let input = stdin();
        let mut byte = [0];
        if rustix::io::retry_on_intr(|| rustix::event::poll(&mut [PollFd::new(&input, PollFlags::IN)], left.as_ref()))
            == Ok(0)
        {
            return Key::None;
        }
        let special = |index| self.original.special_codes[index];
        match rustix::io::read(input, &mut byte).map(|length| (length, byte[0])) {
            Ok((0, _)) | Err(_) => Key::None,
            Ok((_, byte)) if byte == special(SpecialCodeIndex::VINTR) => Key::Interrupt,
            Ok((_, byte)) if byte == special(SpecialCodeIndex::VERASE) || matches!(byte, 0x08 | 0x7f) => Key::Erase,
            Ok((_, b'\r' | b'\n')) => Key::Enter,
            Ok((_, byte)) => Key::Byte(byte),
        }
    }

    /// A line, or `None` after Ctrl+C.
    pub fn line(&self, echo: bool, deadline: Option<Instant>) -> Option<Vec<u8>> {
        let show = |bytes: &[u8]| drop(io::stdout().write_all(bytes).and_then(|()| io::stdout().flush()));
        let mut line = Vec::new();
        loop {
            match self.key(deadline) {
                Key::Byte(byte) => {
                    line.push(byte);
                    show(&[byte][..usize::from(echo)]);
                }
                Key::Erase => {
                    let is_continuation = |byte: u8| byte & 0xc0 == 0x80;
                    while line.pop().is_some_and(is_continuation) {}
                    show(&[CLEAR_LINE, if echo { &line } else { &[] }].concat());
                }
                end => {
                    show(CLEAR_LINE);
                    return (!matches!(end, Key::Interrupt)).then_some(line);
                }
            }
        }
    }
}

impl Drop for Keyboard {
    fn drop(&mut self) {
        // A terminal that refuses this has gone away.
        let _ = termios::tcsetattr(stdin(), OptionalActions::Drain, &self.original);
    }
}
