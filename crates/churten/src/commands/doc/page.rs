//! The description of one builtin module, filter, test or lookup.

use std::collections::HashSet;

use churten_check::Builtin;
use churten_config::Setting;
use churten_modules::CheckMode;
use churten_params::{Form, Param, Returned, Spec};
use churten_value::{Map, Value, map};

use super::undeclared;
use crate::builtins;

#[derive(Clone, Default)]
pub struct Page {
    pub name: &'static str,
    pub aliases: &'static [&'static str],
    about: String,
    /// How a function is called, or what a module does in check mode.
    usage: String,
    options: Vec<Item>,
    returns: Vec<Item>,
}

/// A parameter or a key of the result.
#[derive(Clone)]
struct Item {
    name: String,
    about: String,
    /// Its type, default, choices and so on, under ansible-doc's names.
    traits: Map,
    members: Vec<Item>,
}

/// Every builtin plugin of one kind, by name.
pub fn all(kind: &str) -> Vec<Page> {
    let mut pages: Vec<Page> = match kind {
        "module" => {
            let others = undeclared::all().into_iter().map(|(name, spec)| Page::of_spec(name, &spec, &[]));
            builtins::names().filter_map(Page::of_module).chain(others).collect()
        }
        "filter" => churten_filters::FILTERS.all().iter().map(Page::of_function).collect(),
        "test" => churten_filters::TESTS.all().iter().map(Page::of_function).collect(),
        "lookup" => churten_lookups::all().filter(|lookup| !lookup.name.contains('.')).map(Page::of_lookup).collect(),
        _ => Vec::new(),
    };
    pages.sort_by_key(|page| page.name);
    pages
}

impl Page {
    fn of_spec(name: &'static str, spec: &Spec, returns: &[Returned]) -> Self {
        let (options, returns) = (spec.params.iter().map(Item::of_param), returns.iter().map(Item::of_returned));
        Self {
            name,
            about: spec.doc.to_string(),
            options: options.collect(),
            returns: returns.collect(),
            ..Self::default()
        }
    }

    fn of_module(name: &'static str) -> Option<Self> {
        let Builtin { spec, mut returns, .. } = builtins::declaration(name)?;
        let mut seen = HashSet::new();
        returns.retain(|key| seen.insert(key.name));
        let usage = churten_modules::declaration(name).map_or("", |module| match module.check_mode {
            CheckMode::Full => "In check mode, it says what would change.",
            CheckMode::Partial => "In check mode, it is skipped where it cannot tell what would change.",
            CheckMode::None => "In check mode, it is skipped.",
        });
        Some(Self { usage: usage.into(), ..Self::of_spec(name, &spec?, &returns) })
    }

    fn of_lookup(lookup: &churten_lookups::Declaration) -> Self {
        let options = lookup.options.iter().map(Item::of_setting).collect();
        Self { name: lookup.name, about: lookup.doc.into(), options, ..Self::default() }
    }

    fn of_function(function: &churten_template::Function) -> Self {
        let (about, usage) = (function.doc().into(), function.declaration().into());
        Self { name: function.name(), aliases: function.aliases(), about, usage, ..Self::default() }
    }

    pub fn is_called(&self, name: &str) -> bool {
        self.name == name || self.aliases.contains(&name)
    }

    pub fn full_name(&self) -> String {
        format!("ansible.builtin.{}", self.name)
    }

    pub fn summary(&self) -> String {
        let paragraph = self.about.split("\n\n").next().unwrap_or_default().replace('\n', " ");
        paragraph.split_inclusive(". ").next().unwrap_or_default().trim().to_owned()
    }

