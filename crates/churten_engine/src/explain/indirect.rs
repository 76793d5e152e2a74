//! Variables that an expression reads without naming them plainly, as through `hostvars` or a lookup. They are found
//! by watching its evaluation.

use std::cell::RefCell;
use std::rc::Rc;

use churten_playbook::check_variable_name;
use churten_source::{Result, secrets};
use churten_template::{Binding, Scope};
use churten_value::{Text, repr};
use churten_vars::{Definition, HostScope, Level};
use foldhash::HashSet;

use super::{Explanation, is_secret};
use crate::Project;

#[derive(Clone, PartialEq, Eq, Hash)]
struct Variable {
    /// The member of `hostvars` that it belongs to, if any.
    host: Option<Text>,
    name: Text,
}

/// Adds those variables to the inputs, and marks as secret whatever is made from an encrypted one.
pub(super) fn add_inputs(explanation: &mut Explanation, project: &Project, scope: &HostScope) -> Result<()> {
    Tracer { project, shown: HashSet::default() }.complete(explanation, scope, None).map(drop)
}

struct Tracer<'a> {
    project: &'a Project,
    shown: HashSet<Variable>,
}

impl Tracer<'_> {
    /// Returns the variables that the explanation now covers. `host` is the member of `hostvars` that `scope` is.
    fn complete(
        &mut self,
        node: &mut Explanation,
        scope: &HostScope,
        host: Option<&Text>,
    ) -> Result<HashSet<Variable>> {
        let mut covered = HashSet::default();
        if let Some(winner) = node.definitions.first() {
            let name = node.expression.trim_start_matches(['(', ' ']).split(['.', '[', ' ', ')']).next();
            covered.insert(Variable { host: host.cloned(), name: name.unwrap_or_default().into() });
            self.shown.extend(covered.iter().cloned());
            if winner.value.is_plain() {
                return Ok(covered);
            }
        }
        for input in &mut node.inputs {
            covered.extend(self.complete(input, scope, host)?);
        }
        let named = node.inputs.len();
        for (variable, is_secret) in self.watch(node, scope, host) {
            // Of a variable that is covered, it is known which part is read.
            node.is_secret |= is_secret && !covered.contains(&variable);
            if !self.shown.contains(&variable) && check_variable_name(&(&variable.name).into()).is_ok() {
                node.inputs.extend(self.explain(&variable, scope, host)?);
            }
        }
        node.is_secret |= node.inputs.iter().any(|input| input.is_secret);
        if node.definitions.is_empty() && node.expression.starts_with("hostvars") && node.inputs.len() == named + 1 {
            stand_for_last_input(node);
        }
        Ok(covered)
    }

    /// Evaluates the expression again. Returns what was read, each with whether it is encrypted.
    ///
    /// Files of variables were loaded the first time, so what is decrypted now is read by a lookup or filter.
    fn watch(&self, node: &mut Explanation, scope: &HostScope, host: Option<&Text>) -> Vec<(Variable, bool)> {
        let (inner, reads) = (Rc::new(scope.clone()), Rc::<RefCell<_>>::default());
        let watched = Watched { inner, host: host.cloned(), reads: reads.clone() };
        let templar = self.project.templar(scope.clone()).with_scope(Rc::new(watched));
        let (value, uses_secret) = secrets::watch(|| templar.evaluate(&node.expression.clone().trusted()));
        node.value = value;
        node.is_secret |= uses_secret;
        reads.take()
    }

    /// `None` for a magic variable, of which lookups read several for themselves.
    fn explain(&mut self, variable: &Variable, scope: &HostScope, host: Option<&Text>) -> Result<Option<Explanation>> {
        let other = variable.host.as_ref().filter(|other| Some(*other) != host);
        let scope = match other.and_then(|name| self.project.variables().inventory().find_host(name)) {
            Some(id) => self.project.scope(&self.project.site(scope.site().search_path().playbook_dir()), Some(id))?,
            None => scope.clone(),
        };
        if scope.definition(&variable.name).is_none_or(|definition| definition.level == Level::Magic) {
            return Ok(None);
        }
        let mut input = self.project.explain_named(scope.clone(), &variable.name)?;
        self.complete(&mut input, &scope, variable.host.as_ref())?;
        if let Some(other) = other {
            input.expression = format!("hostvars[{}].{}", repr::string(other), variable.name).into();
        }
        Ok(Some(input))
    }
}

/// `hostvars[host].name` is that variable, and not just made from it.
fn stand_for_last_input(node: &mut Explanation) {
    let value = node.value.as_ref().ok();
    if let Some(input) = node.inputs.pop_if(|input| input.value.as_ref().ok() == value) {
        node.definitions = input.definitions;
        node.inputs.extend(input.inputs);
    }
}

/// A scope that notes what is read in it, and in the views that it leads to.
struct Watched {
    inner: Rc<dyn Scope>,
    host: Option<Text>,
    reads: Rc<RefCell<Vec<(Variable, bool)>>>,
}

impl Scope for Watched {
    fn get(&self, name: &str) -> Option<Binding> {
        Some(match self.inner.get(name)? {
            Binding::View(inner) => {
                Binding::View(Rc::new(Self { inner, host: Some(name.into()), reads: self.reads.clone() }))
            }
            Binding::Value(value, span) => {
                let is_secret = is_secret(&Definition { value: value.clone(), span, level: Level::Host });
                self.reads.borrow_mut().push((Variable { host: self.host.clone(), name: name.into() }, is_secret));
                Binding::Value(value, span)
            }
            other => other,
        })
    }

    fn names(&self) -> Vec<Text> {
        self.inner.names()
    }

    fn type_name(&self) -> &'static str {
        self.inner.type_name()
    }

    fn missing(&self, name: &str) -> Option<String> {
        self.inner.missing(name)
    }
}
