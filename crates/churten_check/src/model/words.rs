//! What each word of a file is used as, by the look of the text.
//!
//! To say that nothing defines a name, the walk is not enough: the definition may be in a file that no playbook
//! reaches, in another inventory, in a script, or behind a syntax error. So this goes by indentation and punctuation,
//! never fails, and leans towards calling a word a definition.

use std::path::Path;

use churten_playbook::builtin_name;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Usage {
    /// It is set in an inventory, `group_vars` or `host_vars`.
    HostVariable,
    RoleDefault,
    /// It is at the top of another file of variables.
    FileVariable,
    /// It is set by `vars`, a role's parameter, a prompt or an argument spec.
    InlineVariable,
    /// It is set by `set_fact` or `register`.
    Assigned,
    LoopVariable,
    /// A template sets it for itself.
    Local,
    /// Any other key.
    Key,
    Read,
    /// It is read with `default` or `is defined`.
    Tested,
    /// It stands as a name in a comment, a message or a script.
    Documented,
    InManual,
    /// It stands in a plugin or a module, which may read or set it.
    Scripted,
}

impl Usage {
    pub const COUNT: usize = Self::Scripted as usize + 1;
    /// Those that give a variable a value outside a loop.
    pub const DEFINING: [Self; 5] =
        [Self::HostVariable, Self::RoleDefault, Self::FileVariable, Self::InlineVariable, Self::Assigned];
}

const CONDITIONS: [&str; 7] = ["break_when", "changed_when", "failed_when", "that", "until", "var", "when"];
const ABOVE_HOST_VARIABLES: [&str; 6] = ["extra-vars", "extra_vars", "group_vars", "host_vars", "hosts", "vars"];

/// How the names of some files start whose keys are no variables.
const OF_OTHER_TOOLS: [&str; 3] = ["docker-compose.", "galaxy.yml", "mkdocs."];

/// Is given each word, its offset and its usage.
pub(crate) type Visit<'a> = dyn FnMut(&str, usize, Usage) + 'a;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum FileKind {
    /// With the usage of the keys at its top.
    Yaml(Usage),
    /// With the usage of the keys in its text.
    Template(Usage),
    Manual,
    /// An INI inventory, or a file that may be one.
    Settings,
    Python,
    Shell,
}

impl FileKind {
    /// `None` for a file that says nothing about today's variables.
    pub fn of(path: &Path) -> Option<Self> {
        let name = path.file_name()?.to_str()?;
        let is_below = |directory: &str| path.iter().rev().skip(1).take(3).any(|part| part == directory);
        let is_of_hosts = is_below("group_vars") || is_below("host_vars");
        let is_main = name.starts_with("main.") || is_below("main");
        let is_history = ["change", "history", "news"].iter().any(|start| name.to_lowercase().starts_with(start));
        // One playbook may write the inventory or the variables that the next is run with.
        let writes_variables =
            is_of_hosts || ["inventory", "parameters", "variables", "vars"].iter().any(|word| name.contains(word));
        let template = Self::Template(if writes_variables { Usage::HostVariable } else { Usage::Key });
        match path.extension().and_then(|extension| extension.to_str()).unwrap_or_default() {
            "j2" | "jinja" | "jinja2" => Some(template),
            "tmpl" | "tftpl" if writes_variables => Some(template),
            "md" | "rst" | "txt" | "adoc" => (!is_history).then_some(Self::Manual),
            _ if is_of_hosts => Some(Self::Yaml(Usage::HostVariable)),
            _ if is_below("templates") => Some(template),
            "yml" | "yaml" if OF_OTHER_TOOLS.iter().any(|start| name.starts_with(start)) && !is_below("vars") => {
                Some(Self::Yaml(Usage::Key))
            }
            "yml" | "yaml" if is_below("defaults") && is_main => Some(Self::Yaml(Usage::RoleDefault)),
            "yml" | "yaml" | "example" | "sample" | "dist" => Some(Self::Yaml(Usage::FileVariable)),
            "" if is_below("vars") || is_below("defaults") => Some(Self::Yaml(Usage::FileVariable)),
            "" | "cfg" | "fact" | "hcl" | "ini" | "json" | "tf" | "toml" | "tpl" => Some(Self::Settings),
            "py" => Some(Self::Python),
            "ps1" | "sh" => Some(Self::Shell),
            // Such as `hosts.staging`.
            _ if name.starts_with("hosts") || name.starts_with("inventory") => Some(Self::Settings),
            _ => None,
        }
    }

