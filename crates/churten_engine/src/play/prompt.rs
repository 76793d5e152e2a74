//! `vars_prompt`.

use churten_events::Event;
use churten_playbook::{Play, VarsPrompt};
use churten_source::{Diagnostic, Result, notices, secrets};
use churten_template::Templar;
use churten_value::{Text, Value, map};
use churten_vars::Site;

use crate::keyword::read;
use crate::{Project, Run};

pub(super) struct Question {
    name: Text,
    prompt: Text,
    pub default: Value,
    is_private: bool,
    needs_confirming: bool,
    is_unsafe: bool,
    /// The arguments of `password_hash`, if the answer is to be hashed.
    hashing: Option<Templar>,
}

/// Gives the play a variable for each question that the extra variables do not answer.
pub(super) fn answer_all(
    project: &Project,
    play: &Play,
    site: &mut Site,
    answer: &dyn Fn(&Question) -> Result<Value>,
) -> Result<()> {
    if play.vars_prompt.is_empty() {
        return Ok(());
    }
    let templar = project.templar_at(site, None)?;
    for written in &play.vars_prompt {
        let question = Question::new(&templar, written)?;
        if !project.variables().extra_vars().contains_key(&question.name) {
            let value = answer(&question)?;
            site.play_mut().into_iter().for_each(|vars| vars.set(question.name.clone(), value.clone()));
        }
    }
    Ok(())
}

impl Question {
    fn new(templar: &Templar, written: &VarsPrompt) -> Result<Self> {
        let name: Text = read(templar, "name", [&written.name])?.unwrap_or_default();
        let hashing = map! {
            "scheme" => read::<Text>(templar, "encrypt", &written.encrypt)?,
            "salt" => read::<Text>(templar, "salt", &written.salt)?,
            "salt_size" => read::<i64>(templar, "salt_size", &written.salt_size)?,
        };
        Ok(Self {
            prompt: read(templar, "prompt", &written.prompt)?.unwrap_or_else(|| name.clone()),
            default: read(templar, "default", &written.default)?.unwrap_or_default(),
            is_private: read(templar, "private", &written.private)?.unwrap_or(true),
            needs_confirming: read(templar, "confirm", &written.confirm)?.unwrap_or(false),
            is_unsafe: read(templar, "unsafe", &written.is_unsafe)?.unwrap_or(false),
            hashing: hashing.is_true("scheme").then(|| templar.with_variables(hashing)),
            name,
        })
    }

    pub fn ask(&self, run: &Run) -> Result<Value> {
        let (name, prompt) = (self.name.clone(), self.prompt.clone());
        run.report(&Event::VarsPrompt { name, prompt, private: self.is_private });
        let typed = if run.console.is_interactive() {
            self.read_answer(run)?
        } else {
            notices::warn(Diagnostic::warning("there is no terminal to prompt on, so the default is used"));
            None
        };
        let answer: Value = match typed {
            Some(typed) if !typed.is_empty() || self.default.is_none() => typed.into(),
            _ => self.default.clone(),
        };
        if self.is_private && answer.is_truthy() {
            secrets::register(&answer.to_string());
        }
        let answer = answer.to_text();
        let Some(hashing) = &self.hashing else { return Ok(answer.trusted_if(!self.is_unsafe).into()) };
        let hash = Text::from("answer | password_hash(scheme, salt, salt_size)").trusted();
        Ok(hashing.with_variables(map! { "answer" => answer.untrusted() }).evaluate(&hash)?.unwrap_or_default())
    }

    fn read_answer(&self, run: &Run) -> Result<Option<String>> {
        let prompt = match &self.default {
            _ if self.prompt.is_empty() => format!("input for {}: ", self.name),
            Value::None => format!("{}: ", self.prompt),
            default => format!("{} [{default}]: ", self.prompt),
        };
        loop {
            let answer = run.ask(&prompt, self.is_private)?;
            if !self.needs_confirming || answer == run.ask(&format!("confirm {prompt}"), self.is_private)? {
                return Ok(answer);
            }
            run.tell(0, "***** VALUES ENTERED DO NOT MATCH ****".to_owned());
        }
    }
}
