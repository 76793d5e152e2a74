//! The dialogue with `sudo`, `su` and their kin. The agent holds it to start another user's agent, and the controller
//! holds it for commands that run without one.

use std::io;
use std::process::Command;
use std::time::{Duration, Instant};

use churten_pystd::shlex;
use churten_value::bytes;
use memchr::memmem;
use serde::{Deserialize, Serialize};

use crate::startup::{Listener, NOISE_LIMIT};
use crate::{Peer, Terminal, Transcript};

/// A command line that changes user, and what to expect of it.
#[derive(Clone, Serialize, Deserialize)]
pub struct Escalation {
    /// For `/bin/sh -c`.
    pub command: String,
    /// What the command prints, on a line of its own, once it runs as the other user.
    pub success: String,
    /// Sent only in answer to the prompt, and only once.
    pub password: Option<String>,
    pub prompt: Prompt,
    /// Phrases that say that the password was wrong.
    pub wrong_password: Vec<String>,
    /// Phrases that say that a password was needed.
    pub missing_password: Vec<String>,
    /// For how long the command may say nothing.
    pub timeout: Duration,
    /// Whether the command may open the terminal of whoever starts it.
    pub keeps_terminal: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub enum Prompt {
    None,
    Exact(String),
    /// One of these words and then a colon, in any letter case.
    Words(Vec<String>),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Refusal {
    pub cause: RefusalCause,
    pub has_sent_password: bool,
    pub heard: Transcript,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum RefusalCause {
    WrongPassword,
    MissingPassword,
    RepeatedPrompt,
    /// The command exited, with this status.
    Ended(Option<i32>),
    TimedOut,
}

impl Refusal {
    /// Whether the command complained that it has no terminal, as `sudo` does under `requiretty`.
    pub fn wants_terminal(&self) -> bool {
        let complaint = self.heard.text().to_lowercase();
        !self.has_sent_password
            && self.cause != RefusalCause::TimedOut
            && complaint.split(|letter: char| !letter.is_alphabetic()).any(|word| ["tty", "terminal"].contains(&word))
    }
}

impl Prompt {
    /// Where the first prompt in `output` ends.
    pub fn end_in(&self, output: &[u8]) -> Option<usize> {
        match self {
            Self::None => None,
            Self::Exact(prompt) => memmem::find(output, prompt.as_bytes()).map(|start| start + prompt.len()),
            Self::Words(words) => {
                let colons = [":", "："].into_iter().flat_map(|colon| {
                    memmem::find_iter(output, colon.as_bytes()).map(move |start| (start, start + colon.len()))
                });
                let follows_word = |colon: usize| {
                    let before = String::from_utf8_lossy(&output[colon.saturating_sub(256)..colon]).to_lowercase();
                    words.iter().any(|word| before.trim_end().ends_with(&word.to_lowercase()))
                };
                colons.filter(|(start, _)| follows_word(*start)).map(|(_, end)| end).min()
            }
        }
    }
}

impl Escalation {
    /// Runs the command on this machine. It gets a terminal only if it asks for one: with one, `sudo` copies all
    /// that passes, and hangs up on whatever is left running.
    pub fn start(
        &self,
        command: impl Fn(&str) -> Command,
        listener: &mut dyn Listener,
    ) -> io::Result<Result<Peer, Refusal>> {
        let mut attempt = |terminal| {
            let spawn = |program: &str, arguments: &[String]| {
                let mut command = command(program);
                command.args(arguments.iter().map(|word| bytes::to_path(word)));
                Peer::spawn(command, terminal)
            };
            // If the program is missing, the shell says so in the words that people know.
            let directly = self.plain_words().and_then(|words| spawn(words.first()?, &words[1..]).ok());
            let peer = directly.map_or_else(|| spawn("/bin/sh", &["-c".into(), self.command.clone()]), Ok)?;
            self.converse(peer, listener)
        };
        let mut outcome = attempt(if self.keeps_terminal { Terminal::Background } else { Terminal::None })?;
        for terminal in [Terminal::Controlling, Terminal::Input] {
            if outcome.as_ref().is_err_and(Refusal::wants_terminal) {
                outcome = attempt(terminal)?;
            }
        }
        Ok(outcome)
    }

    /// The command's words, if a shell would do no more than split it.
    fn plain_words(&self) -> Option<Vec<String>> {
        shlex::split(&self.command).ok().filter(|words| shlex::join(words) == self.command)
    }

    /// Follows a peer that runs the command up to its success. All that it said stays in [`Peer::heard`].
    pub fn converse(&self, mut peer: Peer, listener: &mut dyn Listener) -> io::Result<Result<Peer, Refusal>> {
        let mut answered = None;
        let outcome = self.follow(&mut peer, &mut answered, listener);
        if let Ok(None) = outcome {
            return Ok(Ok(peer));
        }
        let heard = std::mem::take(&mut peer.heard);
        peer.kill();
        let cause = outcome?.unwrap_or(RefusalCause::Ended(None));
        Ok(Err(Refusal { cause, has_sent_password: answered.is_some(), heard }))
    }

    /// Where the line that tells of success ends.
    pub fn success_in(&self, stdout: &[u8]) -> Option<usize> {
        let ends = memmem::find_iter(stdout, self.success.as_bytes()).map(|start| start + self.success.len());
        // A complaint may quote the command, marker and all, but then more follows on the line.
        ends.into_iter().find_map(|end| {
            let returns = stdout[end..].iter().take_while(|byte| **byte == b'\r').count();
            (stdout.get(end + returns) == Some(&b'\n')).then_some(end + returns + 1)
        })
    }

    /// `answered` is how long each stream was when the password went.
    fn follow(
        &self,
        peer: &mut Peer,
        answered: &mut Option<[usize; 3]>,
        listener: &mut dyn Listener,
    ) -> io::Result<Option<RefusalCause>> {
        let mut last_sign = Instant::now();
        loop {
            let has_ended = peer.has_ended()?;
            if self.success_in(&peer.heard.stdout).is_some() {
                return Ok(None);
            }
            if let Some(cause) = self.complaint(&peer.heard) {
                return Ok(Some(cause));
            }
            if has_ended || peer.heard.size() > NOISE_LIMIT {
                return Ok(Some(RefusalCause::Ended(peer.child.try_wait()?.and_then(|status| status.code()))));
            }
            let (streams, seen) = (peer.heard.streams(), answered.unwrap_or_default());
            if let Some(stream) = (0..3).find(|&index| self.prompt.end_in(&streams[index][seen[index]..]).is_some()) {
                let Some(password) = &self.password else { return Ok(Some(RefusalCause::MissingPassword)) };
                if answered.replace(streams.map(<[u8]>::len)).is_some() {
                    return Ok(Some(RefusalCause::RepeatedPrompt));
                }
                // If this fails the command has gone, which the next turn finds out.
                let _ = peer.answer(&bytes::encode(password), stream == 2);
            }
            if listener.listen(peer)? {
                last_sign = Instant::now();
            } else if last_sign.elapsed() > self.timeout {
                return Ok(Some(RefusalCause::TimedOut));
            }
        }
    }

    fn complaint(&self, heard: &Transcript) -> Option<RefusalCause> {
        let has_any = |phrases: &[String]| {
            let has =
                |phrase: &String| heard.streams().iter().any(|said| memmem::find(said, phrase.as_bytes()).is_some());
            phrases.iter().any(has)
        };
        if has_any(&self.wrong_password) {
            Some(RefusalCause::WrongPassword)
        } else {
            has_any(&self.missing_password).then_some(RefusalCause::MissingPassword)
        }
    }
}
