//! One check, from the walk to the findings that are left.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use churten_source::{Result, Span, notices};
use foldhash::HashSet;

use crate::model::files::{is_yaml, shown, text_of};
use crate::model::finding::Finding;
use crate::model::gaps::Gap;
use crate::model::inputs::Inputs;
use crate::model::looks;
use crate::model::mentions::Mentions;
use crate::model::modules::catalog::Modules;
use crate::model::project::Project;
use crate::model::session::Session;
use crate::output::selection::Selection;
use crate::output::{merging, strangers};
use crate::rules::{
    duplicate_key, misplaced_keyword, missing_attribute, never_equal, undefined_variable, unknown_parameter,
    unused_setting,
};
use crate::walk::{inventory_files, playbooks};

#[derive(Debug)]
pub struct Checked {
    /// In the order of files and lines.
    pub findings: Vec<Finding>,
    /// What could not be looked into, such as a collection that is not installed.
    pub gaps: Vec<String>,
    /// How many different tasks were checked.
    pub tasks: usize,
}

pub fn check(project: &Project, inputs: &Inputs, selection: &Selection) -> Result<Checked> {
    selection.validate()?;
    project.introduce_to(&inputs.loader);
    inputs.loader.pass_over_locked_files();
    inputs.loader.take_files_as_fixed();
    let modules = Rc::new(Modules::new(inputs.loader.clone(), inputs.builtins));
    let mut session = Session::new(inputs, modules, Rc::new(Mentions::below(&project.roots)), None);
    let findings = merging::merge(findings_of(&mut session, project, selection));

    project.installed.iter().for_each(|directory| session.note_gap(Gap::Installed, shown(directory)));
    inputs.loader.locked_files().iter().for_each(|file| session.note_gap(Gap::Vault, shown(file)));
    let tasks = session.seen.borrow().tasks.len();
    let within_roots = |gap: String| project.roots.iter().fold(gap, |gap, root| relative_to(root, &gap));
    Ok(Checked { findings, gaps: session.gaps.take().sentences().into_iter().map(within_roots).collect(), tasks })
}

pub(crate) fn findings_of(session: &mut Session, project: &Project, selection: &Selection) -> Vec<Finding> {
    let is_of_playbooks = session.focus.is_none() && project.is_only_playbooks();
    // Only the walk can tell which playbooks are imported.
    if is_of_playbooks && !project.playbooks.iter().any(|playbook| text_of(playbook).contains("import_playbook")) {
        forget_other_playbooks(session, &project.playbooks.iter().map(PathBuf::as_path).collect());
    }
    let ((), warnings) = notices::capture(|| {
        playbooks::walk_project(session, project);
        if session.focus.is_none() && session.has_inventory {
            inventory_files::check(session);
        }
    });
    // The other warnings that loading raises are for a run.
    for warning in &warnings {
        session.report(misplaced_keyword::dropped(warning).or_else(|| duplicate_key::check(warning.span?)));
    }
    if is_of_playbooks {
        let walked = session.seen.borrow().playbooks.iter().map(|source| source.get().path()).collect();
        forget_other_playbooks(session, &walked);
    }
    let (mut undefined, unused) = (undefined_variable::findings(session), unused_setting::variables(session));
    // A misspelt definition is one mistake, though it leaves one name unread and another undefined.
    let unread: HashSet<Span> = unused.iter().filter_map(|finding| finding.diagnostic.span).collect();
    undefined.retain(|finding| {
        !finding.diagnostic.notes.iter().filter_map(|note| note.span).any(|span| unread.contains(&span))
    });
    let of_whole_project = [
        undefined,
        unused,
        missing_attribute::lone_members(session),
        missing_attribute::odd_members_of_results(session),
        never_equal::unheard_words(session),
        never_equal::lone_words(session),
        unknown_parameter::among_calls(session),
    ];
    of_whole_project.into_iter().flatten().for_each(|finding| session.report(finding));
    let (mut findings, seen) = (session.take_findings(), session.seen.borrow());
    let may_be_written = |name: &String| seen.written_files.contains(name) || session.mentions.is_in_script(name);
    findings.retain(|finding| {
        let is_written = finding.awaited_file.as_ref().is_some_and(may_be_written);
        !is_written && session.is_in_focus(finding.diagnostic.span) && selection.keeps(finding)
    });
    findings.retain(|finding| {
        let is_own = project.answers_for(finding);
        if !is_own {
            session.note_gap(Gap::Installed, None);
        }
        is_own
    });
    strangers::sort_out(session, project, &mut findings);
    // A baseline goes by the message, and has to hold wherever the project lies.
    for root in &project.roots {
        for Finding { diagnostic, .. } in &mut findings {
            diagnostic.message = relative_to(root, &diagnostic.message);
        }
    }
    // The text that has been checked is not the file's, so a fix would write the wrong one.
    for finding in &mut findings {
        finding.fix.take_if(|fix| session.focus.is_none() && seen.damaged_files.contains(fix.span.path()));
    }
    findings
}

/// The message with `root` taken off the paths in it.
fn relative_to(root: &Path, message: &str) -> String {
    if root.parent().is_none() {
        return message.to_owned();
    }
    let mut message = message.replace(&format!("'{}'", root.display()), "'.'");
    for before in ["`", "'", " "] {
        message = message.replace(&format!("{before}{}/", root.display()), before);
    }
    message
}

/// What a playbook defines does not reach another that does not import it.
fn forget_other_playbooks(session: &mut Session, walked: &HashSet<&Path>) {
    let is_other = |(path, text): &(&Path, &str)| {
        is_yaml(path) && !walked.contains(path) && looks::like_playbook(path, text) && !text.contains("import_playbook")
    };
    let others: Vec<PathBuf> = session.mentions.texts().filter(is_other).map(|(path, _)| path.to_owned()).collect();
    let mentions = Rc::make_mut(&mut session.mentions);
    others.iter().for_each(|path| mentions.set_text(path, ""));
}
