//! Answering the questions of `ssh`: passwords, passphrases and unknown host keys.
//!
//! `ssh` runs this same binary as its askpass program, which passes the question to the controller over a socket. So
//! no secret is in a command line, the environment or a file, and questions for the user take turns.

use std::collections::HashMap;
use std::io::{self, Read, Write};
use std::net::Shutdown;
use std::os::fd::BorrowedFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::net::UnixStream;
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use churten_os::PrivateListener;
use churten_protocol::startup;
use churten_value::bytes;

use crate::settings::options::Ssh;

const SOCKET_VARIABLE: &str = "CHURTEN_ASKPASS";

/// Asks the user a question, without echo if the flag is set. `None` is no answer.
pub type Prompter = Arc<dyn Fn(&str, bool) -> Option<String> + Send + Sync>;

/// If `ssh` started this process to ask a question, answers it and exits. `main` calls this first.
pub fn answer_askpass() {
    let Some(socket) = std::env::var_os(SOCKET_VARIABLE) else { return };
    // A ProxyCommand inherits the variable, and may run churten for other reasons.
    let [program, question] = &std::env::args_os().collect::<Vec<_>>()[..] else { return };
    if std::env::var_os("SSH_ASKPASS").as_ref() != Some(program) {
        return;
    }
    let relay = || -> io::Result<u64> {
        let mut controller = PrivateListener::connect(&socket)?;
        controller.write_all(question.as_bytes())?;
        controller.shutdown(Shutdown::Write)?;
        io::copy(&mut controller, &mut io::stdout())
    };
    // A notice, such as to touch a security key, has no answer.
    let is_notice = std::env::var_os("SSH_ASKPASS_PROMPT").is_some_and(|kind| kind == "none");
    if is_notice && let Ok(mut terminal) = std::fs::File::create("/dev/tty") {
        let _ = writeln!(terminal, "{}", question.display());
    }
    std::process::exit(if is_notice || relay().is_ok_and(|size| size > 0) { 0 } else { 1 });
}

/// The person at the terminal.
pub(crate) struct User {
    prompter: Prompter,
    /// By question, which names the key: one passphrase serves every host.
    passphrases: Mutex<HashMap<String, String>>,
}

impl User {
    pub fn new(prompter: Prompter) -> Self {
        Self { prompter, passphrases: Mutex::default() }
    }

    /// `rejected` is the answer that this `ssh` had to the same question before.
    fn ask(&self, question: &str, rejected: Option<&String>) -> Option<String> {
        let mut passphrases = self.passphrases.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = passphrases.get(question).filter(|known| Some(*known) != rejected) {
            return Some(known.clone());
        }
        // A server words some of the questions.
        let shown: String = question.chars().filter(|letter| *letter == '\n' || !letter.is_control()).collect();
        let answer = (self.prompter)(&shown, !question.contains("(yes/no") && !question.contains("'yes'"))?;
        if is_for_passphrase(question) {
            passphrases.insert(question.into(), answer.clone());
        }
        Some(answer)
    }
}

/// A server's questions begin with `(user@host)`, so it cannot pass for the client asking about a key.
fn is_for_passphrase(question: &str) -> bool {
    question.starts_with("Enter passphrase for ")
}

/// Serves one `ssh` process.
pub(crate) struct Askpass {
    listener: PrivateListener,
    ssh: Ssh,
    user: Option<Arc<User>>,
    answered: HashMap<String, String>,
    has_sent_password: Arc<AtomicBool>,
}

impl Askpass {
    /// Has `command` send its questions here, unless we have no answers or the user has an askpass program.
    pub fn attach(
        command: &mut Command,
        ssh: &Ssh,
        user: Option<Arc<User>>,
        has_sent_password: Arc<AtomicBool>,
    ) -> io::Result<Option<Self>> {
        let has_secret = ssh.password_to_send().is_some() || ssh.private_key_passphrase.is_some();
        if !has_secret && (user.is_none() || std::env::var_os("SSH_ASKPASS").is_some()) {
            return Ok(None);
        }
        let listener = PrivateListener::bind(&format!("churten-{}", startup::marker()?))?;
        command.env(SOCKET_VARIABLE, listener.address()).env("SSH_ASKPASS", std::env::current_exe()?);
        command.env("SSH_ASKPASS_REQUIRE", "force");
        if has_secret && std::env::var_os("DISPLAY").is_none() {
            // Before 8.4, OpenSSH uses askpass only with a display and without a terminal.
            command.env("DISPLAY", "-");
        }
        Ok(Some(Self { listener, ssh: ssh.clone(), user, answered: HashMap::new(), has_sent_password }))
    }

    pub fn fd(&self) -> BorrowedFd<'_> {
        self.listener.fd()
    }

    /// Answers a question if one is waiting, and says whether one was.
    pub fn serve(&mut self) -> bool {
        self.listener.accept().and_then(|asker| self.reply(asker)).is_ok()
    }

    fn reply(&mut self, mut asker: UnixStream) -> io::Result<()> {
        asker.set_read_timeout(Some(Duration::from_secs(10)))?;
        let mut question = Vec::new();
        (&asker).take(1 << 16).read_to_end(&mut question)?;
        let question = String::from_utf8_lossy(&question).into_owned();
        if let Some(answer) = self.answer(&question) {
            asker.write_all(&[&bytes::encode(&answer), &b"\n"[..]].concat())?;
            if self.ssh.password_to_send() == Some(&answer) {
                self.has_sent_password.store(true, Ordering::Relaxed);
            }
            self.answered.insert(question, answer);
        }
        Ok(())
    }

    fn answer(&self, question: &str) -> Option<String> {
        let password_prompt = match (self.ssh.password_prompt.as_str(), self.ssh.pkcs11_provider.as_str()) {
            ("", "") => "assword",
            ("", _) => "Enter PIN for ",
            (prompt, _) => prompt,
        };
        let passphrase = self.ssh.private_key_passphrase.as_deref().filter(|_| is_for_passphrase(question));
        let rejected = self.answered.get(question);
        match passphrase.or(self.ssh.password_to_send().filter(|_| question.contains(password_prompt))) {
            Some(secret) => rejected.is_none().then(|| secret.into()),
            None => self.user.as_ref()?.ask(question, rejected),
        }
    }
}
