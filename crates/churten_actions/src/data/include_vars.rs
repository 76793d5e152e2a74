use std::fs;
use std::path::{Path, PathBuf};

use churten_config::HashBehaviour;
use churten_params::{Params, returns};
use churten_playbook::RAW_PARAMS;
use churten_pystd::re::{self, Flags};
use churten_source::{Diagnostic, Result, limits, notices};
use churten_value::{Map, Text, Value, bytes, map};

use crate::{Action, Failure, Storage, Task, parse};

pub const ACTION: Action = Action::new("include_vars", run).computing().taking::<IncludeVars>().returning(returns! {
    /// The variables that were read.
    ansible_facts: (map any),
    ansible_included_var_files: [str],
    /// Why nothing could be read.
    message: str,
});

const DIRECTORY_OPTIONS: [&str; 6] =
    ["dir", "depth", "files_matching", "ignore_files", "extensions", "ignore_unknown_extensions"];

/// Read variables from a file, or from all the files in a directory.
#[derive(Params)]
struct IncludeVars {
    /// The file, which is looked for in `vars/`.
    #[param(alias = "_raw_params")]
    file: Option<Text>,
    /// The directory: in a role's `vars/`, or else beside the task's file.
    dir: Option<Text>,
    /// One variable to put everything in.
    name: Option<Text>,
    /// Whether dictionaries merge with those that the variables hold now.
    #[param(choices = ["replace", "merge"])]
    hash_behaviour: Option<String>,
    /// How many levels of directories to read; 0 is all.
    #[param(default = 0)]
    depth: usize,
    /// A regular expression that a file's name must have a match of.
    files_matching: Option<Text>,
    /// Regular expressions for the ends of names to leave out.
    ignore_files: Option<Value>,
    /// The endings that files may have.
    #[param(default = ["yaml", "yml", "json"])]
    extensions: Vec<String>,
    /// Leave out a file with another ending, rather than failing.
    ignore_unknown_extensions: bool,
}

/// What has been read so far.
#[derive(Default)]
struct Reading {
    variables: Map,
    files: Vec<PathBuf>,
    has_secrets: bool,
}

fn run(task: &dyn Task) -> Result<Map, Failure> {
    check_arguments(&task.call().args)?;
    let params: IncludeVars = parse(task)?;
    let mut reading = Reading::default();
    let outcome = params.read(task, &mut reading);
    let mut variables = match &params.name {
        Some(name) if !name.is_empty() => map! { name => reading.variables },
        _ => reading.variables,
    };
    if params.hash_behaviour.as_deref() == Some("merge")
        && task.config().variables.hash_behaviour != HashBehaviour::Merge
    {
        let mut merged: Map = variables.names().filter_map(|name| Some((name, task.raw_variable(name)?))).collect();
        merged.merge(&variables);
        variables = merged;
    }
    if reading.has_secrets {
        task.hide_result();
    }
    task.store(Storage::Facts, Map::new());
    task.store(Storage::IncludedVars, variables.clone());
    let result = map! {
        "ansible_included_var_files" => reading.files,
        "ansible_facts" => variables,
    };
    match outcome {
        Ok(()) => Ok(result),
        Err(error) if params.dir.is_some() && error.span.is_some() => Err(error.into()),
        Err(error) => Ok(result.with("failed", true).with("message", &error.message)),
    }
}

fn check_arguments(args: &Map) -> Result<()> {
    let is_about_file = |name: &str| name == "file" || name == RAW_PARAMS;
    let known = || DIRECTORY_OPTIONS.into_iter().chain(["file", RAW_PARAMS, "name", "hash_behaviour"]);
    if let Some(name) = args.names().find(|name| known().all(|option| option != *name)) {
        let error = Diagnostic::error(format!("{name} is not a valid option in include_vars"));
        return Err(error.at(args.key_span(name)).suggest(name, known()));
    }
    if args.names().any(is_about_file) && args.names().any(|name| DIRECTORY_OPTIONS.contains(&name)) {
        // Upstream's `include_vars` target matches on "these are incompatible".
        return Err(Diagnostic::error(
            "options for one file were given with options for a directory, and these are incompatible",
        ));
    }
    let is_no_list = |name: &&str| match args.get(name) {
        Some(Value::Str(_)) => *name == "extensions",
        given => given.is_some_and(|value| value.is_truthy() && value.as_list().is_none()),
    };
    match ["extensions", "ignore_files"].into_iter().find(is_no_list) {
        Some(name) => Err(Diagnostic::error(format!("The '{name}' option must be a list.")).at(args.span_of(name))),
        None => Ok(()),
    }
}

