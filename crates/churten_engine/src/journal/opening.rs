//! Starting a journal, or reading one to resume from.

use std::path::Path;
use std::sync::Mutex;

use churten_source::{Diagnostic, Result, notices};
use churten_value::{Map, Text, Value, map};

use super::file::{Contents, JournalFile, damaged, is_same_file};
use super::identity::Identity;
use super::seal::Seal;
use super::track::Entry;
use super::version_1::Owner;
use super::{Journal, JournalOptions, Log, State};
use crate::Project;

pub(super) const FINISHED: &str = "finished";
const RUN: &str = "run";
const VERSION_1: &str = "version_1";

/// How a run takes its file over.
pub(super) enum Start {
    /// These records take the place of whatever is there.
    Afresh(Vec<Map>),
    /// These are added to what is there.
    Continue(Vec<Map>),
    /// These say in version 2 what is there in version 1.
    Convert(Vec<Map>),
}

impl Journal {
    /// Locks the files, and refuses a run that is not the journal's.
    pub fn open(project: &Project, options: &JournalOptions) -> Result<Self> {
        let identity = Identity::of_run(project, options)?;
        let state = match &options.earlier {
            Some(earlier) => resume(project, &identity, earlier, &options.path)?,
            None => start(project, &identity, &options.path)?,
        };
        Ok(Self(Mutex::new(state)))
    }
}

impl Log {
    pub(super) fn begin(&mut self) -> Result<()> {
        match self.start.take() {
            None => Ok(()),
            Some(Start::Afresh(records)) => self.file.start_with(&records),
            Some(Start::Convert(records)) => self.file.replace_with(&records),
            Some(Start::Continue(records)) => {
                self.file.keep_contents()?;
                records.into_iter().try_for_each(|record| self.file.append(record))
            }
        }
    }
}

pub(super) fn wrap_version_1(line: Map) -> Map {
    map! { "record" => VERSION_1, "line" => line }
}

fn start(project: &Project, identity: &Identity, path: &Path) -> Result<State> {
    let (file, contents) = JournalFile::create(path)?;
    let seal = Seal::load(project.config(), false)?;
    let is_unfinished = check_replacement(&contents, &seal, identity, path)?;
    let start = Some(Start::Afresh(vec![run_record(&seal, Some(identity))?]));
    let mut log = Log { file, seal, start, _earlier: None };
    // Were this run to stop before its first task, resuming it must not find an earlier one's success.
    if !is_unfinished {
        log.begin()?;
    }
    Ok(State::new(log))
}

fn resume(project: &Project, identity: &Identity, earlier: &Path, path: &Path) -> Result<State> {
    let is_in_place = is_same_file(earlier, path);
    let (earlier_file, contents) = JournalFile::open(earlier, is_in_place)?;
    let records = contents.parse()?;
    let seal = Seal::load(project.config(), records.lines.iter().any(has_seal))?;
    let (file, earlier_file) = if is_in_place {
        (earlier_file, None)
    } else {
        let (file, replaced) = JournalFile::create(path)?;
        check_replacement(&replaced, &seal, identity, path)?;
        (file, Some(earlier_file))
    };
    let mut state = State::new(Log { file, seal, start: None, _earlier: earlier_file });
    let mut lines = records.lines;
    if records.is_version_1 {
        lines = lines.into_iter().map(wrap_version_1).collect();
    }
    let mut recorded = None;
    for (index, record) in lines.iter().enumerate() {
        state.read(record, &mut recorded).map_err(|error| contents.blame(index, error))?;
    }

    let mut added = Vec::new();
    if let Some(recorded) = &recorded {
        state.check_identity(identity, recorded, earlier)?;
    }
    if lines.iter().any(|record| record.get_str("record") == Some(VERSION_1)) {
        state.has_version_1 = true;
        state.may_be_other_selection = identity.selects_tasks();
        let warning = Diagnostic::warning(format!(
            "{} was written by an earlier churten, which did not record what it sent. Its results are replayed for \
             tasks that are written the same, whatever their variables, files and hosts are now.",
            earlier.display()
        ));
        notices::warn(warning.help("give the inventory, the extra variables and the flags that the first run had"));
        if records.is_version_1 {
            added.push(run_record(&state.log.seal, None)?);
        }
    } else if recorded.as_ref() != Some(identity) {
        added.push(run_record(&state.log.seal, Some(identity))?);
    }
    state.log.start = Some(match (is_in_place && !lines.is_empty(), records.is_version_1) {
        (true, false) => Start::Continue(added),
        (true, true) => Start::Convert([added, lines].concat()),
        (false, _) => Start::Afresh([lines, added].concat()),
    });
    Ok(state)
}

