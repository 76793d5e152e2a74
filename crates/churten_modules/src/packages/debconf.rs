use churten_params::{Choice, Params, Returned, returns};
use churten_value::{Map, Value, bytes, map};

use crate::{CheckMode, Context, Diff, Failure, Module, Reach, Success, probe};

/// Answer a package's debconf question, or without `question` list its answers.
#[derive(Params)]
#[params(required_together(question, vtype, value))]
pub struct Debconf {
    /// The package.
    #[param(alias = "pkg")]
    name: String,
    /// The question.
    #[param(alias = "selection", alias = "setting")]
    question: Option<String>,
    /// The question's type.
    vtype: Option<QuestionType>,
    /// The answer; for `multiselect` it may be a list.
    #[param(alias = "answer")]
    value: Option<Value>,
    /// Do not mark the question as seen, so that it is still asked.
    unseen: bool,
}

#[derive(Choice, Clone, Copy, PartialEq)]
enum QuestionType {
    Boolean,
    Error,
    Multiselect,
    Note,
    Password,
    Seen,
    Select,
    String,
    Text,
    Title,
}

impl Module for Debconf {
    const CHECK_MODE: CheckMode = CheckMode::Full;
    const REACH: Reach = Reach::Host;
    const RETURNS: &'static [Returned] = returns! {
        /// The new answer, or all answers if nothing changed.
        current: (map str),
        previous: (map str),
    };

    fn run(self, context: &Context) -> Result<Success, Failure> {
        let listing = context.tool("debconf-show")?.arg(&self.name).query_checked()?;
        let answers: Map = probe::pairs(&listing.stdout_text(), ':')
            .map(|(key, answer)| (key.trim_start_matches(['*', ' ']), answer))
            .collect();
        let unchanged = Success::unchanged().with("msg", "").with("current", answers.clone());
        let Some(question) = &self.question else { return Ok(unchanged) };
        let (Some(kind), Some(value)) = (self.vtype, &self.value) else {
            return Err(Failure::new("`question` needs both `vtype` and `value`"));
        };
        let old = answers.get_str(question);
        // As in Ansible, only a first answer keeps the order of its choices.
        let wanted = normal_answer(kind, value, old.is_some())?;
        if kind == QuestionType::Password {
            context.add_secret(&wanted);
        }
        let stored = match (kind, old) {
            (QuestionType::Password, Some(_)) => stored_password(context, question)?,
            (_, Some(old)) if value.as_list().is_some() => {
                Some(normal_answer(kind, &old.split(',').map(str::trim).collect(), true)?)
            }
            _ => old.map(|old| normal_answer(kind, &old.into(), true)).transpose()?,
        };
        if stored.as_ref() == Some(&wanted) {
            return Ok(unchanged);
        }
        let message = self.store(context, &format!("{question} {kind} {wanted}"))?;
        let previous = old.map_or_else(|| answers.clone().with(question, ""), |old| map! { question => old });
        let diff = Diff::new(previous.clone(), previous.clone().with(question, &wanted));
        Ok(Success::changed()
            .with("msg", message)
            .with("current", map! { question => wanted })
            .with("previous", previous)
            .with("diff", if context.wants_diff() { diff.into() } else { Value::from(Map::new()) }))
    }
}

impl Debconf {
    fn store(&self, context: &Context, answer: &str) -> Result<String, Failure> {
        let line = format!("{} {answer}\n", self.name);
        let program = context.tool("debconf-set-selections")?.flag("-u", self.unseen).stdin(bytes::encode(&line));
        let output = context.change_with_checked(&program)?.unwrap_or_default();
        Ok(output.stdout_text().into_owned())
    }
}

/// The answer as debconf stores it.
fn normal_answer(kind: QuestionType, value: &Value, sorted: bool) -> Result<String, Failure> {
    match (kind, value.as_list()) {
        (_, Some(_)) if kind != QuestionType::Multiselect => {
            Err(Failure::new("only `vtype: multiselect` takes a list as `value`"))
        }
        (QuestionType::Boolean, _) => Ok(value.to_string().to_lowercase()),
        (QuestionType::Multiselect, Some(choices)) => {
            let invalid = |choice: &Value| {
                Failure::new(format!("Invalid value provided for 'multiselect': {} is not text", choice.describe()))
            };
            let mut choices = choices
                .iter()
                .map(|choice| choice.as_str().ok_or_else(|| invalid(choice)))
                .collect::<Result<Vec<_>, _>>()?;
            if sorted {
                choices.sort_unstable();
            }
            Ok(choices.join(", "))
        }
        _ => Ok(value.to_string()),
    }
}

/// `debconf-show` leaves passwords out.
fn stored_password(context: &Context, question: &str) -> Result<Option<String>, Failure> {
    let reply = context.tool("debconf-communicate")?.stdin(format!("GET {question}\n")).query()?;
    Ok(reply.stdout_text().strip_prefix("0 ").map(|password| password.trim_end_matches('\n').to_owned()))
}
