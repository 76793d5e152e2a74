mod templated;

use std::cell::LazyCell;
use std::path::Path;

use churten_loader::{SearchPath, paths};
use churten_pystd::path::{basename, dirname};
use churten_source::{Diagnostic, Sought, Span, did_you_mean};
use churten_template::syntax::Expr;
use churten_value::{Text, Value};

pub(crate) use self::templated::fitting_nothing;
use super::rule::{Rule, severity};
use crate::model::files::Listings;
use crate::model::finding::{Finding, Stranger};
use crate::model::guard::Reach;
use crate::model::inferred::Inferred;
use crate::model::state::State;
use crate::model::typos::{self, one_typo_from};
use crate::model::{absent, files, parsed, spelling};

pub(super) const RULE: Rule = Rule {
    name: "missing-file",
    summary: "A template, file, included task file or role that is not there.",
    details: "It is looked for where a run would look. A path outside the project and a name that cannot be worked out \
        are left alone. So is a file that git ignores, that has a sample beside it, that a task or script of the \
        project writes, that looks like a key or an archive, or that is for a task that may not fail. These are \
        warnings: a template that only a default names, a file to copy in a role that no playbook uses, and what three \
        or more playbooks lack, since another repository may bring it. So are variables in a directory that is not \
        there, a file to copy that a variable names or that may be a built program, and a name for `with_first_found` \
        that is one typo from a file. Where a template gives the name, its fixed parts have to fit some file, and a \
        fact such as `ansible_os_family` has to have the letter case of the files. The fixed end of a path such as `{{ \
        base }}/roles/web/files/site.conf` is looked for in the project. The `src` of `config_template` and \
        `win_template` counts as that of `template`.",
    mistake: "- template: {src: nowhere.conf.j2, dest: /etc/app.conf}",
    fixed: r#"- copy: {content: "port=80", dest: /etc/app.conf}"#,
};

/// Where a task looks for its files, and how sure it is that it does.
#[derive(Clone, Copy)]
pub(crate) struct Search<'a> {
    pub path: &'a SearchPath,
    pub state: &'a State,
    pub listings: &'a Listings,
    pub reach: Reach,
}

/// The file `name` that a task would look for below `directory`.
pub(crate) fn check(search: Search, directory: &str, name: &Inferred, span: Option<Span>) -> Option<Finding> {
    let Some(written) = name.as_str() else { return templated::check(search, directory, span?) };
    if written.is_empty() || search.path.find(directory, written).is_ok() {
        return None;
    }
    let is_template = directory == "templates" && !paths::is_rooted(written);
    if let Some(meant) = is_template.then(|| meant_template(search, written)).flatten() {
        let diagnostic =
            Diagnostic::new(severity(must_exist(name, search)), format!("there is no file `{written}`")).at(span);
        return Some(RULE.finding(name.explain(diagnostic)).meaning(basename(written), &meant).caused_by(written));
    }
    if search.state.may_have_written(written) {
        return None;
    }
    if span.is_some_and(|span| is_in_neighbour(search, directory, written, span))
        || absent::is_ignored(search.path, directory, written)
    {
        return None;
    }
    let missing = |is_certain| Diagnostic::new(severity(is_certain), format!("there is no file `{written}`")).at(span);
    let relative = written.trim_start_matches('/');
    if relative != written && search.path.find(directory, relative).is_ok_and(|found| found.is_file()) {
        let help = format!("with its first `/` it is looked for at the root of the controller; write `{relative}`");
        return Some(RULE.finding(missing(false).help(help)));
    }
    // Some playbooks are to be copied to the top of their project.
    let is_from_above = || {
        written.contains('/')
            && !paths::is_rooted(written)
            && search.path.playbook_dir().ancestors().skip(1).take(2).any(|above| above.join(written).is_file())
    };
    let is_certain = must_exist(name, search);
    // A default may name a file that the user is to bring, but hardly a template, or a file among the project's own.
    let is_own =
        if paths::is_rooted(written) { is_among_sources(written, search.path) } else { directory == "templates" };
    if !is_certain && !is_own {
        return None;
    }
    let candidates = search.path.candidates(directory, dirname(written));
    // A task file is often named after the program that it installs.
    let candidates = candidates.iter().filter(|place| directory == "tasks" || !place.ends_with("tasks"));
    let neighbours: Vec<String> = candidates.flat_map(|directory| files::names_in(directory)).collect();
    // `munge.key` is no slip for `munge.yml`.
    let is_alike = |other: &&String| {
        !absent::is_private(written) || Path::new(other).extension() == Path::new(written).extension()
    };
    let is_stranger = did_you_mean(basename(written), neighbours.iter().filter(is_alike)).is_none();
    let has_public_half = span.is_some_and(|span| span.source.get().text().contains(&format!("{written}.pub")));
    // A template of a secret is no secret, unless it lies in a directory for those.
    if has_public_half
        || (is_stranger && absent::is_private(if directory == "templates" { dirname(written) } else { written }))
    {
        return None;
    }
    // A role may expect files beside a playbook that is not at hand, a variable is there to be given another name, and
    // a file without an extension may be a program that is built first.
    let may_be_built = directory == "files" && Path::new(written).extension().is_none();
    let may_be_brought =
        search.state.play.is_none() || (["files", "vars"].contains(&directory) && name.origin.is_some());
    // So may another repository bring a whole directory of variables, and each user a licence.
    let lacks_directory = written.contains('/') && !written.contains("..") && neighbours.is_empty();
    let is_of_others = (directory == "vars" && lacks_directory) || written.ends_with(".lic");
    let may_be_users_own =
        is_stranger && ((may_be_brought && !is_own) || may_be_built || is_of_others || is_from_above());
    let diagnostic = name
        .explain(missing(is_certain && !may_be_users_own))
        .help(format!("put it in `{directory}/` of the role, or beside the playbook"))
        .suggest(basename(written), neighbours);
    let place = search.path.candidates(directory, written).into_iter().next().unwrap_or_default();
    let finding = RULE.finding(diagnostic).caused_by(place.display());
    let finding = if is_stranger { finding.about_stranger(Stranger::File, written) } else { finding };
    Some(Finding { awaited_file: Some(basename(written).to_owned()), ..finding })
}

