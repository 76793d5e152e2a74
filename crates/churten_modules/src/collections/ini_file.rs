//! `community.general.ini_file`.

use std::ops::Range;
use std::path::{Path, PathBuf};

use churten_params::{Params, Returned};

use super::{ends_with_whole_line, read_text, require, require_plain_lines};
use crate::files::{self, Content, EditLock, FileAttributes, Replacement, directory_of};
use crate::{Change, CheckMode, Context, Diff, Failure, Module, OrFail, Presence, Reach, Success};

const BLANKS: [char; 2] = [' ', '\t'];

/// Keep an option or a section in an INI file, or out of it.
#[derive(Params)]
#[params(mutually_exclusive(value, values))]
pub struct IniFile {
    /// The file.
    #[param(alias = "dest")]
    path: PathBuf,
    /// The section. Without one, the option is before the first.
    section: Option<String>,
    /// Of several sections with that name, the first that has all of these.
    section_has_values: Option<Vec<Condition>>,
    /// The option. Without one, the task is about the whole section.
    option: Option<String>,
    /// Its value.
    value: Option<String>,
    /// Its values, each on a line of its own.
    values: Option<Vec<String>>,
    /// Keep the old file under a name with the time in it.
    backup: bool,
    /// Whether it should be there.
    #[param(default = "present")]
    state: Presence,
    /// The task is about all of the option's lines, whatever their values.
    #[param(default = true)]
    exclusive: bool,
    /// Write no spaces around `=`.
    no_extra_spaces: bool,
    /// Leave a line that differs only in its spaces.
    ignore_spaces: bool,
    /// An option may stand alone, without `=`.
    allow_no_value: bool,
    /// A line that is commented out is taken for the option's.
    #[param(default = true)]
    modify_inactive_option: bool,
    /// Make the file if it is missing.
    #[param(default = true)]
    create: bool,
    /// Write to the target of a link.
    follow: bool,
    #[param(flatten)]
    attributes: FileAttributes,
}

#[derive(Params)]
#[params(mutually_exclusive(value, values))]
struct Condition {
    /// An option that the section has.
    option: String,
    /// Its value.
    value: Option<String>,
    /// Values of which it has one.
    values: Option<Vec<String>>,
}

/// A line that names an option.
#[derive(Clone, Copy)]
struct Mention<'a> {
    is_comment: bool,
    /// `None` without a `=`.
    value: Option<&'a str>,
}

/// What an edit did.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Edit {
    None,
    OptionChanged,
    OptionAdded,
    SectionAdded,
    SectionAndOptionAdded,
    SectionRemoved,
}

impl Module for IniFile {
    const CHECK_MODE: CheckMode = CheckMode::Full;
    const REACH: Reach = Reach::Files;
    const RETURNS: &'static [Returned] = &[];

    fn run(self, context: &Context) -> Result<Success, Failure> {
        self.require_usual_task()?;
        let is_followed = self.follow && context.at(&self.path).is_symlink();
        let file = if is_followed { context.at(&self.path).realpath() } else { self.path.clone() };
        let _lock = EditLock::acquire(context, &file)?;
        let before = read_text(context, &file)?;
        require(before.is_some() || self.create, "the file is missing")?;
        let before = before.unwrap_or_default();

        // An empty file counts as one blank line.
        let mut lines: Vec<String> =
            before.strip_suffix('\n').unwrap_or(&before).split('\n').map(String::from).collect();
        let edit = self.edit(&mut lines);
        let after: String = lines.iter().flat_map(|line| [line, "\n"]).collect();
        let needs_writing = edit != Edit::None || !ends_with_whole_line(&before);
        require(needs_writing || context.at(directory_of(&file)).is_dir(), "the directory is missing")?;

        let header = format!("{} (content)", self.path.display());
        let diff = if context.wants_diff() { Diff::new(before, after.as_str()) } else { Diff::new("", "") };
        let mut outcome = Success::unchanged()
            .with("diff", diff.headers(header.as_str(), header.as_str()))
            .with("msg", edit.message())
            .with("path", self.path.as_path());
        if needs_writing {
            if let Some(change) = context.change()? {
                self.write(change, &file, &after, &mut outcome)?;
            }
        } else if !context.check_mode() && context.at(&file).exists() {
            // In check mode, the original does not look at the attributes.
            self.attributes.ensure(context, &file)?;
        }
        Ok(outcome)
    }
}

