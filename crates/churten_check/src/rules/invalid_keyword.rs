use churten_inventory::Order;
use churten_loader::{Loader, PluginKind};
use churten_playbook::{Keyword, Play, Task};
use churten_source::{Diagnostic, did_you_mean};
use churten_value::{Text, Value};

use super::rule::Rule;
use crate::model::finding::Finding;
use crate::model::mentions::Mentions;
use crate::model::usage::Usage;
use crate::model::words::indentation;
use crate::model::{guard, parsed, place};

pub(super) const RULE: Rule = Rule {
    name: "invalid-keyword",
    summary: "A keyword with a value that a run refuses or leaves out.",
    details: "That is a misspelt `connection`, `become_method` or `order`, a `serial` or a `max_fail_percentage` that \
        is no number, `hosts` named by a host's own variable, an `environment` written as `NAME=value`, a comma within \
        a listed tag, and `async` for an action such as `copy`, which runs partly on the controller. So is \
        `become_user` without `become`, in a file whose other tasks turn that on for themselves.",
    mistake: "- command: make
  environment: CC=clang",
    fixed: "- command: make
  environment: {CC: clang}",
};

pub(crate) fn of_play(play: &Play) -> Vec<Finding> {
    let wrong_order = play.order.iter().filter_map(plain_text).filter_map(|order| {
        let error = order.parse::<Order>().err()?;
        Some(RULE.finding(error.at(order.span())))
    });
    let shares = [("serial", &play.serial), ("max_fail_percentage", &play.max_fail_percentage)];
    let texts = shares.into_iter().flat_map(|(keyword, value)| {
        value.iter().flat_map(Value::as_items).filter_map(plain_text).map(move |text| (keyword, text))
    });
    let no_numbers = texts.filter(|(_, text)| text.trim_matches([' ', '%']).parse::<f64>().is_err());
    let wrong_shares = no_numbers.map(|(keyword, text)| {
        let diagnostic = Diagnostic::error(format!("`{keyword}` takes a number or a percentage")).at(text.span());
        RULE.finding(diagnostic.help("write one such as `2` or `25%`, and a variable's name between braces"))
    });
    wrong_order.chain(wrong_shares).chain(hosts_by_host(play)).collect()
}

/// `hosts: "{{ inventory_hostname }}"`
fn hosts_by_host(play: &Play) -> Option<Finding> {
    let name = parsed::expression(&play.hosts, |expr, _| guard::root(expr))
        .filter(|name| ["group_names", "inventory_hostname"].contains(name))?;
    let diagnostic =
        Diagnostic::warning(format!("`{name}` is undefined until the play has its hosts")).at(play.hosts.span());
    Some(RULE.finding(diagnostic.help("write `all`, and choose hosts with `--limit`")))
}

pub(crate) fn of_task(task: &Task, loader: &Loader) -> Vec<Finding> {
    let plugins = [(Keyword::Connection, PluginKind::Connection), (Keyword::BecomeMethod, PluginKind::Become)];
    let misspelt = plugins.into_iter().filter_map(|(keyword, kind)| misspelt_plugin(task, keyword, kind, loader));
    let layers = task.keywords.environment.iter().filter_map(plain_text);
    let as_text = layers.filter(|layer| layer.contains('=')).map(|layer| {
        let diagnostic = Diagnostic::warning("`environment` takes a dictionary, so this is left out").at(layer.span());
        RULE.finding(diagnostic.help("write `NAME: value` below it"))
    });
    // Only a string that is not in a list is split.
    let joined_tags = task.keywords.tags.iter().filter_map(plain_text).filter(|tag| tag.contains(',')).map(|tag| {
        let diagnostic = Diagnostic::warning("this is one tag, which `--tags` cannot choose").at(tag.span());
        RULE.finding(diagnostic.help("make each name an item of the list"))
    });
    misspelt.chain(as_text).chain(joined_tags).collect()
}

/// A task's own `become_user`, where nothing turns `become` on, though other tasks of its file do that for themselves.
pub(crate) fn idle_become_user(task: &Task, mentions: &Mentions) -> Option<Finding> {
    let user = task.keywords.get(Keyword::BecomeUser).first().filter(|user| user.as_str() != Some("root"))?;
    let span = user
        .span()
        .filter(|span| place::is_of_task(Some(*span), task) && task.keywords.get(Keyword::Become).is_empty())?;
    let column = indentation(place::line_of(span));
    let is_for_task = |line: &str| indentation(line) == column && line.trim_start().starts_with("become: ");
    let is_on_everywhere = mentions.of("ansible_become").is_defined() || mentions.of("become").has(Usage::HostVariable);
    (!is_on_everywhere && span.source.get().text().lines().any(is_for_task)).then(|| {
        let diagnostic = Diagnostic::warning("without `become`, `become_user` has no effect").at(span);
        RULE.finding(diagnostic.help("add `become: true`")).caused_by(span.path().display())
    })
}

pub(crate) fn refused_async(task: &Task) -> Finding {
    let diagnostic = Diagnostic::error(format!("`{}` cannot run with `async`", task.action_name));
    RULE.finding(diagnostic.at(task.action_name.span()).help("remove `async`, or use `timeout` to limit its time"))
}

/// Many plugins have left ansible-core under their short names, so only one that is near a builtin's counts.
fn misspelt_plugin(task: &Task, keyword: Keyword, kind: PluginKind, loader: &Loader) -> Option<Finding> {
    let builtins = kind.builtin_names();
    let name =
        task.keywords.get(keyword).first().and_then(plain_text).filter(|name| !builtins.contains(&name.as_str()))?;
    let meant = did_you_mean(name, builtins)?;
    // `ksu` is a collection's, and one letter from `su`.
    let is_unknown = name != "ksu"
        && matches!(loader.find_plugin(kind, name, &task.collections), Ok(None))
        && loader.missing_collection(kind, name).is_none();
    // A variable may name another, and `become` may be off.
    let diagnostic = Diagnostic::warning(format!("there is no `{}` named `{name}`", keyword.name()));
    is_unknown.then(|| RULE.finding(diagnostic.at(name.span())).meaning(name, meant))
}

fn plain_text(value: &Value) -> Option<&Text> {
    value.as_text().filter(|text| !text.is_template())
}
