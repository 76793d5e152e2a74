//! Checks arguments against a [`Spec`], finding problems in the order in which Ansible reports them.

use churten_source::{Diagnostic, did_you_mean, notices, secrets};
use churten_value::{Map, Value};

use crate::convert::convert;
use crate::{Kind, Param, Problem, ProblemKind, Rule, Spec, decimal_mode_problem};

/// Expands `~` and `$NAME` in a path, for the host that the path is on.
pub type ExpandPath<'a> = &'a dyn Fn(&str) -> String;

/// These stand for having no password. Masking them would hide nothing, and garble every banner and exclamation mark.
const NO_PASSWORD: [&str; 6] = ["", "*", "!", "!!", "!*", "*************"];

/// Everything that validation found.
#[derive(Debug, Default)]
pub struct Validated {
    /// The converted arguments under their main names, with defaults, and null for the rest.
    pub values: Map,
    pub problems: Vec<Problem>,
    pub warnings: Vec<String>,
    pub deprecations: Vec<Deprecation>,
    /// The text of every `no_log` argument.
    pub secrets: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Deprecation {
    pub message: String,
    /// The ansible-core version that drops the feature.
    pub version: String,
}

impl Spec {
    /// Validates `arguments`, leaving paths as they are written.
    pub fn validate(&self, arguments: &Map) -> Validated {
        self.validate_expanding(arguments, &str::to_owned)
    }

    pub fn validate_expanding(&self, arguments: &Map, expand_path: ExpandPath) -> Validated {
        let mut walk = Walk { found: Validated::default(), parents: Vec::new(), unknown: Vec::new(), expand_path };
        let values = walk.level(self, arguments);
        walk.report_unknown();
        Validated { values, ..walk.found }
    }
}

impl Validated {
    /// Hands the secrets and notices to the run. For the controller; the agent sends them with the result.
    pub fn publish(&self) {
        for secret in &self.secrets {
            secrets::register(secret);
        }
        for warning in &self.warnings {
            notices::warn(Diagnostic::warning(warning));
        }
        for Deprecation { message, version } in &self.deprecations {
            notices::warn(
                Diagnostic::deprecation(message).note(format!("ansible-core drops this in version {version}")),
            );
        }
    }
}

struct Walk<'a> {
    found: Validated,
    /// The parameters whose sub-options are being checked, outermost first.
    parents: Vec<&'a str>,
    /// Each unknown argument's dotted name, and the spec that lacks it.
    unknown: Vec<(String, &'a Spec)>,
    expand_path: ExpandPath<'a>,
}

impl<'a> Walk<'a> {
    fn level(&mut self, spec: &'a Spec, arguments: &Map) -> Map {
        let mut values = arguments.clone();
        self.resolve_names(spec, &mut values);
        self.check_exclusions(spec, &values);
        for param in &spec.params {
            if let Some(default) = param.default.as_ref().filter(|_| !values.contains_key(param.name.as_str())) {
                values.insert(param.name.as_str(), default.clone());
            }
        }
        self.check_required(spec, &values);
        spec.params.iter().for_each(|param| self.convert_argument(param, &mut values));
        spec.params.iter().for_each(|param| self.check_choice(param, &mut values));
        self.check_requirements(spec, &values);
        for param in &spec.params {
            let value = self.descend(param, values.get(param.name.as_str()).cloned().unwrap_or(Value::None));
            values.insert(param.name.as_str(), value);
        }
        values
    }

    fn resolve_names(&mut self, spec: &'a Spec, values: &mut Map) {
        for name in values.keys().map(Value::to_string).filter(|name| spec.param(name).is_none()) {
            self.unknown.push((self.dotted(&name), spec));
        }
        for param in &spec.params {
            for alias in &param.aliases {
                let Some(value) = values.get(alias.as_str()).cloned() else { continue };
                if values.contains_key(param.name.as_str()) {
                    let (name, alias) = (self.dotted(&param.name), self.dotted(alias));
                    self.found.warnings.push(format!("Both option {name} and its alias {alias} are set."));
                }
                values.insert(param.name.as_str(), value);
            }
            if let Some(version) = param.removed_in.clone().filter(|_| values.contains_key(param.name.as_str())) {
                let message = format!(
                    "the parameter '{}' is deprecated: the module's documentation says what replaces it",
                    param.name
                );
                self.found.deprecations.push(Deprecation { message, version });
            }
        }
    }

