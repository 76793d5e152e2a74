//! What the handlers of all of a project's roles and playbooks answer to, whichever plays have them.

use churten_source::notices;
use churten_value::Value;

use super::files::is_yaml;
use super::mentions::Mentions;
use super::wildcard::Wildcard;

#[derive(Default)]
pub(crate) struct Handlers {
    /// The names and topics.
    pub known: Vec<String>,
    /// The fixed ends of the names that are templates.
    pub patterns: Vec<Wildcard>,
}

impl Handlers {
    pub fn of_project(mentions: &Mentions) -> Self {
        let mut handlers = Self::default();
        for (path, text) in mentions.texts().filter(|(path, _)| is_yaml(path)) {
            let is_of_handlers =
                path.iter().any(|part| part == "handlers") || path.file_stem().is_some_and(|stem| stem == "handlers");
            if !is_of_handlers && !text.contains("handlers:") {
                continue;
            }
            // The walk reports what is wrong with the file.
            let (contents, _) = notices::capture(|| churten_yaml::parse(text, false).unwrap_or_default());
            match is_of_handlers {
                true => handlers.add(&contents),
                false => contents
                    .as_items()
                    .iter()
                    .filter_map(|play| play.get("handlers"))
                    .for_each(|list| handlers.add(list)),
            }
        }
        handlers
    }

    fn add(&mut self, list: &Value) {
        for handler in list.as_items() {
            let names = ["listen", "name"].into_iter().filter_map(|key| handler.get(key)).flat_map(Value::as_items);
            for name in names.map(Value::to_string) {
                if name.contains("{{") {
                    self.patterns.push(Wildcard::of(&name));
                } else {
                    self.known.push(name);
                }
            }
            handler.get("block").into_iter().for_each(|block| self.add(block));
        }
    }

    pub fn has(&self, name: &str) -> bool {
        self.known.iter().any(|known| known == name)
    }

    pub fn has_pattern_for(&self, name: &str) -> bool {
        self.patterns.iter().any(|pattern| pattern.fits(name))
    }
}
