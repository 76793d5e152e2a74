use std::collections::BTreeSet;

use churten_config::Setting;
use churten_params::Spec;
use churten_playbook::RAW_PARAMS;
use churten_source::{Diagnostic, Span};

use super::rule::{Rule, severity};
use crate::model::finding::Finding;
use crate::model::session::Session;
use crate::model::{typos, words};

pub(super) const RULE: Rule = Rule {
    name: "unknown-parameter",
    summary: "A parameter that the module or the lookup does not have.",
    details: "For a Python module the parameters are read from its `argument_spec` if that is written out, and from \
        its `DOCUMENTATION`. Where only the documentation is known, this is a warning. So, for a module that is not \
        installed, is a name that the project has only once, and that is one typo from what the module's other calls \
        have.",
    mistake: "- copy: {content: Closed, dest: /etc/motd, state: present}",
    fixed: "- copy: {content: Closed, dest: /etc/motd}",
};

pub(crate) fn finding(module: &str, name: &str, spec: &Spec, span: Option<Span>, is_certain: bool) -> Finding {
    if name == RAW_PARAMS {
        let diagnostic = Diagnostic::new(severity(is_certain), format!("`{module}` takes no words without a name"));
        let help = "write each as `name=value`, with no blank around the `=`, and quotes around a value with blanks";
        return RULE.finding(diagnostic.at(span).help(help));
    }
    let diagnostic = Diagnostic::new(severity(is_certain), format!("`{module}` has no parameter `{name}`")).at(span);
    if name == "warn" && ["command", "shell"].contains(&churten_playbook::builtin_name(module)) {
        let help = "remove it; for an ansible-core before 2.14, check with `--ansible-version`";
        return RULE.finding(diagnostic.help(help)).caused_by(name);
    }
    RULE.finding(diagnostic.help(format!("`churten doc {module}` lists its parameters"))).suggest(name, spec.names())
}

/// A builtin lookup passes over an option that it does not know.
pub(crate) fn of_lookup(
    lookup: &str,
    options: &[Setting],
    name: &str,
    span: impl FnOnce() -> Option<Span>,
) -> Option<Finding> {
    let own = options.iter().flat_map(|option| option.aliases.iter().copied().chain([option.name]));
    let known = own.chain(["allow_unsafe", "errors", "wantlist"]);
    known.clone().all(|option| option != name).then(|| {
        let diagnostic = Diagnostic::warning(format!("the lookup `{lookup}` has no option `{name}`, and ignores it"));
        let help = format!("`churten doc {lookup}` lists its options");
        RULE.finding(diagnostic.at(span()).help(help)).suggest(name, known).caused_by(format!("{lookup} {name}"))
    })
}

/// A lookup that takes its options after a path, within its `term`, refuses one that it does not know.
pub(crate) fn in_term(
    lookup: &str,
    options: &[Setting],
    term: &str,
    span: impl FnOnce() -> Option<Span>,
) -> Option<Finding> {
    let known = options.iter().map(|option| option.name);
    let mut names = term.split_whitespace().skip(1).filter_map(words::option_name);
    let name = names.find(|name| known.clone().all(|option| option != *name))?;
    let diagnostic = Diagnostic::error(format!("the lookup `{lookup}` has no option `{name}`")).at(span());
    Some(RULE.finding(diagnostic.help(format!("`churten doc {lookup}` lists its options"))).suggest(name, known))
}

/// The likely slips in the calls of modules whose parameters are not known.
pub(crate) fn among_calls(session: &Session) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (module, calls) in &session.names.borrow().unknown_calls {
        let used: BTreeSet<&str> = calls.values().flat_map(|args| args.keys().filter_map(|key| key.as_str())).collect();
        for args in calls.values() {
            for (key, value, _) in args.iter_spanned() {
                let Some(name) = key.as_str().filter(|name| session.mentions.of(name).count() == 1) else { continue };
                let state = ["state"].into_iter().filter(|_| matches!(value.as_str(), Some("absent" | "present")));
                let others = used.iter().copied().filter(|other| session.mentions.of(other).count() > 1).chain(state);
                let is_slip = |meant: &&str| !args.contains_key(meant) && !typos::is_other_form(name, meant);
                if let Some(meant) = typos::one_typo_from(name, others).filter(is_slip) {
                    let diagnostic =
                        Diagnostic::warning(format!("no other call of `{module}` has a parameter `{name}`"));
                    findings.push(RULE.finding(diagnostic.at(key.span())).meaning(name, meant));
                }
            }
        }
    }
    findings
}