impl IniFile {
    fn require_usual_task(&self) -> Result<(), Failure> {
        require_plain_lines(self.section.iter().chain(&self.option).chain(either(&self.value, &self.values)))?;
        for condition in self.conditions() {
            require_plain_lines(either(&condition.value, &condition.values).iter().chain([&condition.option]))?;
        }
        let is_usual = |name: &String| !name.is_empty() && name.trim() == name && !name.starts_with(['[', '#', ';']);
        let mut names = self.option.iter().chain(self.conditions().iter().map(|condition| &condition.option));
        require(names.all(is_usual) && self.section().is_none_or(is_usual), "a name is an unusual one")?;
        let needs_section = self.option.is_none() || !self.conditions().is_empty();
        require(self.section().is_some() || !needs_section, "there is no section")?;
        let has_line = self.option.is_some() && !self.values().is_empty();
        require(self.state == Presence::Absent || self.allow_no_value || has_line, "there is no option or no value")
    }

    fn section(&self) -> Option<&String> {
        self.section.as_ref().filter(|name| !name.is_empty())
    }

    fn conditions(&self) -> &[Condition] {
        self.section_has_values.as_deref().unwrap_or_default()
    }

    /// Each once.
    fn values(&self) -> Vec<&str> {
        let mut values = Vec::new();
        add_new(&mut values, either(&self.value, &self.values));
        values
    }

    fn line(&self, option: &str, value: &str) -> String {
        format!("{option}{}{value}", if self.no_extra_spaces { "=" } else { " = " })
    }

    fn edit(&self, lines: &mut Vec<String>) -> Edit {
        let Some(range) = self.find_section(lines) else {
            return if self.state == Presence::Present { self.append_section(lines) } else { Edit::None };
        };
        let mut section = lines[range.clone()].to_vec();
        let edit = match (self.state, &self.option) {
            (Presence::Present, Some(option)) => self.set_option(&mut section, option),
            (Presence::Present, None) => Edit::None,
            (Presence::Absent, Some(option)) => self.remove_option(&mut section, option),
            (Presence::Absent, None) => {
                section.clear();
                Edit::SectionRemoved
            }
        };
        lines.splice(range, section);
        edit
    }

    /// The section's lines, with its heading.
    fn find_section(&self, lines: &[String]) -> Option<Range<usize>> {
        let end_from =
            |start: usize| (start..lines.len()).find(|at| lines[*at].starts_with('[')).unwrap_or(lines.len());
        let Some(name) = self.section() else { return Some(0..end_from(0)) };
        let is_heading = |line: &str| {
            let rest = line.strip_prefix('[').and_then(|rest| rest.trim_start().strip_prefix(name.as_str()));
            rest.is_some_and(|rest| rest.trim_start().starts_with(']'))
        };
        let mut sections = (0..lines.len()).filter(|at| is_heading(&lines[*at])).map(|at| at..end_from(at + 1));
        sections.find(|range| self.conditions().iter().all(|condition| condition.holds_in(&lines[range.clone()])))
    }

    fn append_section(&self, lines: &mut Vec<String>) -> Edit {
        lines.push(format!("[{}]", self.section.as_deref().unwrap_or_default()));
        let mut values = self.values();
        for condition in self.conditions() {
            let required = either(&condition.value, &condition.values);
            if self.option.as_ref() != Some(&condition.option) {
                lines.extend(
                    self.new_lines(&condition.option, &required.iter().map(String::as_str).collect::<Vec<_>>()),
                );
            } else if !self.exclusive {
                add_new(&mut values, required);
            }
        }
        let Some(option) = &self.option else { return Edit::SectionAdded };
        lines.extend(self.new_lines(option, &values));
        Edit::SectionAndOptionAdded
    }

    fn new_lines(&self, option: &str, values: &[&str]) -> Vec<String> {
        if values.is_empty() && self.allow_no_value {
            return vec![option.to_owned()];
        }
        values.iter().map(|value| self.line(option, value)).collect()
    }