impl IncludeVars {
    fn read(&self, task: &dyn Task, reading: &mut Reading) -> Result<()> {
        let definition = &task.call().definition;
        let Some(dir) = self.dir.as_ref().filter(|dir| !dir.is_empty()) else {
            let name = self.file.as_ref().map(|file| file.trim_end_matches('\n')).filter(|name| !name.is_empty());
            let name = name.ok_or_else(|| Diagnostic::error("Could not find file on the Ansible Controller."))?;
            return reading.add(task, &definition.search_path.find("vars", name)?);
        };
        let root = match &definition.role {
            Some(scope) if dir.split('/').next() == Some("vars") => {
                Some(scope.role.path.join(dir.to_path())).filter(|path| path.exists()).unwrap_or_else(|| dir.to_path())
            }
            Some(scope) => scope.role.path.join("vars").join(dir.to_path()),
            None => definition.span.and_then(|span| span.path().parent()).unwrap_or(Path::new("")).join(dir.to_path()),
        };
        if !root.is_dir() {
            let fault = if root.exists() { "is not a directory" } else { "directory does not exist" };
            return Err(Diagnostic::error(format!("{} {fault}", root.display())));
        }
        let mut files = Vec::new();
        self.walk(&root, 1, &mut files)?;
        files.sort_by(|a, b| (a.0.as_os_str(), &a.1).cmp(&(b.0.as_os_str(), &b.1)));
        let ignored = self.ignored_patterns();
        for (directory, name) in files {
            let path = directory.join(bytes::to_path(&name));
            if self.wants(&path, &name, &ignored)? {
                reading.add(task, &path)?;
            }
        }
        Ok(())
    }

    /// Collects the directory and the name of each file.
    fn walk(&self, directory: &Path, level: usize, files: &mut Vec<(PathBuf, String)>) -> Result<()> {
        limits::NESTING.check(level)?;
        let unreadable = |error| Diagnostic::error(format!("cannot read {}: {error}", directory.display()));
        for entry in fs::read_dir(directory).map_err(unreadable)? {
            let entry = entry.map_err(unreadable)?;
            let path = entry.path();
            if path.is_file() {
                files.push((directory.to_owned(), bytes::from_path(entry.file_name().as_ref()).into_owned()));
            } else if path.is_dir() && level != self.depth {
                self.walk(&path, level + 1, files)?;
            }
        }
        Ok(())
    }

    fn ignored_patterns(&self) -> Vec<Text> {
        let Some(Value::Str(words)) = &self.ignore_files else {
            return self.ignore_files.iter().flat_map(Value::as_items).map(Value::to_text).collect();
        };
        let notice = Diagnostic::deprecation("a string for `ignore_files` is deprecated");
        notices::warn(notice.at(words.span()).help("write the patterns as a list"));
        words.split_whitespace().map(|word| words.derive(word)).collect()
    }

    fn wants(&self, path: &Path, name: &str, ignored: &[Text]) -> Result<bool> {
        let is_found = |pattern: &Text, anchor: &str| {
            let found = re::compile(&format!("{pattern}{anchor}"), Flags::default()).and_then(|it| it.is_found(name));
            found.map_err(|cause| {
                Diagnostic::error(format!("Invalid regular expression: '{pattern}': {cause}")).at(pattern.span())
            })
        };
        if let Some(pattern) = &self.files_matching
            && !is_found(pattern, "")?
        {
            return Ok(false);
        }
        for pattern in ignored {
            if is_found(pattern, "$")? {
                return Ok(false);
            }
        }
        let is_known = self.extensions.iter().any(|known| **known == *path.extension().unwrap_or_default());
        if is_known || self.ignore_unknown_extensions {
            return Ok(is_known);
        }
        let known = self.extensions.join(", ");
        Err(Diagnostic::error(format!("'{}' does not have a valid extension: {known}", path.display())))
    }
}

impl Reading {
    fn add(&mut self, task: &dyn Task, path: &Path) -> Result<()> {
        let data = task.loader().reload(path)?;
        self.has_secrets |= data.span().is_some_and(|span| span.source.get().is_secret());
        match data {
            Value::None => {}
            Value::Map(variables) => self.variables.update(&variables),
            _ => {
                return Err(Diagnostic::error(format!("'{}' does not hold a dictionary of variables", path.display())));
            }
        }
        self.files.push(path.to_owned());
        Ok(())
    }
}