    pub fn scan(self, text: &str, visit: &mut Visit) {
        match self {
            // The members of a custom resource are the variables of an operator's roles.
            Self::Yaml(_) if text.contains("\nkind: CustomResourceDefinition") => {
                scan_yaml(text, Usage::Key, &mut |word, start, _| visit(word, start, Usage::Scripted))
            }
            Self::Yaml(at_top) => scan_yaml(text, at_top, visit),
            Self::Template(of_keys) => scan_template(
                text,
                0,
                &mut |part, base, visit| scan_keys(part, &text[base..], base, of_keys, visit),
                visit,
            ),
            Self::Manual => names_in_prose(text).for_each(|(start, name)| visit(name, start, Usage::InManual)),
            Self::Settings if !text.starts_with("#!") => scan_settings(text, visit),
            Self::Settings | Self::Shell => scan_shell(text, visit),
            Self::Python => scan_python(text, visit),
        }
    }
}

pub(crate) fn is_word_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

/// What stands between the signs and blanks of a text. Two of those in a row give an empty piece.
pub(crate) fn split(text: &str) -> impl Iterator<Item = &str> {
    text.split(|character| !is_word_character(character))
}

/// The word that follows each `{{`.
pub(crate) fn printed(text: &str) -> impl Iterator<Item = &str> {
    text.split("{{").skip(1).filter_map(|rest| split(rest.trim_start()).next())
}

/// `names` has a blank between each two.
pub(crate) fn is_among(names: &str, name: &str) -> bool {
    names.split(' ').any(|known| known == name)
}

pub(crate) fn has_word(text: &str, word: &str) -> bool {
    offsets_of(text, word).next().is_some()
}

/// Where `word` stands in the text, other than as a part of a longer one.
fn offsets_of<'t>(text: &'t str, word: &'t str) -> impl Iterator<Item = usize> + 't {
    memchr::memmem::find_iter(text.as_bytes(), word).filter(|start| {
        let is_part = |byte: Option<&u8>| byte.is_some_and(|byte| is_word_character(char::from(*byte)));
        !is_part(text.as_bytes()[..*start].last()) && !is_part(text.as_bytes().get(start + word.len()))
    })
}

/// Each word with its offset.
fn words(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let (bytes, mut next) = (text.as_bytes(), 0);
    std::iter::from_fn(move || {
        while next < bytes.len() && !(bytes[next].is_ascii_alphabetic() || bytes[next] == b'_') {
            next += 1;
        }
        let start = next;
        while next < bytes.len() && (bytes[next].is_ascii_alphanumeric() || bytes[next] == b'_') {
            next += 1;
        }
        (start < next).then(|| (start, &text[start..next]))
    })
}

/// Whether `after`, which follows a word, gives that word a value.
fn gives_value(after: &str) -> bool {
    let after = after.strip_prefix(['"', '\'']).unwrap_or(after);
    after.starts_with(':') || (after.starts_with('=') && !after.starts_with("=="))
}

/// A plain word counts only where it is set off as a name.
fn names_in_prose(text: &str) -> impl Iterator<Item = (usize, &str)> {
    words(text).filter(|(start, word)| {
        let after = &text[start + word.len()..];
        word.trim_matches('_').contains('_')
            || after.starts_with(['`', '='])
            || (gives_value(after) && starts_line(&text[..*start]))
    })
}

/// Code that is commented out tells of the names that it sets for the user, but not of those that it reads.
fn scan_comment(text: &str, base: usize, visit: &mut Visit) {
    for (start, name) in names_in_prose(text) {
        let line = text[..start].rsplit('\n').next().unwrap_or_default();
        let is_code = line.rfind("{{") > line.rfind("}}") || line.ends_with("register: ");
        if !is_code {
            visit(name, base + start, Usage::Documented);
        }
    }
}