    pub fn text(&self) -> String {
        let aliases =
            if self.aliases.is_empty() { String::new() } else { format!(" (also {})", self.aliases.join(", ")) };
        let mut text = format!("> {}{aliases}\n", self.full_name());
        for paragraph in [&self.about, &self.usage].into_iter().filter(|paragraph| !paragraph.is_empty()) {
            text += &format!("\n{}", indented(paragraph, 1));
        }
        for (heading, items) in [("OPTIONS", &self.options), ("RETURN VALUES", &self.returns)] {
            if !items.is_empty() {
                text += &format!("\n{heading}:\n");
                text.extend(items.iter().map(|item| item.text(1)));
            }
        }
        text
    }

    pub fn snippet(&self) -> String {
        let line = |item: &Item| {
            let required = if item.traits.is_true("required") { "(required) " } else { "" };
            format!("    {:24} # {required}{}\n", format!("{}:", item.name), item.about.replace('\n', " "))
        };
        format!(
            "- name: {}\n  {}:\n{}",
            self.summary(),
            self.full_name(),
            self.options.iter().map(line).collect::<String>()
        )
    }

    pub fn to_value(&self) -> Value {
        let doc = map! {
            "name" => self.name,
            "collection" => "ansible.builtin",
            "short_description" => self.summary(),
            "description" => vec![&self.about, &self.usage],
            "options" => Item::to_map(&self.options, "suboptions"),
        };
        map! { "doc" => doc, "return" => Item::to_map(&self.returns, "contains") }.into()
    }
}

impl Item {
    fn of_param(param: &Param) -> Self {
        let mut traits = map! {
            "type" => param.kind.name(),
            "required" => param.required.then_some(true),
            "default" => param.default.clone(),
            "choices" => param.choices.clone(),
            "aliases" => Some(param.aliases.clone()).filter(|aliases| !aliases.is_empty()),
        };
        traits.retain(|_, value| !value.is_none());
        let members = param.kind.options().iter().flat_map(|spec| &spec.params).map(Self::of_param).collect();
        Self { name: param.name.clone(), about: param.doc.to_string(), traits, members }
    }

    fn of_setting(setting: &Setting) -> Self {
        let mut traits = map! {
            "type" => setting.kind.name(),
            "required" => setting.required,
            "default" => setting.default,
            "choices" => setting.choices.to_vec(),
            "aliases" => setting.aliases.to_vec(),
        };
        traits.retain(|_, value| value.is_truthy());
        Self { name: setting.name.into(), about: setting.about().into(), traits, members: Vec::new() }
    }

    fn of_returned(key: &Returned) -> Self {
        let (kind, members) = match key.form {
            Form::Record(members) => ("dict".into(), members),
            Form::List(Form::Record(members)) => ("list".into(), *members),
            other => (other.to_type().to_string(), &[][..]),
        };
        let members = members.iter().map(Self::of_returned).collect();
        Self { name: key.name.into(), about: key.doc.into(), traits: map! { "type" => kind }, members }
    }

    fn text(&self, depth: usize) -> String {
        let describe = |(name, value): (&Value, &Value)| match name.as_str() {
            Some("type") => value.to_string(),
            Some("required") => name.to_string(),
            _ => format!("{name} {value:?}"),
        };
        let traits = self.traits.iter().map(describe).collect::<Vec<_>>().join("; ");
        let members = self.members.iter().map(|member| member.text(depth + 2));
        [indented(&format!("{} ({traits})", self.name), depth), indented(&self.about, depth + 2)]
            .into_iter()
            .chain(members)
            .collect()
    }

    fn to_map(items: &[Self], nested: &str) -> Map {
        let entry = |item: &Self| {
            let members = (!item.members.is_empty()).then(|| (nested, Self::to_map(&item.members, nested)));
            let mut entry = item.traits.clone().with("description", &item.about);
            entry.extend(members);
            (item.name.clone(), entry)
        };
        items.iter().map(entry).collect()
    }
}

fn indented(text: &str, depth: usize) -> String {
    text.lines().map(|line| format!("{}\n", format!("{}{line}", "  ".repeat(depth)).trim_end())).collect()
}