    /// A value keeps the line that has it. The others take over the option's remaining lines, or else get new ones.
    fn set_option(&self, section: &mut Vec<String>, option: &str) -> Edit {
        let old = section.clone();
        let mentions = old.iter().enumerate().filter_map(|(at, line)| Some((at, Mention::of(option, line)?)));
        let mut mentions = mentions.filter(|(_, mention)| self.modify_inactive_option || !mention.is_comment);
        let mut missing = self.values();
        let mut added = Vec::new();
        if missing.is_empty() {
            match mentions.next() {
                Some((at, _)) => self.rewrite(&mut section[at], option, option.to_owned()),
                None => added.push(option.to_owned()),
            }
        } else {
            let mut spare = Vec::new();
            for (at, mention) in mentions {
                if let Some(found) = missing.iter().position(|value| *value == mention.text()) {
                    let value = missing.remove(found);
                    let is_bare = value.is_empty() && self.allow_no_value;
                    let new = if is_bare { option.to_owned() } else { self.line(option, value) };
                    self.rewrite(&mut section[at], option, new);
                } else if self.exclusive && !self.allow_no_value && (mention.value.is_some() || !mention.is_comment) {
                    spare.push(at);
                }
            }
            let reused = spare.len().min(missing.len());
            for (at, value) in spare.iter().zip(&missing) {
                self.rewrite(&mut section[*at], option, self.line(option, value));
            }
            for at in spare[reused..].iter().rev() {
                section.remove(*at);
            }
            added.extend(missing[reused..].iter().map(|value| self.line(option, value)));
        }
        if added.is_empty() {
            return if *section == old { Edit::None } else { Edit::OptionChanged };
        }
        let has_content = |line: &String| line.trim_start().starts_with(|first| first != '#' && first != ';');
        let end = section.iter().rposition(has_content).map_or(0, |last| last + 1);
        section.splice(end..end, added);
        Edit::OptionAdded
    }

    fn rewrite(&self, line: &mut String, option: &str, new: String) {
        let differs_only_in_spaces = match (Mention::of(option, line), Mention::of(option, &new)) {
            (Some(old), Some(new)) => !old.is_comment && old.text() == new.text(),
            _ => false,
        };
        if !(self.ignore_spaces && differs_only_in_spaces) {
            *line = new;
        }
    }

    fn remove_option(&self, section: &mut Vec<String>, option: &str) -> Edit {
        let (count, values) = (section.len(), self.values());
        let is_unwanted =
            |mention: Mention| !mention.is_comment && (self.exclusive || values.contains(&mention.text()));
        section.retain(|line| !Mention::of(option, line).is_some_and(is_unwanted));
        if section.len() == count { Edit::None } else { Edit::OptionChanged }
    }

    fn write(&self, change: Change, file: &Path, text: &str, outcome: &mut Success) -> Result<(), Failure> {
        let directory = directory_of(file);
        change.create_dir_all(directory).or_fail(|| format!("Cannot make {}", directory.display()))?;
        if self.backup {
            outcome.set("backup_file", files::backup(change, file)?.unwrap_or_default());
        }
        let replacement = Replacement::new(file, &self.attributes).inheriting_through_link();
        replacement.install(change, Content::Bytes(text.as_bytes())).map(drop)
    }
}

impl Condition {
    fn holds_in(&self, section: &[String]) -> bool {
        let values = either(&self.value, &self.values);
        let mut mentions = section.iter().filter_map(|line| Mention::of(&self.option, line));
        mentions.any(|mention| values.is_empty() || values.iter().any(|value| value == mention.text()))
    }
}

impl<'a> Mention<'a> {
    fn of(option: &str, line: &'a str) -> Option<Self> {
        let line = line.trim_start_matches(BLANKS);
        let uncommented = line.strip_prefix(['#', ';']);
        let rest = uncommented.unwrap_or(line).trim_start_matches(BLANKS).strip_prefix(option)?;
        let value = match rest.trim_start_matches(BLANKS) {
            "" => None,
            rest => Some(rest.strip_prefix('=')?.trim_start_matches(BLANKS)),
        };
        Some(Mention { is_comment: uncommented.is_some(), value })
    }

    fn text(self) -> &'a str {
        self.value.unwrap_or_default()
    }
}

impl Edit {
    /// The collection's own target matches on each of these.
    fn message(self) -> &'static str {
        match self {
            Edit::None => "OK",
            Edit::OptionChanged => "option changed",
            Edit::OptionAdded => "option added",
            Edit::SectionAdded => "only section added",
            Edit::SectionAndOptionAdded => "section and option added",
            Edit::SectionRemoved => "section removed",
        }
    }
}

fn either<'a>(one: &'a Option<String>, several: &'a Option<Vec<String>>) -> &'a [String] {
    if one.is_some() { one.as_slice() } else { several.as_deref().unwrap_or_default() }
}

fn add_new<'a>(values: &mut Vec<&'a str>, others: &'a [String]) {
    for other in others {
        if !values.contains(&other.as_str()) {
            values.push(other);
        }
    }
}