    fn check_exclusions(&mut self, spec: &Spec, values: &Map) {
        let broken = spec.rules.iter().filter_map(|rule| match rule {
            Rule::MutuallyExclusive(names) => rule.violation(values).map(|_| names.join("|")),
            _ => None,
        });
        let broken: Vec<_> = broken.collect();
        if !broken.is_empty() {
            self.report(ProblemKind::BrokenRule, format!("parameters are mutually exclusive: {}", broken.join(", ")));
        }
    }

    fn check_required(&mut self, spec: &Spec, values: &Map) {
        let required = spec.params.iter().filter(|param| param.required).map(|param| param.name.as_str());
        let mut missing: Vec<_> = required.filter(|name| !values.contains_key(name)).collect();
        if !missing.is_empty() {
            missing.sort_unstable();
            self.report(ProblemKind::MissingParameter, format!("missing required arguments: {}", missing.join(", ")));
        }
    }

    fn check_requirements(&mut self, spec: &Spec, values: &Map) {
        for rank in 1..=4 {
            let mut rules = spec.rules.iter().filter(|rule| rule.rank() == rank);
            if let Some(message) = rules.find_map(|rule| rule.violation(values)) {
                self.report(ProblemKind::BrokenRule, message);
            }
        }
    }

    fn convert_argument(&mut self, param: &Param, values: &mut Map) {
        let name = param.name.as_str();
        let Some(value) = values.get(name) else { return };
        if value.is_none() && !param.required && param.default.is_none() {
            return;
        }
        if param.no_log {
            collect_secrets(value, &mut self.found.secrets);
        }
        if matches!(param.kind, Kind::Mode)
            && let Some(message) = decimal_mode_problem(&self.dotted(name), value)
        {
            self.blame(param, Problem::new(ProblemKind::WrongType, message));
        }
        self.warn_of_silent_mistake(param, &param.kind, value);
        match convert(&param.kind, value, self.expand_path) {
            Ok(converted) => {
                let converted = self.convert_elements(param, converted);
                values.insert(name, converted);
            }
            Err(cause) => {
                let place =
                    if self.parents.is_empty() { String::new() } else { format!(" found in '{}'.", self.path()) };
                let (found, wanted) = (value.type_name(), param.kind.name());
                // Upstream's `roles_arg_spec` target matches on these words.
                let message = format!(
                    "argument '{name}' is of type {found}{place} and we were unable to convert to {wanted}: {cause}"
                );
                self.blame(param, Problem::new(ProblemKind::WrongType, message));
            }
        }
    }

    fn convert_elements(&mut self, param: &Param, value: Value) -> Value {
        let (Kind::List(kind), Some(elements)) = (&param.kind, value.as_list()) else { return value };
        let mut converted = Vec::with_capacity(elements.len());
        for element in elements.iter() {
            self.warn_of_silent_mistake(param, kind, element);
            match convert(kind, element, self.expand_path) {
                Ok(element) => converted.push(element),
                Err(cause) => {
                    let place =
                        if self.parents.is_empty() { String::new() } else { format!(" found in '{}'", self.path()) };
                    let (name, found, wanted) = (&param.name, element.type_name(), kind.name());
                    let message = format!(
                        "an item of '{name}'{place} is of type {found}, so churten is unable to convert to \
                         {wanted}: {cause}"
                    );
                    self.blame(param, Problem::new(ProblemKind::WrongType, message));
                }
            }
        }
        Value::from(converted)
    }

    /// Ansible accepts these without a word, and then does what nobody meant.
    fn warn_of_silent_mistake(&mut self, param: &Param, kind: &Kind, value: &Value) {
        let warning = match (kind, value) {
            (Kind::Str | Kind::Path, Value::List(_) | Value::Map(_)) => format!(
                "`{}` takes text, so the {} given for it was turned into text, brackets and all. \
                 Convert it yourself with `join`, `to_json` or `string`.",
                self.dotted(&param.name),
                value.type_name()
            ),
            _ => return,
        };
        if !self.found.warnings.contains(&warning) {
            self.found.warnings.push(warning);
        }
    }

