//! Questions for the person at the terminal.

use std::io::{self, BufRead, IsTerminal};
use std::sync::{Mutex, PoisonError};

use churten_events::Console;
use churten_report::escapes::spelt_out;
use churten_report::stdio::Stream;
use churten_source::{Diagnostic, Result, secrets};
use churten_value::bytes;

use crate::screen;

#[derive(Default)]
pub struct Terminal {
    /// Hosts that work at once take turns to ask.
    turn: Mutex<()>,
}

impl Terminal {
    pub fn is_asking(&self) -> bool {
        self.turn.try_lock().is_err()
    }
}

impl Console for Terminal {
    fn is_interactive(&self) -> bool {
        io::stdin().is_terminal()
    }

    fn ask(&self, prompt: &str, private: bool) -> Result<Option<String>> {
        let _turn = self.turn.lock().unwrap_or_else(PoisonError::into_inner);
        let prompt = secrets::mask(prompt);
        // A private question goes to the terminal even where the output is piped.
        let prompt = if private || io::stdout().is_terminal() { spelt_out(&prompt) } else { (*prompt).into() };
        let ask = if private { churten_vault::prompt::hidden } else { ask_openly };
        let answer = screen::report().lending_terminal(|| ask(&prompt));
        let answer = answer.map_err(|cause| Diagnostic::error(format!("cannot read the answer: {cause}")))?;
        Ok(answer.map(|line| bytes::decode(&line).trim_end_matches(['\n', '\r']).to_owned()))
    }
}

fn ask_openly(prompt: &str) -> io::Result<Option<Vec<u8>>> {
    Stream::Stdout.send(prompt.as_bytes());
    let mut line = Vec::new();
    Ok((io::stdin().lock().read_until(b'\n', &mut line)? > 0).then_some(line))
}
