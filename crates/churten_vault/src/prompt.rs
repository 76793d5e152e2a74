//! Asking for something that must not show on the screen.

use std::fs::File;
use std::io::{self, Write};
use std::os::fd::{AsFd, BorrowedFd};

use rustix::process::{Signal, getpid, kill_process};
use rustix::termios::{self, LocalModes, OptionalActions, SpecialCodeIndex};

const INTERRUPT: u8 = 0x03;

/// Asks on the terminal, or without one on standard error and input. `None` means that the input has ended.
pub fn hidden(question: &str) -> io::Result<Option<Vec<u8>>> {
    match File::options().read(true).write(true).open("/dev/tty") {
        Ok(terminal) => ask(question, terminal.as_fd(), &mut &terminal),
        Err(_) => ask(question, io::stdin().as_fd(), &mut io::stderr()),
    }
}

fn ask(question: &str, input: BorrowedFd, output: &mut dyn Write) -> io::Result<Option<Vec<u8>>> {
    let normal = termios::tcgetattr(input).ok();
    if let Some(mut quiet) = normal.clone() {
        // Ctrl-C ends the line instead of the process, so that the terminal gets its echo back first.
        quiet.local_modes.remove(LocalModes::ECHO | LocalModes::ISIG);
        quiet.special_codes[SpecialCodeIndex::VEOL] = INTERRUPT;
        termios::tcsetattr(input, OptionalActions::Flush, &quiet)?;
    }
    let answer = output.write_all(question.as_bytes()).and_then(|()| read_line(input));
    if let Some(normal) = normal {
        termios::tcsetattr(input, OptionalActions::Now, &normal)?;
    }
    output.write_all(b"\n")?;
    if answer.as_ref().is_err_and(|error| error.kind() == io::ErrorKind::Interrupted) {
        kill_process(getpid(), Signal::INT)?;
    }
    answer
}

/// Reads byte by byte, since what follows the line is for somebody else.
fn read_line(input: BorrowedFd) -> io::Result<Option<Vec<u8>>> {
    let (mut line, mut byte) = (Vec::new(), [0]);
    loop {
        match (rustix::io::read(input, &mut byte)?, byte) {
            (0, _) => return Ok(Some(line).filter(|line| !line.is_empty())),
            (_, [b'\n']) => return Ok(Some(line)),
            (_, [INTERRUPT]) => return Err(io::ErrorKind::Interrupted.into()),
            _ => line.extend(byte),
        }
    }
}
