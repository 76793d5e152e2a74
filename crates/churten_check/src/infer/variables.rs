//! Reading a variable, in the engine's order of precedence.

use std::rc::Rc;

use churten_template::syntax::{Expr, Symbol};
use churten_value::{Text, Type};
use churten_vars::{Definition, Level};

use super::{Fault, Form, Infer, Inferred, Maker, Missing, Origin, Reach};

impl Infer<'_> {
    pub(super) fn name(&mut self, name: Symbol, expr: &Expr) -> Inferred {
        let name = name.as_str();
        match self.frame.locals.iter().rev().find(|(local, _)| *local == name) {
            Some(_) if self.frame.is_macro => Inferred::unknown(),
            Some((_, value)) => value.clone(),
            None => self.variable(name).unwrap_or_else(|| self.undefined(name, expr)),
        }
    }

    /// The variable's value, or `None` if nothing is known to define it.
    pub fn variable(&mut self, name: &str) -> Option<Inferred> {
        let is_speculative = self.guard.reach == Reach::Speculative;
        let mut value = match self.bound.iter().rev().find(|(bound, _)| bound == name) {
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
        let value = self.look_up(&name);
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
        let fact = if level <= Some(Level::Facts) { self.fact(name) } else { None };
        fact.or_else(|| Some(self.defined(name, &definition?)))
    }

    fn defined(&mut self, name: &Text, definition: &Definition) -> Inferred {
        let is_overridable = definition.level < self.state.sure_from;
        let value = self.value(&definition.value, definition.span).defined_as(name, definition.span);
        let is_typed = matches!(value.form, Form::Typed(_));
        value.assumed_if(is_overridable && !is_typed)
    }

    fn fact(&self, name: &Text) -> Option<Inferred> {
        let facts = self.session.modules.facts();
        let of = match name.strip_prefix("ansible_")? {
            "facts" => Type::Map(facts.clone()),
            _ if self.state.host.is_some() && !self.state.has_facts => return None,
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

    fn undefined(&self, name: &'static str, expr: &Expr) -> Inferred {
        let place = self.place(expr.at);
        self.session.names.borrow_mut().note_read(name, &place);
        // Connections and facts bring names of this form that no table lists.
        let may_be_implied = name.strip_prefix("ansible_").is_some_and(|short| {
            self.state.has_facts || self.session.modules.facts().fields.iter().all(|(fact, _)| fact != short)
        });
        let is_sure = !may_be_implied && !self.frame.is_macro && self.guard.reach != Reach::Speculative;
        let host = self.state.host.clone().filter(|_| is_sure && !self.state.may_define(name));
        let is_assumed = host.is_none();
        let missing =
            Missing { path: name.to_owned(), reach: self.guard.reach, fault: Fault::Variable { name, place, host } };
        Inferred::from(Form::Undefined(Rc::new(missing))).assumed_if(is_assumed)
    }
}
