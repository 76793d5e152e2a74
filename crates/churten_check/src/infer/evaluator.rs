//! The state of an evaluation: what is in scope, and what guards the place.

use std::sync::Arc;

use churten_loader::SearchPath;
use churten_source::Span;
use churten_template::syntax::{self, Expr, ExprKind, Extent, Macro, Syntax, Template};
use churten_value::{Cast, Text, Type, Value};
use churten_vars::HostScope;
use foldhash::{HashMap, HashSet};

use crate::model::finding::Finding;
use crate::model::gaps::Gap;
use crate::model::guard::{self, Guard, Narrowing, Reach};
use crate::model::inferred::{Form, Inferred, Missing};
use crate::model::operand::Operand;
use crate::model::place::Place;
use crate::model::session::Session;
use crate::model::state::State;
use crate::model::usage::Usage;
use crate::model::{files, implied, project, spelling};
use crate::rules::missing_file::{self, Search};
use crate::rules::{float_version, invalid_call, parameter_type, template_syntax, yaml_surprise};

/// Past either of these, a value is unknown. They keep a circular or explosive definition from hanging the check.
const MAX_DEPTH: usize = 48;
pub(super) const MAX_STEPS: usize = 100_000;

/// Evaluates at one task, for one host.
pub(crate) struct Infer<'a> {
    pub session: &'a Session,
    pub state: &'a State,
    pub guard: Guard,
    pub search_path: &'a SearchPath,
    /// Whether a task is evaluated, and not a definition that any task may read.
    pub is_in_task: bool,
    /// Whether the task is there to see if its expressions fail.
    pub is_probe: bool,
    /// Whether the task is told not to fail, which is how a file is made optional.
    pub may_fail: bool,
    /// Whether this is the `var` of a `debug`, which shows that something is undefined and goes on.
    pub only_shows: bool,
    /// The name of the task's own item, if a loop around the task has one of that name too.
    pub hidden_item: Option<Text>,
    /// The variable whose new value is being evaluated, in a `set_fact`.
    pub assigning: Option<Text>,
    /// Whether the template is one that no task is known to use.
    pub(super) is_stray: bool,
    pub(super) scope: &'a HostScope,
    /// What the task itself defines, such as `item`.
    pub(super) bound: Vec<(Text, Inferred)>,
    /// Those of them that have been read.
    pub read_bound: HashSet<Text>,
    pub(super) read_names: HashSet<Text>,
    /// The names that have been needed and were not there.
    pub missed: Vec<(&'static str, Place)>,
    pub(super) frame: Frame,
    /// The variables that have been read, with what they tripped over: first at a reach that is not speculative.
    pub(super) variables: [HashMap<Text, (Inferred, Vec<Missing>)>; 2],
    /// The variables whose definitions are being evaluated.
    pub(super) open_variables: Vec<Text>,
    /// The undefined values that something has needed, and that no `default` has caught yet.
    pub(super) tripped: Vec<Missing>,
    /// How many `if`s of templates are open whose outcome is unknown.
    pub(super) open_branches: usize,
    /// How many are open whose outcome rests on a default.
    pub(super) assumed_branches: usize,
    pub(super) depth: usize,
    pub(super) steps: usize,
    recursion: Recursion,
}

