//! Finds the Python filters, tests and lookups in one task's templates, and in the variables that those read.

use std::cell::OnceCell;

use churten_filters::{FILTERS, TESTS};
use churten_loader::{Loader, PluginKind};
use churten_playbook::{Task, builtin_name};
use churten_python::Python;
use churten_source::Span;
use churten_template::Syntax;
use churten_template::syntax::{Application, Arguments, Expr, ExprKind, Form, Statement, locate, parse_cached};
use churten_value::{Map, Text, Value};
use churten_vars::HostScope;
use foldhash::HashSet;

use super::{Chance, Requirement};

/// A chain of variables that is longer than this is not followed to its end.
const MAX_DEPTH: usize = 32;

pub(super) struct Search<'a> {
    loader: &'a Loader,
    python: &'a Python,
    make_scope: &'a dyn Fn() -> Option<HostScope>,
    scope: OnceCell<Option<HostScope>>,
    is_redefined: &'a dyn Fn(&str) -> bool,
    followed: HashSet<(String, bool)>,
    depth: usize,
    need: Option<Requirement>,
}

/// The template that an expression is in.
#[derive(Clone, Copy)]
struct Within<'a> {
    source: &'a Text,
    /// Whether it defines names of its own, which may hide variables.
    has_locals: bool,
    /// Whether all of the expression's value is used, and so every member of a list or dictionary is rendered.
    is_whole: bool,
}

impl<'a> Search<'a> {
    pub fn new(
        loader: &'a Loader,
        python: &'a Python,
        make_scope: &'a dyn Fn() -> Option<HostScope>,
        is_redefined: &'a dyn Fn(&str) -> bool,
    ) -> Self {
        let (scope, followed, depth, need) = Default::default();
        Self { loader, python, make_scope, scope, is_redefined, followed, depth, need }
    }

    pub fn finish(self) -> Option<Requirement> {
        self.need
    }

    fn note(&mut self, kind: PluginKind, name: &str, span: Option<Span>, chance: Chance) {
        if self.need.as_ref().is_none_or(|known| known.chance < chance) {
            self.need =
                Some(Requirement { what: format!("the {} `{name}`", kind.collection_directory()), span, chance });
        }
    }

    pub fn arguments(&mut self, task: &Task, args: &Map, chance: Chance) {
        let action = builtin_name(&task.action_name);
        for (name, value) in args.iter() {
            let is_expression = matches!((action, name.as_str()), ("assert", Some("that")) | ("debug", Some("var")));
            let form = if is_expression && value.is_plain() { Form::Expression } else { Form::Template };
            self.value(value, form, chance);
        }
        let has_own_delimiters = args.names().any(|name| name.ends_with("_start_string"));
        let source = args.get("src").filter(|name| action == "template" && name.is_plain() && !has_own_delimiters);
        let path = source.and_then(|name| task.search_path.find("templates", name.as_str()?).ok());
        if let Some(contents) = path.and_then(|path| std::fs::read(path).ok()) {
            self.template(&Text::from_bytes(&contents), Form::Template, &Syntax::FILE, chance, true);
        }
    }

    pub fn value(&mut self, value: &Value, form: Form, chance: Chance) {
        self.value_used(value, form, chance, true);
    }

    fn value_used(&mut self, value: &Value, form: Form, chance: Chance, is_whole: bool) {
        let of_member = chance.unless(!is_whole);
        match value {
            Value::Str(text) if text.is_template() => {
                self.template(text, Form::Template, &Syntax::INLINE, chance, is_whole)
            }
            Value::Str(text) if form == Form::Expression => self.template(text, form, &Syntax::INLINE, chance, false),
            _ if value.is_plain() && form == Form::Template => {}
            Value::List(items) => items.iter().for_each(|item| self.value(item, form, of_member)),
            Value::Map(members) => members.values().for_each(|member| self.value(member, form, of_member)),
            _ => {}
        }
    }

    fn template(&mut self, source: &Text, form: Form, syntax: &Syntax, chance: Chance, is_whole: bool) {
        let Ok(template) = parse_cached(source, form, syntax) else { return };
        let has_locals = !template
            .body
            .iter()
            .all(|statement| matches!(statement, Statement::Text(_) | Statement::Print(_) | Statement::For(_)));
        self.statements(&template.body, Within { source, has_locals, is_whole }, chance);
    }

