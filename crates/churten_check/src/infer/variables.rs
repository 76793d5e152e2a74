//! Reading a variable, in the engine's order of precedence.

use std::rc::Rc;

use churten_template::syntax::{Expr, Symbol};
use churten_value::{Text, Type};
use churten_vars::{Definition, Level};

use super::{Fault, Form, Infer, Inferred, Maker, Origin, Reach};
use crate::rules::undefined_variable;

impl Infer<'_> {
    pub(super) fn name(&mut self, name: Symbol, expr: &Expr) -> Inferred {
        match self.frame.locals.iter().rev().find(|(local, _)| *local == name.as_str()) {
            Some((_, value)) if self.frame.is_macro || self.is_for_other_items(value) => Inferred::unknown(),
            Some((_, value)) => value.clone(),
            None if self.is_circular(name.as_str()) => {
                self.report(undefined_variable::circular(name.as_str(), self.locate(expr.at)));
                Inferred::unknown()
            }
            None => self.variable(name.as_str()).unwrap_or_else(|| self.undefined(name, expr)),
        }
    }

    /// Code that a condition on a loop's item rules out is meant for other items, of which this one says nothing.
    fn is_for_other_items(&self, value: &Inferred) -> bool {
        let is_of_loop = |path: &String| {
            let root = path.split(['.', '[']).next().unwrap_or_default();
            self.is_bound(root) || self.frame.locals.iter().any(|(local, _)| *local == root)
        };
        self.guard.reach == Reach::Speculative
            && value.registration().is_none()
            && self.guard.narrowed.iter().any(|(path, _)| is_of_loop(path))
    }

    /// Whether reading the variable here is sure to lead back to here.
    fn is_circular(&self, name: &str) -> bool {
        self.open_variables.iter().any(|open| open == name)
            && self.guard.reach == Reach::Certain
            && self.state.host.is_some()
            && !self.state.may_define(name)
            && !self.state.variables.contains_key(name)
    }

    /// The variable's value, or `None` if nothing is known to define it.
    pub fn variable(&mut self, name: &str) -> Option<Inferred> {
        let is_speculative = self.guard.reach == Reach::Speculative;
        let mut value = match self.bound.iter().rev().find(|(bound, _)| bound == name) {
            Some((_, value)) if self.is_for_other_items(value) => Inferred::unknown(),
            Some((_, value)) => value.clone(),
            None => self.remembered(name, is_speculative)?,
        };
        value.is_assumed |= is_speculative && !matches!(value.form, Form::Typed(_));
        Some(value)
    }

    fn remembered(&mut self, name: &str, is_speculative: bool) -> Option<Inferred> {
        let table = usize::from(is_speculative);
        if let Some((value, trips)) = self.variables[table].get(name).cloned() {
            trips.iter().for_each(|missing| self.trip(missing));
            return Some(value);
        }
        let name = Text::from(name);
        // A definition that leads back to itself finds this.
        self.variables[table].insert(name.clone(), (Inferred::unknown(), Vec::new()));
        let before = self.tripped.len();
        self.open_variables.push(name.clone());
        let value = self.look_up(&name);
        self.open_variables.pop();
        match &value {
            Some(value) => self.variables[table].insert(name, (value.clone(), self.tripped[before..].to_vec())),
            None => self.variables[table].remove(&name),
        };
        value
    }

    fn look_up(&mut self, name: &Text) -> Option<Inferred> {
        if let Some(magic) = self.magic(name) {
            return Some(magic);
        }
        let definition = self.scope.definition(name);
        let level = definition.as_ref().map(|definition| definition.level);
        if let Some(set) = self.state.variables.get(name).filter(|set| Some(set.level) > level) {
            let below = definition.filter(|_| !set.is_certain).map(|definition| self.defined(name, &definition));
            return Some(below.map_or_else(|| set.value.clone(), |below| set.value.or(&below)));
        }
        let may_be_fact = level <= Some(Level::Facts) && (name == "ansible_facts" || !self.state.lacks_facts());
        let fact = may_be_fact.then(|| self.fact(name)).flatten();
        fact.or_else(|| Some(self.defined(name, &definition?)))
    }

    pub(super) fn defined(&mut self, name: &Text, definition: &Definition) -> Inferred {
        // Code that this host does not reach may be meant for hosts that have other values.
        let is_of_host = self.state.host.is_some() && matches!(definition.level, Level::Group | Level::Host);
        if is_of_host && self.guard.reach == Reach::Speculative {
            return Inferred::unknown();
        }
        let is_overridable = definition.level < self.state.sure_from;
        let value = self.value(&definition.value, definition.span).defined_as(name, definition.span);
        let is_typed = matches!(value.form, Form::Typed(_));
        value.assumed_if(is_overridable && !is_typed)
    }

    pub(super) fn fact(&self, name: &Text) -> Option<Inferred> {
        let facts = self.session.modules.facts();
        let of = match name.strip_prefix("ansible_")? {
            "facts" => Type::Map(facts.clone()),
            short => facts.fields.iter().find(|(fact, _)| fact == short)?.1.clone(),
        };
        let origin = Origin { name: name.clone(), span: None, maker: Maker::Facts };
        Some(Inferred { origin: Some(Rc::new(origin)), ..of.into() })
    }

    /// The variables that only a run gives a value, and those that only an inventory does.
    fn magic(&self, name: &str) -> Option<Inferred> {
        let (names, has_host) = (|| Type::list(Type::Str), self.state.host.is_some() && !self.state.may_define(""));
        Some(Inferred::from(match name {
            "inventory_hostname" | "inventory_hostname_short" if !has_host => Type::Str,
            "ansible_connection" | "ansible_python_interpreter" if self.state.host.is_none() => Type::Str,
            "group_names" if !has_host => names(),
            "groups" if !has_host => Type::map(names()),
            "ansible_play_hosts" | "ansible_play_hosts_all" | "ansible_play_batch" | "play_hosts" => names(),
            "ansible_role_names" | "ansible_play_role_names" | "ansible_dependent_role_names" | "role_names" => names(),
            "ansible_run_tags" | "ansible_skip_tags" => names(),
            "ansible_check_mode" | "ansible_diff_mode" => Type::Bool,
            "ansible_verbosity" | "ansible_forks" => Type::Int,
            "ansible_playbook_python" | "ansible_play_name" | "role_uuid" => Type::Str,
            "hostvars" | "vars" => Type::map(Type::Any),
            "inventory_dir" | "inventory_file" | "_task" => Type::Any,
            "omit" => return Some(Form::Omit.into()),
            _ if churten_template::GLOBALS.contains(&name) => Type::Any,
            _ => return None,
        }))
    }

    pub(super) fn undefined(&self, name: Symbol, expr: &Expr) -> Inferred {
        // Connections and facts bring names of this form that no table lists.
        let may_be_implied = name.as_str().strip_prefix("ansible_").is_some_and(|short| {
            self.state.has_facts || self.session.modules.facts().fields.iter().all(|(fact, _)| fact != short)
        });
        let host = self.state.host.clone().filter(|_| !may_be_implied && !self.state.may_define(name.as_str()));
        self.undefined_for(host, name, expr)
    }

    /// `host` is one that is known to lack the variable.
    pub(super) fn undefined_for(&self, host: Option<Text>, name: Symbol, expr: &Expr) -> Inferred {
        let (name, place) = (name.as_str(), self.place(expr.at));
        self.session.names.borrow_mut().note_read(name, &place);
        let host = host.filter(|_| !self.frame.is_macro && self.guard.reach != Reach::Speculative);
        let is_assumed = host.is_none();
        self.missing(expr, Fault::Variable { name, place, host }).assumed_if(is_assumed)
    }
}
