//! Following `include_tasks`, `include_role` and `include_vars`.

use std::path::PathBuf;

use churten_loader::paths;
use churten_playbook::{Action, RAW_PARAMS, Task};
use churten_value::{Map, Type, Value};
use churten_vars::Level;

use super::arguments::{Argument, named};
use super::definitions;
use super::play::Run;
use super::task::loop_names;
use crate::infer::{Guard, Infer, Inferred, Reach};
use crate::project::{entries, is_yaml};
use crate::rules::missing_file;

/// One call of an include.
pub(super) struct Inclusion {
    pub args: Vec<Argument>,
    pub guard: Guard,
    pub item: Option<Inferred>,
}

/// What a template has before its first markup and after its last.
pub(super) fn fixed_ends(template: &str) -> (String, String) {
    let start = template.split('{').next().unwrap_or_default();
    (start.to_owned(), template.rsplit('}').next().unwrap_or_default().to_owned())
}

impl Run<'_, '_> {
    pub(super) fn include(&mut self, task: &Task, inclusion: Inclusion) {
        let (guard, loop_variables) = (self.state.guard.clone(), self.state.loop_variables.len());
        let is_certain =
            inclusion.guard.reach == Reach::Certain || (task.keywords.when.is_empty() && task.looping.is_none());
        if let Some(item) = inclusion.item.clone() {
            let (name, index) = loop_names(task);
            self.state
                .loop_variables
                .extend([(name, item)].into_iter().chain(index.map(|index| (index, Type::Int.into()))));
        }
        self.state.guard = inclusion.guard.clone();
        let mark = self.state.mark();
        match &task.action {
            Action::IncludeTasks(include) => self.include_tasks(task, &include.args, &inclusion),
            Action::IncludeRole(_) => self.include_role(task, &inclusion),
            _ => self.include_vars(task, &inclusion.args),
        }
        if !is_certain {
            self.state.doubt_since(mark);
        }

        self.state.guard = guard;

        self.state.loop_variables.truncate(loop_variables);
    }

    fn include_tasks(&mut self, task: &Task, written: &Map, inclusion: &Inclusion) {
        let file = named(&inclusion.args, "file").map(|file| &file.value);
        match file.and_then(|file| Some((file.as_known()?, file))) {
            Some((name, file)) => {
                let is_sure = !file.is_assumed && (file.origin.is_none() || inclusion.guard.reach == Reach::Certain);
                let is_expected =
                    name.as_str().is_some_and(|name| !paths::is_rooted(name) && !self.state.may_have_written(name));
                self.follow(task, &Map::new().with("file", name), is_sure && is_expected);
            }
            None => self.guess(task, &written.get("file").map(Value::to_text).unwrap_or_default()),
        }
    }

    /// A name that is not known may be that of any file beside the task's that fits its fixed ends.
    fn guess(&mut self, task: &Task, template: &str) {
        self.knows_all_handlers = false;
        let (start, end) = fixed_ends(template);
        let Some(folder) =
            task.span.map(|span| paths::parent(span.path())).filter(|_| task.role.is_some() || !start.is_empty())
        else {
            return self.state.lose_track(Level::SetFact);
        };
        let (subfolder, start) = start.rsplit_once('/').unwrap_or(("", &start));
        let fits = |file: &PathBuf| {
            let name = file.file_name().unwrap_or_default().to_string_lossy();
            is_yaml(file) && name.starts_with(start) && name.ends_with(&end)
        };
        let was_guessing = std::mem::replace(&mut self.state.is_guessing, true);
        for file in entries(&folder.join(subfolder)).into_iter().map(|(file, _)| file).filter(fits) {
            if !self.session.seen.borrow().task_files.contains(file.as_path()) {
                self.perhaps(Reach::Speculative, |this| this.follow(task, &Map::new().with("file", file), false));
            }
        }
        self.state.is_guessing = was_guessing;
        self.state.lose_track(Level::SetFact);
    }

    fn include_role(&mut self, task: &Task, inclusion: &Inclusion) {
        let known = inclusion.args.iter().map(|argument| Some((&argument.name, argument.value.to_value()?)));
        match known.collect::<Option<Map>>() {
            Some(args) => self.follow(task, &args, inclusion.args.iter().all(|argument| !argument.value.is_assumed)),
            None => self.give_up(),
        }
    }

    fn give_up(&mut self) {
        self.knows_all_handlers = false;
        self.state.lose_track(Level::SetFact);
    }

    /// `must_exist` says whether it is a finding if there is no such file or role.
    fn follow(&mut self, task: &Task, args: &Map, must_exist: bool) {
        let key = (task.span, args.clone());
        if self.open_includes.contains(&key) {
            return;
        }
        let roles = self.site.play().map(|play| play.roles().to_vec()).unwrap_or_default();
        let (included, is_whole) =
            self.session.parse(task.span, |parser| match parser.include(task, self.play, &roles, args, &Map::new()) {
                Err(error) if error.category == churten_source::Category::NotFound && !must_exist => Ok(None),
                loaded => loaded.map(Some),
            });
        let included = included.flatten();
        if !is_whole || included.is_none() {
            self.give_up();
        }
        let Some(included) = included else { return };
        self.site.play_mut().into_iter().for_each(|play| play.add_roles(self.session.loader.config(), &included.roles));
        self.handlers.extend(included.handlers);
        self.open_includes.push(key);
        self.steps(&included.steps);
        self.open_includes.pop();
    }

    fn include_vars(&mut self, task: &Task, args: &[Argument]) {
        let file = named(args, "file").or(named(args, RAW_PARAMS));
        let found = file.and_then(|file| task.search_path.find("vars", file.value.as_str()?).ok());
        let Some(scope) = self.scope(Some(&task.clone().into())) else { return };
        let mut infer = Infer::new(self.session, &scope, &self.state, &task.search_path);
        file.iter().for_each(|file| infer.report(missing_file::check(&infer, "vars", &file.value, file.span)));
        let layers = found.and_then(|found| self.session.load_vars(&found));
        layers.iter().flatten().for_each(|vars| definitions::check_all(&mut infer, vars));

        let mut assignments = Vec::new();
        match named(args, "name") {
            Some(name) => {
                assignments.extend(name.value.as_str().map(|name| (name.into(), Inferred::from(Type::map(Type::Any)))))
            }
            None => {
                assignments.extend(layers.iter().flatten().flat_map(Map::iter_spanned).map(|(name, value, span)| {
                    let name = name.to_text();
                    // A template there is evaluated when it is read, which may be with other variables than now.
                    let value =
                        if value.is_plain() { infer.needed(value, span) } else { infer.attempt(value).widened() };
                    (name.clone(), value.defined_as(&name, span))
                }))
            }
        }
        let is_assumed = file.is_some_and(|file| file.value.is_assumed);
        if assignments.is_empty() || is_assumed {
            self.state.lose_track(Level::IncludedVars);
        }
        for (name, value) in assignments {
            self.session.names.borrow_mut().note_defined(&name, name.span());
            self.state.assign(name, value.assumed_if(is_assumed), Level::IncludedVars, true);
        }
    }
}
