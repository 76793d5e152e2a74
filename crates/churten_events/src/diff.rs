//! Hides what a secret replaces in a result's `diff`.
//!
//! When a password is rotated, the run knows the new one and masks it. The old one is only text in the host's file,
//! and until the change is made it is the one that works. So whatever a secret takes the place of counts as a secret
//! too. A removed line is hidden if a line with a secret stands in its place, or starts as it does anywhere in the
//! file. Among several lines that changed together, only one that plainly became another, harmless line is shown.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use churten_source::secrets::{self, PLACEHOLDER};
use churten_value::{Map, Value};
use similar::{Algorithm, DiffTag};

/// It differs from the placeholder of the new secret, so that the line still shows as changed.
const REPLACED: &str = "$REDACTED$ (replaced)";

/// After this, larger stretches count as changed together, which hides more.
const SEARCH_TIMEOUT: Duration = Duration::from_secs(5);

/// `diff` is one map or a list of them.
pub fn without_replaced_secrets(diff: &Value) -> Value {
    match diff {
        _ if !secrets::any() => diff.clone(),
        Value::List(diffs) => diffs.iter().map(without_replaced_secrets).collect(),
        Value::Map(sides) => {
            let mut hidden = sides.clone();
            if let (Some(before), Some(after)) = (sides.get("before"), sides.get("after")) {
                hidden.insert("before", hide_state(before, after));
            }
            if let Some(prepared) = sides.get_str("prepared").filter(|text| holds_secret(text)) {
                hidden.insert("prepared", hide_in_unified_diff(&secrets::mask(prepared)));
            }
            hidden.into()
        }
        _ => diff.clone(),
    }
}

fn holds_secret(text: &str) -> bool {
    secrets::mask(text).contains(PLACEHOLDER)
}

fn any_holds_secret(value: &Value) -> bool {
    match value {
        Value::List(items) => items.iter().any(any_holds_secret),
        Value::Map(members) => members.values().any(any_holds_secret),
        Value::None | Value::Bool(_) => false,
        scalar => holds_secret(&scalar.to_text()),
    }
}

fn hide_state(before: &Value, after: &Value) -> Value {
    if !before.is_truthy() || before == after || !any_holds_secret(after) {
        return before.clone();
    }
    match (before, after) {
        (Value::Str(old), Value::Str(new)) => hide_in_text(&secrets::mask(old), &secrets::mask(new)).into(),
        (Value::Map(old), Value::Map(new)) => {
            let hide =
                |key, member: &Value| new.lookup(key).map_or_else(|| member.clone(), |it| hide_state(member, it));
            old.iter().map(|(key, member)| (key, hide(key, member))).collect::<Map>().into()
        }
        (Value::List(old), Value::List(new)) => {
            let kept: HashSet<String> = new.iter().map(Value::repr).collect();
            old.iter().map(|item| if kept.contains(&item.repr()) { item.clone() } else { REPLACED.into() }).collect()
        }
        _ => REPLACED.into(),
    }
}

/// Both texts are masked, so a secret of many lines, such as a key, is one.
fn hide_in_text(before: &str, after: &str) -> String {
    let old: Vec<&str> = before.split_inclusive('\n').collect();
    let new: Vec<&str> = after.split_inclusive('\n').collect();
    let leads = leads_to_secrets(&new);
    let deadline = Some(Instant::now() + SEARCH_TIMEOUT);
    let mut hidden = String::with_capacity(before.len());
    let edits = similar::capture_diff_slices_deadline(Algorithm::Myers, &old, &new, deadline);
    for (tag, removed, added) in edits.iter().map(|edit| edit.as_tag_tuple()) {
        if tag == DiffTag::Equal {
            hidden.extend(old[removed].iter().copied());
        } else {
            hidden.extend(hide_removed(&old[removed], &new[added], &leads));
        }
    }
    hidden
}

/// A diff that a module has written itself, and that is masked.
fn hide_in_unified_diff(diff: &str) -> String {
    let lines: Vec<&str> = diff.split_inclusive('\n').collect();
    let is_change = |line: &str| line.starts_with(['-', '+', '\\']) && !line.starts_with("--- ");
    let leads = leads_to_secrets(&marked_with('+', &lines));
    let mut hidden = String::with_capacity(diff.len());
    for run in lines.chunk_by(|one, next| is_change(one) && is_change(next)) {
        let mut removed = hide_removed(&marked_with('-', run), &marked_with('+', run), &leads).into_iter();
        for line in run {
            match line.starts_with('-').then(|| removed.next()).flatten() {
                Some(shown) => hidden.extend(["-", &shown]),
                None => hidden.push_str(line),
            }
        }
    }
    hidden
}

fn marked_with<'a>(mark: char, lines: &[&'a str]) -> Vec<&'a str> {
    lines.iter().filter_map(|line| line.strip_prefix(mark)).collect()
}

/// What comes before the secret on each line that has one, without layout.
fn leads_to_secrets(lines: &[&str]) -> HashSet<String> {
    let leads = lines.iter().filter_map(|line| Some(line.split_once(PLACEHOLDER)?.0));
    leads.map(|lead| lead.replace(is_layout, "")).filter(|lead| lead.contains(char::is_alphanumeric)).collect()
}

fn is_layout(character: char) -> bool {
    character.is_whitespace() || matches!(character, '"' | '\'')
}

/// The lines that `added` replace, as they may be shown.
fn hide_removed(removed: &[&str], added: &[&str], leads: &HashSet<String>) -> Vec<String> {
    let (secret, harmless): (Vec<&str>, Vec<&str>) = added.iter().partition(|line| line.contains(PLACEHOLDER));
    let secret_names: HashSet<_> = secret.iter().filter_map(|line| setting_name(line)).collect();
    let harmless_names: HashSet<_> = harmless.iter().filter_map(|line| setting_name(line)).collect();
    let became_harmless = |name| harmless_names.contains(name) && !secret_names.contains(name);
    let lengths: HashSet<usize> = leads.iter().map(String::len).collect();

    let mut shown = Vec::with_capacity(removed.len());
    for line in removed {
        let content = line.trim_end_matches(['\r', '\n']);
        let ending = &line[content.len()..];
        let is_replaced = !secret.is_empty() && !setting_name(line).is_some_and(became_harmless);
        shown.push(match known_lead(content, leads, &lengths) {
            Some(lead) => format!("{lead}{REPLACED}{ending}"),
            None if is_replaced && !content.trim().is_empty() => format!("{REPLACED}{ending}"),
            None => (*line).to_owned(),
        });
    }
    shown
}

/// The start of `line` that leads to a secret on another line.
fn known_lead<'a>(line: &'a str, leads: &HashSet<String>, lengths: &HashSet<usize>) -> Option<&'a str> {
    let mut bare = String::new();
    for (at, character) in line.char_indices().filter(|(_, character)| !is_layout(*character)) {
        bare.push(character);
        if lengths.contains(&bare.len()) && leads.contains(&bare) {
            let value = line[at + character.len_utf8()..].trim_start();
            return Some(&line[..line.len() - value.len()]);
        }
    }
    None
}

/// The `port` of `port = 80`, `port: 80` or `port 80`.
fn setting_name(line: &str) -> Option<&str> {
    let (name, _) = line.trim().split_once(['=', ':', ' ', '\t'])?;
    Some(name)
}