/// Whether a path leads out of the clone, to another repository, and is not one of the clone's with a `../` too many.
fn is_in_neighbour(search: Search, directory: &str, written: &str, span: Span) -> bool {
    let (base, rest) = (search.path.playbook_dir(), written.trim_start_matches("../"));
    rest != written
        && !rest.starts_with(&format!("{directory}/"))
        && search.state.play.is_some()
        && absent::is_beside_clone(&paths::resolve(written, base), span.path())
        && !base.ancestors().any(|above| above.join(rest).exists())
}

/// The template that a name stands for which lacks its `.j2`, or has a typo. A task hardly writes such a file, though
/// its `dest` may well have the same name.
fn meant_template(search: Search, written: &str) -> Option<String> {
    let (places, name) = (search.path.candidates("templates", dirname(written)), basename(written));
    let neighbours = Vec::from_iter(places.iter().flat_map(|place| files::names_in(place)));
    let is_meant = |other: &String| {
        other.strip_suffix(".j2").is_some_and(|stem| stem == name || typos::is_plain_slip(name, other))
    };
    neighbours.into_iter().find(is_meant)
}

/// A plain name among what is `written` for `with_first_found` that is one typo from a file which is not named.
pub(crate) fn among_first_found(search_path: &SearchPath, written: &Value) -> Option<Finding> {
    let lists = written.as_items().iter().map(|term| term.get("files").unwrap_or(term));
    let names = Vec::from_iter(lists.flat_map(Value::as_items).filter_map(Value::as_text));
    let directories =
        || ["vars", "tasks", "templates", "files"].into_iter().flat_map(|part| search_path.candidates(part, "."));
    let is_missing = |name: &&&Text| {
        !name.is_template()
            && !name.contains('/')
            && directories().all(|directory| !directory.join(name.as_str()).exists())
    };
    let neighbours = LazyCell::new(|| Vec::from_iter(directories().flat_map(|directory| files::names_in(&directory))));
    names.iter().filter(is_missing).find_map(|name| {
        let unnamed =
            neighbours.iter().map(String::as_str).filter(|other| names.iter().all(|named| named.as_str() != *other));
        let meant = one_typo_from(name, unnamed)?;
        let diagnostic = Diagnostic::warning(format!("there is no file `{name}`")).at(name.span());
        Some(RULE.finding(diagnostic).meaning(name, meant))
    })
}

/// Whether the name is sure, and is that of a file which comes with the project.
pub(crate) fn must_exist(name: &Inferred, search: Search) -> bool {
    let Some(written) = name.as_str().filter(|written| !written.is_empty() && !name.has_assumed()) else {
        return false;
    };
    !search.state.may_have_written(written)
        && match paths::is_rooted(written) {
            true => search.reach == Reach::Certain && is_among_sources(written, search.path),
            false => search.reach == Reach::Certain || name.origin.is_none(),
        }
}

fn is_among_sources(written: &str, search_path: &SearchPath) -> bool {
    const SOURCES: [&str; 4] = ["files", "tasks", "templates", "vars"];
    let mut sources = search_path.directories().iter().flat_map(|directory| SOURCES.map(|part| directory.join(part)));
    sources.any(|source| Path::new(written).starts_with(&source) && source.is_dir())
}

/// What the loader could not find. Its message lists this machine's directories, which a baseline must not depend on.
pub(crate) fn finding(mut error: Diagnostic, file: &str, is_certain: bool) -> Finding {
    error.severity = severity(is_certain);
    match &error.sought {
        Some(Sought::Role { name, .. }) => error.message = format!("there is no role `{name}`"),
        Some(Sought::File(_)) => error.message = format!("there is no file `{file}`"),
        Some(Sought::Action) | None => {}
    }
    if file.split_once(' ').is_some_and(|(first, rest)| files::is_yaml(Path::new(first)) && rest.contains('=')) {
        error = error.help("all of this is taken for the file's name; put the variables below `vars:`");
    }
    RULE.finding(error)
}

/// Whether a condition may test that the file `name` is there, which is written at `span`.
pub(crate) fn is_asked_for(condition: &Value, name: &Inferred, span: Option<Span>) -> bool {
    let spellings = [name.as_str().unwrap_or_default(), span.map_or("", Span::text)];
    // A variable that the condition reads may hold the path, but text in quotes has to name the file itself.
    let is_related = |path: &str| {
        let file = basename(path.trim_matches(['"', '\'']));
        !path.starts_with(['"', '\'']) || path.contains(['~', '+']) || spellings.iter().any(|own| own.contains(file))
    };
    let tests_it = |expr: &Expr, text: &Text| {
        spelling::question(expr).is_some_and(|asked| {
            ["exists", "file"].contains(&asked.test) && text.get(asked.subject.at.range()).is_some_and(is_related)
        })
    };
    parsed::condition(condition, |whole, text| Some(whole.any(|expr| tests_it(expr, text)))) == Some(true)
}