fn starts_line(before: &str) -> bool {
    let before = before.trim_end_matches([' ', '#', '-', '*']);
    before.is_empty() || before.ends_with('\n')
}

/// `rest` is the template from where `text` starts.
fn scan_keys(text: &str, rest: &str, base: usize, usage: Usage, visit: &mut Visit) {
    let may_be_aligned = |letter: char| letter == ' ' && usage != Usage::Key;
    let is_key =
        |(start, word): &(usize, &str)| gives_value(text[start + word.len()..].trim_start_matches(may_be_aligned));
    // In a file of variables, `port: {{ port }}` only hands a value on.
    let is_handed_on = |(start, word): &(usize, &str)| {
        let value = rest[start + word.len()..].trim_start_matches([':', '=', ' ', '"', '\'']);
        let after = value.strip_prefix("{{").and_then(|code| code.trim_start().strip_prefix(word));
        usage != Usage::Key && after.is_some_and(|after| after.trim_start().starts_with("}}"))
    };
    for (start, word) in words(text).filter(|word| is_key(word) && !is_handed_on(word)) {
        visit(word, base + start, usage);
    }
}

/// A program's own variables are not the project's, so a word counts only as a string, a key, an argument or a
/// property.
fn scan_python(text: &str, visit: &mut Visit) {
    for (start, word) in words(text) {
        let after = &text[start + word.len()..];
        let is_key = gives_value(after) && (word.contains('_') || !starts_line(&text[..start]));
        // A decorator may hand out what a method returns under the method's name.
        let is_property = word.contains('_') && after.starts_with("(self):");
        if is_key || is_property || after.starts_with(['"', '\'']) {
            visit(word, start, Usage::Scripted);
        }
    }
}

/// A script may pass a variable with `-e`, as `name=value` or in JSON, or write it to a file of YAML. It reads none.
fn scan_shell(text: &str, visit: &mut Visit) {
    for (start, word) in words(text) {
        let after = &text[start + word.len()..];
        let is_in_yaml = after.starts_with(": ")
            && (after.starts_with(": $") || text[..start].ends_with(['"', '\'']) || starts_line(&text[..start]));
        if is_in_yaml || after.starts_with('=') || after.trim_start_matches('\\').starts_with("\":") {
            visit(word, start, Usage::Documented);
        }
    }
}

fn scan_settings(text: &str, visit: &mut Visit) {
    for (start, word) in words(text) {
        let after = &text[start + word.len()..];
        if gives_value(after) && !after.starts_with(':') {
            visit(word, start, Usage::HostVariable);
        } else if word.contains('_') || after.starts_with(['"', '\'']) {
            visit(word, start, Usage::Documented);
        }
    }
}

/// `outside` is given the text between the markup.
fn scan_template(text: &str, base: usize, outside: &mut dyn FnMut(&str, usize, &mut Visit), visit: &mut Visit) {
    let mut done = 0;
    for (start, _) in text.match_indices('{') {
        let closing = match text.as_bytes().get(start + 1) {
            _ if start < done => continue,
            Some(b'{') => "}}",
            Some(b'%') => "%}",
            Some(b'#') if !text[..start].ends_with('$') => "#}",
            _ => continue,
        };
        outside(&text[done..start], base + done, visit);
        done = text[start..].find(closing).map_or(text.len(), |length| start + length);
        let scan = if closing == "#}" { scan_comment } else { scan_code };
        scan(&text[start..done], base + start, visit);
    }
    outside(&text[done..], base + done, visit);
}

fn scan_code(text: &str, base: usize, visit: &mut Visit) {
    let mut is_binding = false;
    for (start, word) in words(text) {
        let after = &text[start + word.len()..];
        let usage = match word {
            "set" | "for" | "macro" | "with" | "import" | "as" | "call" => {
                is_binding = true;
                continue;
            }
            "in" => {
                is_binding = false;
                continue;
            }
            _ if is_binding => Usage::Local,
            _ if gives_value(after) => Usage::Key,
            _ if is_tested(after) => Usage::Tested,
            _ => Usage::Read,
        };
        is_binding &= !after.trim_start().starts_with('=');
        visit(word, base + start, usage);
    }
}

