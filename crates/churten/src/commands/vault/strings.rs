//! `encrypt_string`: values to paste into YAML.

use std::io::IsTerminal;

use churten_config::Config;
use churten_events::Console;
use churten_source::Result;
use churten_value::bytes;
use churten_vault::replacement::Access;
use clap::Args;

use super::Sealer;
use super::files::Place;
use crate::console::Terminal;
use crate::flags::misuse;
use crate::screen;

#[derive(Args)]
pub struct Strings {
    /// The texts to encrypt. Without any, or with `-`, standard input is read
    texts: Vec<String>,
    /// The name of the variable, once for each text
    #[arg(short, long = "name", value_name = "NAME")]
    names: Vec<String>,
    /// The name of the variable for standard input
    #[arg(long, value_name = "NAME")]
    stdin_name: Option<String>,
    /// Ask for the name and the text
    #[arg(short, long)]
    prompt: bool,
    /// Show the text while it is typed
    #[arg(long)]
    show_input: bool,
    /// Write the result here instead of to standard output
    #[arg(long, value_name = "FILE")]
    output: Option<String>,
}

struct Input {
    name: Option<String>,
    plaintext: Vec<u8>,
    source: &'static str,
}

impl Strings {
    /// `sealer` may ask for a password, which comes after the flags are checked and before any text is read.
    pub(super) fn encrypt(&self, sealer: impl FnOnce() -> Result<Sealer>, config: &Config) -> Result<()> {
        if self.prompt && self.reads_stdin() {
            return Err(misuse("--prompt and a string on standard input exclude each other: use one of them"));
        }
        let (sealer, inputs) = (sealer()?, self.inputs()?);
        let mut yaml = String::new();
        for (Input { name, plaintext, source }, number) in inputs.iter().zip(1..) {
            match name {
                _ if inputs.len() == 1 => {}
                Some(name) => screen::tell(&format!("# String {number}, from {source}, encrypted as \"{name}\":")),
                None => screen::tell(&format!("# String {number}, from {source}, encrypted:")),
            }
            yaml.extend(name.iter().map(|name| format!("{name}: ")));
            yaml += "!vault |\n";
            yaml.extend(sealer.seal(plaintext)?.lines().map(|line| format!("{:10}{line}\n", "")));
        }
        let output = self.output.as_deref().map_or(Place::Stream, |output| Place::expanded(output, config));
        output.write(yaml.as_bytes(), Access::Private)
    }

    fn reads_stdin(&self) -> bool {
        self.stdin_name.is_some() || self.texts.iter().any(|text| text == "-") || self.texts.is_empty() && !self.prompt
    }

    fn inputs(&self) -> Result<Vec<Input>> {
        let mut inputs = Vec::new();
        if self.prompt {
            inputs.push(self.ask()?);
        }
        let texts: Vec<&String> = self.texts.iter().filter(|text| *text != "-").collect();
        if self.reads_stdin() {
            if std::io::stdin().is_terminal() {
                screen::tell(
                    "Reading plaintext input from stdin. End it with ctrl-d, twice unless a line has just ended.",
                );
            }
            let name = self.stdin_name.as_ref().or(self.names.get(texts.len())).cloned();
            inputs.push(Input { name, plaintext: Place::Stream.read()?, source: "stdin" });
        }
        if let Some(last) = self.names.last().filter(|_| self.names.len() < texts.len()) {
            screen::tell(&format!("There are more texts than --name options, so those after \"{last}\" have no name."));
        }
        inputs.extend(texts.iter().enumerate().map(|(index, text)| Input {
            name: self.names.get(index).cloned(),
            plaintext: text.as_bytes().into(),
            source: "the command line args",
        }));
        match inputs.iter().find(|input| input.plaintext.is_empty()) {
            Some(empty) => {
                Err(misuse(format!("The plaintext provided from {} was empty, not encrypting", empty.source)))
            }
            None => Ok(inputs),
        }
    }

    fn ask(&self) -> Result<Input> {
        let terminal = Terminal::default();
        let name = terminal.ask("Name of the variable (optional): ", false)?.filter(|name| !name.is_empty());
        let question = if self.show_input { "String to encrypt: " } else { "String to encrypt (hidden): " };
        let text = terminal.ask(question, !self.show_input)?.unwrap_or_default();
        Ok(Input { name, plaintext: bytes::encode(&text).into(), source: "the interactive prompt" })
    }
}
