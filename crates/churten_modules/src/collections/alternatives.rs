//! `community.general.alternatives`, for dpkg's `update-alternatives`.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use churten_params::{Choice, Params, Returned};
use churten_value::bytes::{from_path, to_path};
use churten_value::{Map, Value, map};

use super::{is_literal, require};
use crate::{CheckMode, Context, Diff, Failure, Module, Program, Reach, Success};

const DATABASE: &str = "/var/lib/dpkg/alternatives";
const DEFAULT_PRIORITY: i64 = 50;

/// Keep a program among the alternatives for a name.
#[derive(Params)]
#[params(required_one_of(path, family))]
pub struct Alternatives {
    /// The name, such as `editor`.
    name: String,
    /// The program.
    path: Option<PathBuf>,
    /// Its family, on Red Hat's systems.
    family: Option<String>,
    /// The link that leads to the chosen program.
    link: Option<PathBuf>,
    /// Of the alternatives, the highest is chosen unless one is selected.
    priority: Option<i64>,
    /// Whether it should be an alternative, and whether it should be the chosen one.
    #[param(default = "selected")]
    state: State,
    /// Further links that follow the choice.
    #[param(alias = "slaves")]
    subcommands: Option<Vec<Follower>>,
}

#[derive(Choice, Clone, Copy, PartialEq)]
enum State {
    Present,
    Selected,
    Absent,
    Auto,
}

#[derive(Params, Clone, PartialEq)]
struct Follower {
    /// Its name.
    name: String,
    /// Its file.
    path: PathBuf,
    /// The link that leads there.
    link: PathBuf,
}

/// What the host has under the name.
#[derive(Default)]
struct Group {
    link: Option<PathBuf>,
    is_manual: bool,
    chosen: Option<PathBuf>,
    members: Vec<Member>,
}

struct Member {
    path: PathBuf,
    priority: i64,
    followers: Vec<Follower>,
}

/// The steps of one call, and what is reported of them.
#[derive(Default)]
struct Steps<'a> {
    programs: Vec<Program<'a>>,
    messages: Vec<String>,
    after: Map,
}

impl Module for Alternatives {
    const CHECK_MODE: CheckMode = CheckMode::Full;
    const REACH: Reach = Reach::Host;
    const RETURNS: &'static [Returned] = &[];

    fn run(self, context: &Context) -> Result<Success, Failure> {
        let (Some(path), None) = (&self.path, &self.family) else {
            return Err(Failure::unsupported("the task is about a family"));
        };
        let found = self.query(context)?;
        let before = found.as_ref().map(|group| group.describe(path)).unwrap_or_default();
        let group = found.unwrap_or_default();
        let steps = self.steps(context, path, &group)?;
        let mut words = steps.programs.iter().flat_map(Program::words);
        require(words.all(|word| is_literal(&word)), "an argument has a variable")?;

        for program in &steps.programs {
            context.change_with_checked(program)?;
        }
        if !steps.programs.is_empty() {
            for changed in self.link.iter().chain(&group.link).chain([&Path::new(DATABASE).join(&self.name)]) {
                context.foresee_unknown_at(changed, "what `update-alternatives` does");
            }
        }
        let diff =
            if context.wants_diff() { Diff::new(before, steps.after) } else { Diff::new(Map::new(), Map::new()) };
        Ok(Success::unchanged().with("diff", diff).with("msg", steps.messages.join(" ")))
    }
}

impl Alternatives {
    fn query(&self, context: &Context) -> Result<Option<Group>, Failure> {
        let has_tool = context.find_executable("update-alternatives").is_some();
        require(has_tool && Path::new(DATABASE).is_dir(), "the host's alternatives are not dpkg's")?;
        require(is_literal(&self.name), "the name has a variable")?;
        context.needs_real(&Path::new(DATABASE).join(&self.name));
        let Some(text) = tool(context, "--query")?.arg(&self.name).read() else { return Ok(None) };
        let mut group = Group::parse(&text).ok_or_else(|| Failure::unsupported("the alternatives are unusual"))?;
        // The original finds the link only under a name that is one word.
        if !self.name.chars().all(|letter| letter.is_alphanumeric() || letter == '_') {
            group.link = None;
        }
        Ok(Some(group))
    }