/// The template that is being evaluated.
#[derive(Default)]
pub(super) struct Frame {
    pub source: Text,
    /// What `source` parses to.
    pub tree: Option<Arc<Template>>,
    pub locals: Vec<(&'static str, Inferred)>,
    /// Those of them that are there to be called.
    pub callees: Vec<(&'static str, Callee)>,
    /// If it is a task's condition, the parts that its outermost `and`s join, other than those known to be true.
    pub open_parts: Vec<Extent>,
    /// Whether it is a file of its own, and no string in YAML.
    pub is_file: bool,
    /// Whether whatever it prints becomes text.
    pub is_text: bool,
    /// Whether this is a macro's body, which sees its variables as they are when it is called.
    pub is_macro: bool,
    /// Whether it is an argument that is read as words, in which a list makes no sense.
    pub is_words: bool,
    /// Whether the right side of `in` is at hand, where a list may well be searched as text.
    pub is_searched: bool,
    /// Whether the key in `object[key]` is at hand, where a name in quotes is no variable's.
    pub is_key: bool,
    /// Whether a condition or a lookup's term is at hand, where the templates within a string are rendered.
    pub renders_strings: bool,
    /// Whether the template has delimiters of its own, which also hold for what it includes.
    pub has_other_delimiters: bool,
    /// Whether this is the body of a `for`, where `loop` is Jinja's.
    pub is_in_loop: bool,
}

impl Frame {
    pub fn has_local(&self, name: &str) -> bool {
        self.locals.iter().any(|(local, _)| *local == name)
    }
}

pub(super) enum Callee {
    Macro(Arc<Macro>),
    /// A name that is imported from a template.
    Imported(Arc<Template>, &'static str),
    /// A template that is imported whole.
    Template(Arc<Template>),
}

/// Templates nest, so every part of the language must be able to evaluate the whole of it. The parts know only
/// [`Infer`], which is handed the two ways back to the top.
#[derive(Clone, Copy)]
pub(super) struct Recursion {
    pub expression: fn(&mut Infer, &Expr) -> Inferred,
    pub template: fn(&mut Infer, &Template) -> Inferred,
}

impl<'a> Infer<'a> {
    pub(super) fn new(
        session: &'a Session,
        scope: &'a HostScope,
        state: &'a State,
        search_path: &'a SearchPath,
        recursion: Recursion,
    ) -> Self {
        Self {
            recursion,
            session,
            state,
            guard: state.guard.clone(),
            search_path,
            is_in_task: false,
            is_probe: false,
            may_fail: false,
            only_shows: false,
            hidden_item: None,
            assigning: None,
            is_stray: false,
            scope,
            bound: state.loop_variables.clone(),
            read_bound: HashSet::default(),
            read_names: HashSet::default(),
            missed: Vec::new(),
            frame: Frame::default(),
            variables: Default::default(),
            open_variables: Vec::new(),
            tripped: Vec::new(),
            open_branches: 0,
            assumed_branches: 0,
            depth: 0,
            steps: 0,
        }
    }

    pub fn bind(&mut self, name: Text, value: Inferred) {
        self.bound.retain(|(other, _)| *other != name);
        self.bound.push((name, value));
        self.variables.iter_mut().for_each(HashMap::clear);
    }

    /// Gives `name` back the value that it had around the task, if any.
    pub fn unbind(&mut self, name: &Text) {
        self.bound.retain(|(other, _)| other != name);
        self.bound.extend(self.state.loop_variables.iter().filter(|(other, _)| other == name).cloned());
        self.variables.iter_mut().for_each(HashMap::clear);
    }

    pub fn report(&self, finding: impl Into<Option<Finding>>) {
        let finding: Option<Finding> = finding.into();
        // A test that waits for a failure gives wrong values on purpose, and only findings about values have notes.
        let is_of_test = |span: Option<Span>| span.is_some_and(|span| project::is_test(span.path()));
        let is_on_purpose = |Finding { diagnostic, .. }: &Finding| {
            (self.state.expects_failure && !diagnostic.notes.is_empty())
                || (self.may_fail
                    && !is_of_test(diagnostic.span)
                    && diagnostic.notes.iter().any(|note| is_of_test(note.span)))
        };
        if !self.is_probe {
            self.session.report(finding.filter(|finding| !is_on_purpose(finding)));
        }
    }

    /// Reports a file that a task would look for below `directory` and not find.
    pub fn require_file(&self, directory: &str, name: &Inferred, span: Option<Span>) {
        if let Some((written, span)) = name.as_str().zip(span)
            && project::is_fetched_for_test(span.path(), written)
        {
            return self.session.note_gap(Gap::NotCloned, written.to_owned());
        }
        if name.as_str().is_none()
            && span.is_some_and(|span| !self.session.seen.borrow_mut().unknown_files.insert(span))
        {
            return;
        }
        let is_asked_for = |condition| missing_file::is_asked_for(condition, name, span);
        if !self.may_fail && !self.guard.conditions.iter().any(is_asked_for) {
            let search = Search {
                path: self.search_path,
                state: self.state,
                listings: &self.session.listings,
                reach: self.guard.reach,
            };
            self.report(missing_file::check(search, directory, name, span));
        }
    }

    /// Whether something that the check cannot see may define the variable.
    pub fn may_define(&self, name: &str) -> bool {
        self.state.may_define(name, &self.session.mentions) || self.session.has_hidden_variables()
    }

    /// The variable's value as it is written, unless a task or a loop has given it another.
    pub fn definition_of(&self, name: &str) -> Option<Value> {
        let is_replaced = self.is_bound(name) || self.state.variables.contains_key(name);
        self.scope.definition(name).filter(|_| !is_replaced).map(|definition| definition.value)
    }

    /// Whether a template here can read the name.
    pub(super) fn has_value(&self, name: &str) -> bool {
        self.frame.has_local(name)
            || self.is_bound(name)
            || self.state.variables.contains_key(name)
            || self.scope.definition(name).is_some()
            || self.session.modules.is_fact_variable(name)
    }

    /// Looks at a value that becomes text, which shows if YAML has read it as a number or a boolean.
    pub fn check_as_text(&self, value: &Inferred) {
        // `no` may stand for "not set", and is then not printed. And to YAML and Python, `False` is as good as `no`.
        let takes_false = |span: Span| {
            self.frame.is_file && files::has_any_extension(span.path(), &["py", "yaml", "yml"])
                || span.path().with_extension("").ends_with("ansible.cfg")
        };
        let is_unset = value.is_assumed && value.is_placeholder() && self.guard.reach == Reach::Speculative;
        let is_harmless =
            value.outer_type() == Type::Bool && (is_unset || self.frame.source.span().is_some_and(takes_false));
        self.report(float_version::as_text(value).or_else(|| yaml_surprise::as_text(value).filter(|_| !is_harmless)));
    }

    /// A value that a task needs whole.
    pub fn needed(&mut self, value: &Value, span: Option<Span>) -> Inferred {
        self.steps = 0;
        let value = self.value(value, span);
        self.whole(&value)
    }

    /// Like `needed`, for a command line, a path or the like.
    pub fn needed_as_words(&mut self, value: &Value, span: Option<Span>) -> Inferred {
        let Some(text) = value.as_text().filter(|text| text.is_template()) else { return self.needed(value, span) };
        self.steps = 0;
        let value = self.inline(text, true);
        self.whole(&value)
    }

    pub(super) fn whole(&mut self, value: &Inferred) -> Inferred {
        let value = self.settle(value);
        self.report_trips();
        value
    }

    /// The value with its templates evaluated, any of which may be undefined without harm.
    pub fn settled(&mut self, value: &Inferred) -> Inferred {
        self.forgiving(|this| this.settle(value)).0
    }

    /// A value that may be undefined without harm.
    pub fn attempt(&mut self, value: &Value) -> Inferred {
        self.steps = 0;
        let (value, _) = self.forgiving(|this| {
            let value = this.value(value, None);
            this.settle(&value)
        });
        value
    }

    /// That, where the only use of the value is to have its names checked.
    pub fn check_for_slips(&mut self, value: &Value) {
        self.steps = 0;
        self.noting_slips(|this| {
            let value = this.value(value, None);
            this.settle(&value);
        });
    }

    pub(super) fn value(&mut self, value: &Value, span: Option<Span>) -> Inferred {
        let form = match value {
            Value::Str(text) if text.is_template() => return self.inline(text, false),
            Value::Vault(_) => Form::Typed(Type::Str),
            _ if value.is_plain() => Form::Known(value.clone()),
            _ => Form::Lazy(value.clone()),
        };
        Inferred { written: span.or(value.span()), ..form.into() }
    }

    pub(super) fn inline(&mut self, text: &Text, is_words: bool) -> Inferred {
        let syntax = &self.session.inline_syntax;
        let Some(template) = self.parse(text, syntax::Form::Template, syntax) else { return Inferred::unknown() };
        if is_words {
            self.report(parameter_type::printed_beside_member(&template.body, text));
        }
        // A variable may hold a range, as long as what reads it makes a list of it.
        if self.session.target.has_strict_templates() && self.open_variables.is_empty() && self.is_in_task {
            self.report(template.as_expression().and_then(|whole| invalid_call::range_as_value(whole, text)));
        }
        let frame = Frame { source: text.clone(), tree: Some(template.clone()), is_words, ..Frame::default() };
        let value = self.within(frame, |this| this.output_of(&template));
        match text.cast() {
            Some(_) if value.is_undefined() => value,
            Some(Cast::Int) => Type::Int.into(),
            Some(Cast::Float) => Type::Float.into(),
            Some(Cast::Bool) => Type::Bool.into(),
            Some(Cast::Str) => Type::Str.into(),
            None if !self.session.target.has_strict_templates() && may_be_converted(&template, &value) => {
                Inferred::unknown()
            }
            None if text.ends_with('\n') => with_line_break(value),
            None => value,
        }
    }

    /// Evaluates the templates in a list or map, so that the value no longer depends on any variable.
    pub(super) fn settle(&mut self, value: &Inferred) -> Inferred {
        if !matches!(value.form, Form::Lazy(_) | Form::Items(_) | Form::Members(_)) {
            return self.used(value.clone());
        }
        self.deeper(|this| {
            let form = match (this.items(value), this.members(value)) {
                (Some(items), _) => {
                    let settled: Vec<_> = items.iter().map(|item| this.settle(item)).collect();
                    Form::Items(settled.into_iter().filter(|item| !matches!(item.form, Form::Omit)).collect())
                }
                (_, Some(members)) => {
                    Form::Members(members.iter().map(|(key, member)| (key.clone(), this.settle(member))).collect())
                }
                _ => Form::default(),
            };
            Inferred { form, ..value.clone() }
        })
    }

    /// Whether `expr`, which gives `value`, is a fact that the project does not give values of its own.
    pub(super) fn has_standard_values(&self, value: &Inferred, expr: &Expr) -> bool {
        let mentions = &self.session.mentions;
        // These have other words for an architecture.
        let has_other_systems =
            || ["Darwin", "FreeBSD", "MacOSX", "OpenBSD", "Windows"].iter().any(|name| mentions.of(name).count() > 0);
        let is_architecture = spelling::last_name(expr).is_some_and(|name| name.ends_with("architecture"));
        value.is_fact()
            && !guard::root(expr).is_some_and(|fact| mentions.of(fact).has(Usage::Assigned))
            && !(is_architecture && has_other_systems())
    }

    /// Whether a finding may rest on this very value.
    pub fn is_firm(&self, value: &Inferred) -> bool {
        self.has_firm_type(value) && (!value.has_assumed() || self.guard.reach == Reach::Certain)
    }

    /// Whether a finding may rest on this value's type.
    pub fn has_firm_type(&self, value: &Inferred) -> bool {
        !value.is_placeholder() || (!value.is_assumed && self.guard.reach == Reach::Certain)
    }

    /// Its type, or `Any` if no finding may rest on that.
    pub fn firm_type(&self, value: &Inferred) -> Type {
        if self.has_firm_type(value) { value.outer_type() } else { Type::Any }
    }

    pub(super) fn parse(&self, text: &Text, form: syntax::Form, syntax: &Syntax) -> Option<Arc<Template>> {
        let parsed = syntax::parse_cached(text, form, syntax);
        parsed.map_err(|error| self.report(template_syntax::finding(error.diagnostic(text, form), true))).ok()
    }

    pub(super) fn within(&mut self, frame: Frame, evaluate: impl FnOnce(&mut Self) -> Inferred) -> Inferred {
        let outer = std::mem::replace(&mut self.frame, frame);
        let value = self.deeper(evaluate);
        self.frame = outer;
        value
    }

    pub(super) fn deeper(&mut self, evaluate: impl FnOnce(&mut Self) -> Inferred) -> Inferred {
        self.steps += 1;
        if self.depth >= MAX_DEPTH || self.steps > MAX_STEPS {
            return Inferred::unknown();
        }
        self.depth += 1;
        let value = evaluate(self);
        self.depth -= 1;
        value
    }

    /// Evaluates what runs only if `condition` has some outcome. `is_taken` says whether it does, if that is known.
    pub(super) fn under<T>(
        &mut self,
        condition: &Expr,
        is_taken: Option<bool>,
        evaluate: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let (reach, narrowed, branches) = (self.guard.reach, self.guard.narrowed.len(), self.open_branches);
        self.guard.assume(condition, is_taken);
        self.open_branches += usize::from(is_taken != Some(true));
        let value = evaluate(self);
        self.guard.narrowed.truncate(narrowed);
        (self.guard.reach, self.open_branches) = (reach, branches);
        value
    }

    /// Evaluates at a reach that is no surer than `reach`.
    pub fn at_most<T>(&mut self, reach: Reach, evaluate: impl FnOnce(&mut Self) -> T) -> T {
        let before = self.guard.reach;
        self.guard.reach = before.max(reach);
        let value = evaluate(self);
        self.guard.reach = before;
        value
    }

    /// The truth of a value, where a decision may rest on it.
    pub(super) fn decide(&self, value: &Inferred) -> Option<bool> {
        value.truth().filter(|_| !(value.is_assumed && self.guard.reach == Reach::Speculative))
    }

    pub(super) fn operand<'o>(&'o self, value: &'o Inferred, expr: &'o Expr) -> Operand<'o> {
        Operand { value, source: &self.frame.source, expr }
    }

    pub(super) fn place(&self, at: Extent) -> Place {
        Place { source: self.frame.source.clone(), at, tree: self.frame.tree.clone() }
    }

    pub(super) fn locate(&self, at: Extent) -> Option<Span> {
        syntax::locate(&self.frame.source, at)
    }

    /// Notes a word that some value has to have, if `expr` is one.
    pub(super) fn note_sought(&self, expr: &Expr) {
        if let ExprKind::Literal(Value::Str(word)) = &expr.kind {
            self.session.names.borrow_mut().note_sought(word, || self.place(expr.at));
        }
    }

    pub(super) fn expr(&mut self, expr: &Expr) -> Inferred {
        self.steps += 1;
        let value = (self.recursion.expression)(self, expr);
        if let Some(focus) = &self.session.focus
            && focus.holds(self.frame.source.span())
            && guard::root(expr).is_some()
            && let Some(span) = self.locate(expr.at)
        {
            focus.observe(span, &value);
        }
        match self.guard.narrowing_of(expr) {
            // A search in what a host or Ansible gives casts no doubt on its type.
            Some(Narrowing::Tested) if is_given_text_or_list(&value, expr) => value,
            Some(Narrowing::Tested) => Inferred::unknown(),
            Some(Narrowing::Filled) if value.is_placeholder() || matches!(value.form, Form::Typed(Type::Union(_))) => {
                Inferred::unknown()
            }
            Some(Narrowing::Compared) if value.is_assumed => Inferred::unknown(),
            Some(Narrowing::Asked) if !matches!(value.outer_type(), Type::Map(_) | Type::List(_)) => {
                Inferred::unknown()
            }
            Some(_) if value.is_undefined() => {
                value.stand_in().filter(|it| !it.is_undefined()).cloned().unwrap_or_default()
            }
            Some(_) => Inferred { candidates: None, ..value },
            None => value,
        }
    }

    /// An expression whose value must be defined.
    pub(super) fn strict(&mut self, expr: &Expr) -> Inferred {
        let value = self.expr(expr);
        self.used(value)
    }

    /// An expression whose value becomes part of a text.
    pub(super) fn as_text(&mut self, expr: &Expr) -> Inferred {
        let value = self.strict(expr);
        self.check_as_text(&value);
        value
    }

    /// The items of a list whose length is known.
    pub fn items(&mut self, list: &Inferred) -> Option<Vec<Inferred>> {
        match &list.form {
            Form::Items(items) => Some(items.iter().map(|item| item.clone().part_of(list)).collect()),
            Form::Known(Value::List(items)) | Form::Lazy(Value::List(items)) => Some(
                (0..items.len()).map(|index| self.value(&items[index], items.span_of(index)).part_of(list)).collect(),
            ),
            _ => None,
        }
    }

    /// The members of a map whose keys are known.
    pub fn members(&mut self, map: &Inferred) -> Option<Vec<(Value, Inferred)>> {
        match &map.form {
            Form::Members(members) => {
                Some(members.iter().map(|(key, member)| (key.clone(), member.clone().part_of(map))).collect())
            }
            Form::Known(Value::Map(members)) | Form::Lazy(Value::Map(members)) => {
                let entries = members.iter_spanned();
                Some(entries.map(|(key, member, span)| (key.clone(), self.value(member, span).part_of(map))).collect())
            }
            _ => None,
        }
    }

    /// Whether the value of a variable has been looked up.
    pub fn has_read(&self, name: &str) -> bool {
        self.read_names.contains(name)
    }

    pub(super) fn is_bound(&self, name: &str) -> bool {
        self.bound.iter().any(|(bound, _)| bound == name)
    }

    /// Whether the task's own loop binds the name, and not that of an include around it.
    pub(super) fn is_own_item(&self, name: &str) -> bool {
        self.is_bound(name) && self.state.loop_variables.iter().all(|(outer, _)| outer != name)
    }

    pub(super) fn has_own_loop(&self) -> bool {
        self.bound.iter().any(|(name, _)| self.is_own_item(name))
    }

    /// What a whole template gives. That of a file is not worked out.
    pub(super) fn output_of(&mut self, template: &Template) -> Inferred {
        (self.recursion.template)(self, template)
    }
}

/// A string gets back the line break that its template ends with, whatever Jinja has trimmed.
fn with_line_break(value: Inferred) -> Inferred {
    let ended = |known: &Value| match known.as_str() {
        Some(text) if !text.ends_with('\n') => format!("{text}\n").into(),
        _ => known.clone(),
    };
    let candidates = value.candidates.as_ref().map(|all| all.iter().map(ended).collect());
    let form = value.as_known().map_or_else(|| value.form.clone(), |known| Form::Known(ended(known)));
    Inferred { form, candidates, ..value }
}

/// Whether an older ansible-core may read a template's text as a list, a map or a boolean.
fn may_be_converted(template: &Template, value: &Inferred) -> bool {
    let looks_like_literal = |text: &str| text.starts_with(['[', '{']) || text == "True" || text == "False";
    match value.as_str() {
        Some(text) => looks_like_literal(text.trim_start()),
        None => template.as_expression().is_none() && value.outer_type() == Type::Str,
    }
}

fn is_given_text_or_list(value: &Inferred, expr: &Expr) -> bool {
    let is_of_engine = || guard::root(expr).is_some_and(|name| implied::MAGIC.contains(&name));
    matches!(value.form, Form::Typed(Type::Str | Type::List(_)))
        && !value.is_assumed
        && (value.is_fact() || value.registration().is_some() || is_of_engine())
}