/// Whether `after`, which follows a name or a member, allows that to be undefined.
pub(crate) fn is_tested(after: &str) -> bool {
    let after = after.strip_prefix(['"', '\'']).and_then(|rest| rest.strip_prefix(']')).unwrap_or(after).trim_start();
    let is_among = |names: &[&str], text: &str| {
        split(builtin_name(text.trim_start())).next().is_some_and(|name| names.contains(&name))
    };
    match (after.strip_prefix('|'), after.strip_prefix("is ")) {
        (Some(filter), _) => is_among(&["d", "default", "mandatory"], filter),
        (_, Some(test)) => is_among(&["defined", "undefined"], test.trim_start().trim_start_matches("not ")),
        _ => false,
    }
}

/// Each `site.port` or `site['port']` of a text, in the first spelling, with what follows it.
pub(crate) fn paths(text: &str) -> impl Iterator<Item = (String, &str)> {
    let mut rest = text;
    std::iter::from_fn(move || {
        let (start, root) = words(rest).next()?;
        let mut path = root.to_owned();
        rest = &rest[start + root.len()..];
        while let Some((member, after)) = first_member(rest) {
            path = path + "." + member;
            rest = after;
        }
        Some((path, rest))
    })
}

/// The `port` of a text that starts with `.port` or `['port']`, and the rest.
pub(crate) fn first_member(text: &str) -> Option<(&str, &str)> {
    [(".", ""), ("['", "']"), ("[\"", "\"]")].into_iter().find_map(|(opening, closing)| {
        let inside = text.strip_prefix(opening)?;
        let member = split(inside).next().filter(|member| !member.is_empty())?;
        Some((member, inside[member.len()..].strip_prefix(closing)?))
    })
}