    fn steps<'a>(&self, context: &'a Context, path: &Path, group: &Group) -> Result<Steps<'a>, Failure> {
        let (name, shown) = (&self.name, from_path(path));
        let member = group.member(path);
        let mut steps = Steps::default();
        if self.state == State::Absent {
            if member.is_some() {
                let program = tool(context, "--remove")?.arg(name).arg(path);
                steps.add(program, format!("Remove alternative '{shown}' from '{name}'."), "absent");
            }
            return Ok(steps);
        }
        if member.is_none_or(|member| self.differs_from(member)) {
            self.install(context, path, group, &mut steps)?;
        }
        if self.state == State::Selected && group.chosen.as_deref() != Some(path) {
            let program = tool(context, "--set")?.arg(name).arg(path);
            steps.add(program, format!("Set alternative '{shown}' for '{name}'."), "selected");
        }
        if self.state == State::Auto && group.is_manual {
            steps.add(tool(context, "--auto")?.arg(name), format!("Set alternative to auto for '{name}'."), "present");
        }
        Ok(steps)
    }

    fn differs_from(&self, member: &Member) -> bool {
        let is_within = |some: &[Follower], all: &[Follower]| some.iter().all(|follower| all.contains(follower));
        let are_same =
            |wanted: &[Follower]| is_within(wanted, &member.followers) && is_within(&member.followers, wanted);
        self.priority.is_some_and(|priority| priority != member.priority)
            || !self.subcommands.as_deref().is_none_or(are_same)
    }

    fn install<'a>(
        &self,
        context: &'a Context,
        path: &Path,
        group: &Group,
        steps: &mut Steps<'a>,
    ) -> Result<(), Failure> {
        let link = self.link.as_deref().filter(|link| *link != "").or(group.link.as_deref());
        let Some(link) = link.filter(|_| context.at(path).exists()) else {
            return Err(Failure::unsupported("the program or its link is missing"));
        };
        let member = group.member(path);
        let priority = self.priority.or(member.map(|member| member.priority)).unwrap_or(DEFAULT_PRIORITY);
        let mut program = tool(context, "--install")?.arg(link).arg(&self.name).arg(path).arg(priority.to_string());
        for follower in self.subcommands.iter().flatten() {
            program = program.arg("--slave").arg(&follower.link).arg(&follower.name).arg(&follower.path);
        }
        steps.add(program, format!("Install alternative '{}' for '{}'.", from_path(path), self.name), "present");
        steps.after.update(&map! { "path" => path, "family" => Value::None, "priority" => priority, "link" => link });
        let followers = self.subcommands.as_ref().or(member.map(|member| &member.followers));
        describe_followers(followers.map_or(&[], Vec::as_slice), &mut steps.after);
        Ok(())
    }
}

impl<'a> Steps<'a> {
    fn add(&mut self, program: Program<'a>, message: String, state: &str) {
        self.programs.push(program);
        self.messages.push(message);
        self.after.insert("state", state);
    }
}

impl Group {
    /// Reads the paragraphs of `--query`: one for the group, and one for each member. A follower's line is indented.
    fn parse(text: &str) -> Option<Self> {
        let mut group = Group::default();
        let mut links = HashMap::new();
        for line in text.lines().filter(|line| !line.is_empty()) {
            if let Some(follower) = line.strip_prefix(' ') {
                let (name, path) = follower.split_once(' ')?;
                match group.members.last_mut() {
                    None => _ = links.insert(name, path),
                    Some(member) => member.followers.push(Follower {
                        name: name.to_owned(),
                        path: to_path(path),
                        link: to_path(links.get(name)?),
                    }),
                }
                continue;
            }
            match line.split_once(": ") {
                Some(("Link", link)) => group.link = Some(to_path(link)),
                Some(("Status", status)) => group.is_manual = status == "manual",
                Some(("Value", path)) => group.chosen = Some(to_path(path)),
                Some(("Alternative", path)) => {
                    group.members.push(Member { path: to_path(path), priority: 0, followers: Vec::new() });
                }
                Some(("Priority", number)) => group.members.last_mut()?.priority = number.parse().ok()?,
                _ => {}
            }
        }
        // The original does not see a member whose priority is negative.
        group.members.retain(|member| member.priority >= 0);
        Some(group)
    }

    fn member(&self, path: &Path) -> Option<&Member> {
        self.members.iter().find(|member| member.path.as_os_str() == path.as_os_str())
    }

    /// The old side of the diff, where the original calls a member selected if another one is.
    fn describe(&self, path: &Path) -> Map {
        let Some(member) = self.member(path) else { return map! { "state" => "absent" } };
        let state = if self.is_manual && self.chosen.as_deref() != Some(path) { "selected" } else { "present" };
        let mut side =
            map! { "state" => state, "path" => path, "priority" => member.priority, "link" => self.link.as_deref() };
        describe_followers(&member.followers, &mut side);
        side
    }
}

fn describe_followers(followers: &[Follower], side: &mut Map) {
    let describe =
        |it: &Follower| map! { "name" => &it.name, "path" => it.path.as_path(), "link" => it.link.as_path() };
    if !followers.is_empty() {
        side.insert("subcommands", followers.iter().map(describe).collect::<Value>());
    }
}

fn tool<'a>(context: &'a Context, command: &str) -> Result<Program<'a>, Failure> {
    Ok(context.tool("update-alternatives")?.untranslated().arg(command))
}
