//! The text of a crontab. A job is known by the comment on the line before it.

use crate::Failure;

const MARKER: &str = "#Ansible: ";

pub struct Table {
    lines: Vec<String>,
}

/// Where a new variable goes.
pub enum Position<'a> {
    Top,
    Before(&'a str),
    After(&'a str),
}

impl Table {
    pub fn parse(text: &str) -> Self {
        Table { lines: text.lines().map(str::to_owned).collect() }
    }

    pub fn render(&self) -> String {
        let text = self.lines.join("\n");
        if text.is_empty() { text } else { format!("{}\n", text.trim_end_matches(['\r', '\n'])) }
    }

    pub fn is_blank(&self) -> bool {
        self.lines.iter().all(|line| line.trim().is_empty())
    }

    pub fn job_names(&self) -> Vec<&str> {
        self.lines.iter().filter_map(|line| line.strip_prefix(MARKER)).collect()
    }

    pub fn variable_names(&self) -> Vec<&str> {
        let first_words = self.lines.iter().filter_map(|line| line.split(char::is_whitespace).next());
        first_words
            .filter_map(|word| word.split_once('='))
            .map(|(name, _)| name)
            .filter(|name| !name.is_empty())
            .collect()
    }

    /// Gives the job called `name` this line, or with `None` removes it. Says whether that changed anything.
    pub fn set_job(&mut self, name: &str, job: Option<&str>) -> bool {
        let comment = format!("{MARKER}{name}");
        let current = self.lines.windows(2).find(|pair| pair[0] == comment).map(|pair| pair[1].as_str());
        match (current, job) {
            _ if current == job => return false,
            (None, Some(job)) => self.add_job(comment, job),
            _ => {
                let mut old = std::mem::take(&mut self.lines).into_iter();
                while let Some(line) = old.next() {
                    if line == comment {
                        old.next();
                        self.lines.extend(job.into_iter().flat_map(|job| [comment.clone(), job.to_owned()]));
                    } else {
                        self.lines.push(line);
                    }
                }
            }
        }
        true
    }

    /// A job that is already there without a name gets this one, rather than a twin.
    fn add_job(&mut self, comment: String, job: &str) {
        let comment_of = |index: usize| self.lines[index.checked_sub(1)?].strip_prefix(MARKER);
        let twin = (0..self.lines.len())
            .find(|index| self.lines[*index] == job && comment_of(*index).is_none_or(|name| name == "None"));
        match twin {
            Some(index) if comment_of(index).is_some() => self.lines[index - 1] = comment,
            Some(index) => self.lines.insert(index, comment),
            None => self.lines.extend([comment, job.to_owned()]),
        }
    }

    /// Sets the variable, or with `None` removes it. Says whether that changed anything.
    pub fn set_variable(&mut self, name: &str, value: Option<&str>, position: Position) -> Result<bool, Failure> {
        let wanted = value.map(|value| format!("{name}=\"{value}\""));
        let current = self.find_variable(name).map(|index| &self.lines[index]);
        if current == wanted.as_ref() {
            return Ok(false);
        }
        match (current, wanted) {
            (None, Some(line)) => self.lines.insert(self.index_of(position)?, line),
            (_, Some(line)) => {
                self.lines.iter_mut().filter(|old| declares(old, name)).for_each(|old| old.clone_from(&line))
            }
            (_, None) => self.lines.retain(|line| !declares(line, name)),
        }
        Ok(true)
    }

    fn index_of(&self, position: Position) -> Result<usize, Failure> {
        let find =
            |name| self.find_variable(name).ok_or_else(|| Failure::new(format!("Variable named '{name}' not found.")));
        Ok(match position {
            Position::Top => 0,
            Position::Before(name) => find(name)?,
            Position::After(name) => find(name)? + 1,
        })
    }

    fn find_variable(&self, name: &str) -> Option<usize> {
        self.lines.iter().position(|line| declares(line, name))
    }
}

fn declares(line: &str, name: &str) -> bool {
    line.strip_prefix(name).is_some_and(|rest| rest.starts_with('='))
}