/// Whether `path` is `whole`, or leads into it.
pub(crate) fn is_within(path: &str, whole: &str) -> bool {
    path.strip_prefix(whole).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

/// Whether the text allows `wanted` to be undefined somewhere.
pub(crate) fn tests_path(text: &str, wanted: &str) -> bool {
    paths(text).any(|(path, after)| path == wanted && is_tested(after))
}

/// The key that a line starts with, and its offset.
fn key_of(content: &str) -> Option<(usize, &str)> {
    let start = usize::from(content.starts_with(['"', '\'']));
    let rest = &content[start..];
    let key = &rest[..rest.find(|c| !is_word_character(c) && !".-/".contains(c))?];
    let after = rest[key.len()..].trim_start_matches(['"', '\'', ' ']).strip_prefix(':')?;
    (!key.is_empty() && after.chars().next().is_none_or(char::is_whitespace)).then_some((start, key))
}

/// What the keys directly below `parent` are, if they are variables.
fn usage_below(parent: &str) -> Option<Usage> {
    match parent.rsplit('.').next()? {
        "set_fact" => Some(Usage::Assigned),
        "add_host" => Some(Usage::HostVariable),
        "vars" | "role" | "roles" | "dependencies" | "options" => Some(Usage::InlineVariable),
        _ => None,
    }
}

fn usage_of_key(parents: &[(usize, &str)], at_top: Usage, is_list: bool) -> Usage {
    let Some((_, parent)) = parents.last() else { return if is_list { Usage::Key } else { at_top } };
    let is_inventory =
        !is_list && at_top == Usage::FileVariable && parents.iter().any(|(_, key)| ABOVE_HOST_VARIABLES.contains(key));
    if is_inventory { Usage::HostVariable } else { usage_below(parent).unwrap_or(Usage::Key) }
}

fn scan_yaml(text: &str, at_top: Usage, visit: &mut Visit) {
    // The keys that hold the line at hand, each with its column.
    let mut parents: Vec<(usize, &str)> = Vec::new();
    let mut is_list = None;
    let usage_at_top = |is_list: Option<bool>| if is_list == Some(true) { Usage::Key } else { at_top };
    let mut line_end = 0;
    // Where the value of the last key starts. It may run over several lines.
    let mut value_start = 0;
    // The column of a key whose value is a block of text.
    let mut block_column = None;
    for line in text.split_inclusive('\n') {
        line_end += line.len();
        let indented = line.trim_start_matches([' ', '\u{feff}']);
        let content = indented.trim_start_matches(['-', ' ']);
        let (start, column) = (line_end - content.len(), line.trim_start_matches('\u{feff}').len() - content.len());
        if content.trim().is_empty() || block_column.is_some_and(|block| line.len() - indented.len() > block) {
            continue;
        }
        block_column = None;
        let key = key_of(content);
        if key.is_none() && !content.starts_with('#') && !indented.starts_with('-') {
            continue;
        }
        scan_value(&text[value_start..start], value_start, &parents, usage_at_top(is_list), visit);
        value_start = start;
        if content.starts_with('#') {
            scan_comment(content, start, visit);
            value_start = line_end;
            continue;
        }
        let is_list = *is_list.get_or_insert(indented.starts_with('-'));
        parents.retain(|(other, _)| *other < column);
        if let Some((offset, key)) = key {
            visit(key, start + offset, usage_of_key(&parents, at_top, is_list));
            parents.push((column, key));
            value_start = start + content.find(':').unwrap_or_default() + 1;
            block_column = text[value_start..line_end].trim_start().starts_with(['|', '>']).then_some(column);
        }
    }
    scan_value(&text[value_start..], value_start, &parents, usage_at_top(is_list), visit);
}

fn scan_value(text: &str, base: usize, parents: &[(usize, &str)], at_top: Usage, visit: &mut Visit) {
    let key_at = |depth: usize| parents.iter().rev().nth(depth).map_or("", |(_, key)| key);
    let named = match (key_at(0), key_at(1)) {
        ("register", _) => Some(Usage::Assigned),
        ("loop_var" | "index_var", _) => Some(Usage::LoopVariable),
        ("name", "vars_prompt") => Some(Usage::InlineVariable),
        ("name", parent) if parent.ends_with("include_vars") => Some(Usage::Assigned),
        _ => None,
    };
    if let Some((usage, (start, word))) = named.zip(words(text).next()) {
        return visit(word, base + start, usage);
    }
    if CONDITIONS.contains(&key_at(0)) {
        return scan_code(text, base, visit);
    }
    // What is written on one line, as in `vars: {port: 80}` or `set_fact: port=80`.
    let mut of_keys = match text.trim_start().starts_with('{') {
        true => usage_of_key(parents, at_top, false),
        false => usage_below(key_at(0)).unwrap_or(Usage::Key),
    };
    // What is sent to a service or looked for in a file has names of its own.
    let is_label =
        ["body", "regexp", "tags", "url"].contains(&key_at(0)) || (key_at(0) == "name" && text.trim().contains(' '));
    let is_flow = text.trim_start().starts_with(['{', '[']);
    let mut outside = |text: &str, base: usize, visit: &mut Visit| {
        let mut is_in_condition = false;
        for (start, word) in words(text) {
            let after = &text[start + word.len()..];
            if gives_value(after) {
                visit(word, base + start, of_keys);
                of_keys = usage_below(word).unwrap_or(of_keys);
                is_in_condition = is_flow && CONDITIONS.contains(&word);
            } else if is_in_condition {
                visit(word, base + start, if is_tested(after) { Usage::Tested } else { Usage::Read });
            } else if text[..start].ends_with("register: ") {
                visit(word, base + start, Usage::Assigned);
            } else if word.contains('_') && !is_label {
                visit(word, base + start, Usage::Documented);
            }
        }
    };
    scan_template(text, base, &mut outside, visit);
}

/// The text of a template with `…` in place of each expression.
pub(crate) fn outside_braces(template: &str) -> String {
    let mut parts = template.split("{{");
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |text, part| text + "…" + part.split_once("}}").map_or("", |(_, after)| after))
}

/// The `name` of a word such as `name=value` among a lookup's terms.
pub(crate) fn option_name(word: &str) -> Option<&str> {
    let (name, _) = word.split_once('=')?;
    (!name.is_empty() && name.chars().all(|letter| letter.is_ascii_lowercase())).then_some(name)
}

/// Whether a template is `{{ name }}` and no more.
pub(crate) fn is_only_name(template: &str, name: &str) -> bool {
    template.trim_matches(['{', '}', ' ']) == name
}

pub(crate) fn indentation(line: &str) -> usize {
    line.len() - line.trim_start().len()
}