/// Refuses to give up an unfinished run's results for a run that does only a part of the work, as when `--check` is
/// added to the last command line. Otherwise it says whether there are such results.
fn check_replacement(contents: &Contents, seal: &Seal, identity: &Identity, path: &Path) -> Result<bool> {
    let lines = contents.parse().unwrap_or_default().lines;
    let has_results = lines.iter().any(|record| record.get_str("record") != Some(RUN));
    if !has_results || lines.last().is_some_and(|last| last.get_str("record") == Some(FINISHED)) {
        return Ok(false);
    }
    let described = lines.iter().rfind(|record| record.get_str("record") == Some(RUN));
    let earlier = described.and_then(|record| seal.open(record.get_str("sealed")?)).map(Identity);
    let Some(flag) = identity.narrowing_flag(earlier.as_ref()) else { return Ok(true) };
    let message =
        format!("{} is the journal of an unfinished run, which a run with {flag} does not replace", path.display());
    Err(Diagnostic::error(message).help("name another file, or remove this one"))
}

fn has_seal(record: &Map) -> bool {
    record.contains_key("sealed")
}

/// Which run it is, unless that is not known. Either way it shows whether the key is the right one.
fn run_record(seal: &Seal, identity: Option<&Identity>) -> Result<Map> {
    let contents = identity.map(|identity| identity.0.clone()).unwrap_or_default();
    Ok(map! { "record" => RUN, "sealed" => seal.seal(contents)? })
}

impl State {
    fn new(log: Log) -> Self {
        let (tracks, old_run_once) = Default::default();
        Self {
            log,
            tracks,
            old_run_once,
            has_version_1: false,
            has_departed: false,
            may_be_other_selection: false,
            refusal: None,
            replayed: 0,
        }
    }

    fn read(&mut self, record: &Map, identity: &mut Option<Identity>) -> Result<()> {
        let (kind, seal) = (record.get_str("record").ok_or_else(damaged)?, &self.log.seal);
        let unreadable = || if kind == RUN { seal.wrong_key() } else { damaged() };
        let contents = record.get_str("sealed").map(|sealed| seal.open(sealed).ok_or_else(unreadable)).transpose()?;
        let contents = contents.unwrap_or_default();
        match kind {
            FINISHED => {}
            RUN => *identity = (!contents.is_none()).then_some(Identity(contents)),
            VERSION_1 => {
                let line = record.get("line").and_then(Value::as_map).ok_or_else(damaged)?;
                let sequence = match Owner::of_record(line)? {
                    Owner::Host(host) => &mut self.tracks.entry(host).or_default().old,
                    Owner::RunOnce(task) => self.old_run_once.entry(task).or_default(),
                };
                sequence.read(line, seal)?;
            }
            _ => self.read_of_host(kind, record, &contents).ok_or_else(damaged)?,
        }
        Ok(())
    }

    fn read_of_host(&mut self, kind: &str, record: &Map, contents: &Value) -> Option<()> {
        let host = record.get("host")?.as_text()?;
        if kind == "owed" {
            return self.read_debt(host, contents);
        }
        let entries = &mut self.track(host).entries;
        let index = usize::try_from(record.get("index")?.as_int()?).ok()?;
        if index > entries.len() {
            return None;
        }
        entries.truncate(index);
        if kind != "cut" {
            entries.push(Entry::decode(kind, contents)?);
        }
        Some(())
    }

    fn check_identity(&self, identity: &Identity, recorded: &Identity, path: &Path) -> Result<()> {
        let has_results = |host: &Text| self.tracks.get(host).is_some_and(|track| track.results_ahead() > 0);
        let differences = identity.differences(recorded, has_results);
        let Some((first, others)) = differences.split_first() else { return Ok(()) };
        let message = format!("cannot resume from {}, which is of another run: {first}", path.display());
        let error = others.iter().fold(Diagnostic::error(message), |error, difference| error.note(difference));
        Err(error.help("repeat the first run's command line with --resume, or run without --resume"))
    }
}