    fn statements(&mut self, statements: &[Statement], within: Within, chance: Chance) {
        for statement in statements {
            let is_whole = within.is_whole && matches!(statement, Statement::Print(_));
            for (index, expression) in statement.expressions().into_iter().enumerate() {
                let may_be_passed_over = index > 0 || matches!(statement, Statement::Macro(_));
                self.expression(expression, Within { is_whole, ..within }, chance.unless(may_be_passed_over));
            }
            statement.bodies().into_iter().for_each(|body| self.statements(body, within, Chance::Possible));
        }
    }

    fn expression(&mut self, expression: &Expr, within: Within, chance: Chance) {
        let span = || locate(within.source, expression.at);
        // Only this child is sure to be evaluated, if there is such a one.
        let mut first: Option<&Expr> = None;
        match &expression.kind {
            ExprKind::Name(name) => self.variable(name, within, chance),
            ExprKind::Filter { filter, .. } => self.function(PluginKind::Filter, filter, within.source, chance),
            ExprKind::Test { test, .. } => self.function(PluginKind::Test, test, within.source, chance),
            ExprKind::Call { callee, arguments } if let Some(name) = lookup_name(callee, arguments) => {
                let may_fail = arguments.keywords.iter().any(|(name, _)| name == "errors");
                self.lookup(name, span(), chance.unless(may_fail));
            }
            ExprKind::And(left, _) | ExprKind::Or(left, _) => first = Some(left),
            ExprKind::Conditional { condition, .. } => first = Some(condition),
            _ => {}
        }
        // An argument that fails does no harm unless it is used, as with `default`.
        if let ExprKind::Filter { input, .. } = &expression.kind {
            first = Some(input);
        }
        expression.for_each_child(|child| {
            let may_be_passed_over = first.is_some_and(|first| !std::ptr::eq(first, child));
            self.expression(child, Within { is_whole: false, ..within }, chance.unless(may_be_passed_over));
        });
    }

    fn variable(&mut self, name: &str, within: Within, chance: Chance) {
        let chance = chance.unless(within.has_locals || (self.is_redefined)(name));
        if self.depth == MAX_DEPTH || !self.followed.insert((name.to_owned(), chance == Chance::Certain)) {
            return;
        }
        let scope = self.scope.get_or_init(self.make_scope).as_ref();
        if let Some(definition) = scope.and_then(|scope| scope.definition(name)) {
            self.depth += 1;
            self.value_used(&definition.value, Form::Template, chance, within.is_whole);
            self.depth -= 1;
        }
    }

    fn function(&mut self, kind: PluginKind, applied: &Application, source: &Text, chance: Chance) {
        let (natives, name) = (if kind == PluginKind::Filter { &FILTERS } else { &TESTS }, &*applied.name);
        let is_python = match natives.get(name) {
            Some(_) => self.python.may_shadow(kind, name),
            None => {
                let is_redirected = self.loader.final_name(kind, name).is_ok_and(|name| natives.get(&name).is_some());
                !is_redirected && self.python.may_exist(kind, name) == Ok(true)
            }
        };
        if is_python {
            self.note(kind, name, locate(source, applied.name_at), chance);
        }
    }

    pub fn lookup(&mut self, name: &str, span: Option<Span>, chance: Chance) {
        let Ok(Some(plugin)) = self.loader.find_plugin(PluginKind::Lookup, name, &[]) else { return };
        let is_own = plugin.builtin().is_none() && plugin.collection().is_none();
        if is_own || churten_lookups::declaration(&plugin.name).is_none() {
            self.note(PluginKind::Lookup, name, span, chance);
        }
    }
}

fn lookup_name<'a>(callee: &Expr, arguments: &'a Arguments) -> Option<&'a str> {
    match (&callee.kind, &arguments.positional.first()?.kind) {
        (ExprKind::Name(function), ExprKind::Literal(name)) if ["lookup", "query", "q"].contains(&&**function) => {
            name.as_str()
        }
        _ => None,
    }
}
