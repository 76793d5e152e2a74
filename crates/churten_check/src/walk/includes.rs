//! Following `include_tasks`, `include_role` and `include_vars`.

use std::path::PathBuf;

use churten_loader::paths;
use churten_playbook::{Action, RAW_PARAMS, Task};
use churten_value::{Map, Type, Value};
use churten_vars::Level;

use super::contract::{Argument, named};
use super::play::Run;
use super::{definitions, loops};
use crate::files::{entries, is_yaml};
use crate::infer::{Form, Guard, Infer, Inferred, Reach};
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
            let (name, index) = loops::names(task);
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
        let file = named(&inclusion.args, "file");
        let Some((name, file)) = file.and_then(|file| Some((file.value.as_known()?, file))) else {
            return self.guess(task, &written.get("file").map(Value::to_text).unwrap_or_default());
        };
        let must_exist = missing_file::must_exist(&file.value, inclusion.guard.reach, &self.state, &task.search_path);
        let placed = name.as_text().map_or(name.clone(), |name| name.clone().at(file.span).into());
        self.follow(task, &Map::new().with("file", placed), must_exist);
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
        let layers = found.and_then(|found| definitions::check_file(&mut infer, &found));
        let mut assignments = Vec::new();
        for (name, value, span) in layers.iter().flatten().flat_map(Map::iter_spanned) {
            // A template there is evaluated when it is read, which may be with other variables than now.
            let value = if value.is_plain() { infer.needed(value, span) } else { infer.attempt(value).widened() };
            assignments.push((name.to_text(), value.defined_as(&name.to_text(), span)));
        }
        if let Some(holder) = named(args, "name") {
            let members = Form::Members(assignments.drain(..).map(|(name, value)| (name.into(), value)).collect());
            let whole: Inferred = if layers.is_some() { members.into() } else { Type::map(Type::Any).into() };
            assignments.extend(holder.value.as_known().map(|name| (name.to_text(), whole)));
        }
        let is_assumed = file.is_some_and(|file| file.value.is_assumed);
        if assignments.is_empty() || is_assumed {
            self.state.lose_track(Level::IncludedVars);
        }
        for (name, value) in assignments {
            self.assign(name, value.assumed_if(is_assumed), Level::IncludedVars, true);
        }
    }
}