    fn check_choice(&mut self, param: &Param, values: &mut Map) {
        let name = param.name.as_str();
        let (Some(choices), Some(value)) = (&param.choices, values.get(name)) else { return };
        let (message, wrong) = if let Some(elements) = value.as_list() {
            let wrong: Vec<_> = elements.iter().filter(|element| !choices.contains(element)).cloned().collect();
            let Some(first) = wrong.first() else { return };
            let (choices, wrong) = (listed(choices), listed(&wrong));
            (format!("{name} takes any of {choices}, but not {wrong}"), first.to_string())
        } else if choices.contains(value) {
            return;
        } else if let Some(word) = boolean_choice(value, choices) {
            values.insert(name, word.clone());
            return;
        } else {
            (format!("value of {name} must be one of: {}, got: {value}", listed(choices)), value.to_string())
        };
        let suggestion = did_you_mean(&wrong, choices.iter().filter_map(Value::as_str)).map(str::to_owned);
        self.blame(param, Problem { suggestion, ..Problem::new(ProblemKind::WrongChoice, self.located(message)) });
    }

    fn descend(&mut self, param: &'a Param, value: Value) -> Value {
        let Some(options) = param.kind.options() else { return value };
        let value = match value {
            Value::None if param.apply_defaults => Value::from(Map::new()),
            Value::None => return value,
            _ => value,
        };
        self.parents.push(&param.name);
        let mut check = |entry: &Value| match entry.as_map() {
            Some(arguments) => Value::from(self.level(options, arguments)),
            None => {
                // Upstream's `roles_arg_spec` target matches on these words.
                let message = format!("value of '{}' must be of type dict or list of dicts", param.name);
                self.blame(param, Problem::new(ProblemKind::WrongType, message));
                entry.clone()
            }
        };
        let checked = match value.as_list() {
            Some(entries) => Value::from(entries.iter().map(check).collect::<Vec<_>>()),
            None => check(&value),
        };
        self.parents.pop();
        checked
    }

    fn report_unknown(&mut self) {
        self.unknown.sort_by(|left, right| left.0.cmp(&right.0));
        self.unknown.dedup_by(|left, right| left.0 == right.0);
        let Some((first, spec)) = self.unknown.first() else { return };
        let mut supported = sorted_list(spec.params.iter().map(|param| &param.name));
        let aliases = sorted_list(spec.params.iter().flat_map(|param| &param.aliases));
        if !aliases.is_empty() {
            supported = format!("{supported} ({aliases})");
        }
        let unknown = sorted_list(self.unknown.iter().map(|(name, _)| name));
        self.found.problems.push(Problem {
            kind: ProblemKind::UnknownParameter,
            message: format!("{unknown}. Supported parameters include: {supported}."),
            argument: first.split('.').next().map(str::to_owned),
            suggestion: did_you_mean(first.rsplit('.').next().unwrap_or(first), spec.names()).map(str::to_owned),
        });
    }

    fn report(&mut self, kind: ProblemKind, message: String) {
        self.found.problems.push(Problem::new(kind, self.located(message)));
    }

    fn blame(&mut self, param: &Param, problem: Problem) {
        let argument = self.parents.first().copied().unwrap_or(&param.name).to_owned();
        self.found.problems.push(Problem { argument: Some(argument), ..problem });
    }

    fn located(&self, message: String) -> String {
        if self.parents.is_empty() { message } else { format!("{message} found in {}", self.path()) }
    }

    fn path(&self) -> String {
        self.parents.join(" -> ")
    }

    fn dotted(&self, name: &str) -> String {
        self.parents.iter().copied().chain([name]).collect::<Vec<_>>().join(".")
    }
}

/// YAML reads `upgrade: yes` as a boolean; it stands for the one choice that means the same.
fn boolean_choice<'a>(value: &Value, choices: &'a [Value]) -> Option<&'a Value> {
    let meaning = match value.as_str()? {
        "True" => true,
        "False" => false,
        _ => return None,
    };
    let mut same = choices.iter().filter(|choice| choice.to_switch() == Some(meaning));
    same.next().filter(|_| same.next().is_none())
}

fn collect_secrets(value: &Value, secrets: &mut Vec<String>) {
    match value {
        Value::None | Value::Bool(_) => {}
        Value::List(items) => items.iter().for_each(|item| collect_secrets(item, secrets)),
        Value::Map(entries) => entries.values().for_each(|item| collect_secrets(item, secrets)),
        scalar => secrets.extend(Some(scalar.to_string()).filter(|text| !NO_PASSWORD.contains(&text.as_str()))),
    }
}

fn listed(values: &[Value]) -> String {
    values.iter().map(Value::to_string).collect::<Vec<_>>().join(", ")
}

fn sorted_list<'a>(names: impl Iterator<Item = &'a String>) -> String {
    let mut names: Vec<_> = names.map(String::as_str).collect();
    names.sort_unstable();
    names.join(", ")
}
