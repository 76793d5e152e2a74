//! Holding arguments against what a module or a role declares.

use churten_params::{Kind, Param, Problem, Rule, Spec};
use churten_source::Span;
use churten_value::{Map, Text, Type, Value};

use crate::infer::evaluator::Infer;
use crate::model::finding::Finding;
use crate::model::guard::Reach;
use crate::model::inferred::{Form, Inferred};
use crate::model::modules::interface::Basis;
use crate::model::typos::one_typo_from;
use crate::model::usage::Usage;
use crate::rules::{invalid_choice, malformed_argument, missing_parameter, parameter_type, unknown_parameter};

#[derive(Clone)]
pub(super) struct Argument {
    pub name: Text,
    pub value: Inferred,
    pub span: Option<Span>,
}

/// What the arguments are held against.
#[derive(Clone, Copy)]
pub(super) struct Contract<'a> {
    pub owner: &'a str,
    pub spec: &'a Spec,
    pub basis: Basis,
    /// Where to report what is missing, or `None` if more arguments may come from elsewhere.
    pub whole: Option<Span>,
}

pub(super) fn named<'a>(args: &'a [Argument], name: &str) -> Option<&'a Argument> {
    args.iter().find(|argument| argument.name == name)
}

/// The members of a map as arguments, if its keys are sure. `span` stands in where one has no place.
pub(super) fn spread(infer: &mut Infer, map: &Inferred, span: Option<Span>) -> Option<Vec<Argument>> {
    let members = infer.members(map).filter(|_| !map.is_assumed)?.into_iter();
    let given = members.filter(|(_, value)| !matches!(value.form, Form::Omit));
    Some(given.map(|(name, value)| Argument { name: name.to_text(), span: value.written.or(span), value }).collect())
}

impl Contract<'_> {
    pub fn check(self, infer: &mut Infer, args: &[Argument]) {
        let mut has_unknown = false;
        for argument in args.iter().filter(|argument| !argument.name.contains("{{")) {
            match self.spec.param(&argument.name) {
                Some(param) => check_value(infer, argument, param, self.basis),
                None => has_unknown |= self.check_unknown(infer, argument),
            }
        }
        // A misspelt parameter is also a missing one, and one finding says enough.
        if self.whole.is_none() || has_unknown {
            return;
        }
        // An action plugin fills in those that start with `__`.
        let is_required =
            |param: &&Param| param.required && (self.basis == Basis::Role || !param.name.starts_with("__"));
        for param in self.spec.params.iter().filter(is_required).filter(|param| given(args, param).is_none()) {
            infer.report(missing_parameter::finding(self.owner, &param.name, self.whole, self.basis.is_certain()));
        }
        if self.basis.is_certain() && !self.spec.rules.is_empty() && !infer.state.expects_failure {
            self.check_rules(infer, args);
        }
    }

    /// Says whether it is a finding.
    fn check_unknown(self, infer: &Infer, Argument { name, span, .. }: &Argument) -> bool {
        if self.basis == Basis::Partial && one_typo_from(name, self.spec.names()).is_none() {
            return false;
        }
        // Documentation lacks what shared code adds.
        if self.basis == Basis::Documented
            && infer.session.mentions.has_plugin_file(self.owner.rsplit('.').next().unwrap_or_default())
            && infer.session.mentions.of(name).has(Usage::Scripted)
            && one_typo_from(name, self.spec.names()).is_none()
        {
            return false;
        }
        // An argument that is omitted never reaches the module.
        let is_certain = self.basis.is_certain() && !span.is_some_and(|span| span.text().contains("omit"));
        infer.report(unknown_parameter::finding(self.owner, name, self.spec, name.span().or(*span), is_certain));
        true
    }

    /// An argument of which nothing is known may be `omit`, so it can only help.
    fn check_rules(self, infer: &Infer, args: &[Argument]) {
        let (mut least, mut most) = (Map::new(), Map::new());
        for param in &self.spec.params {
            let Some(Argument { value, .. }) = given(args, param) else {
                most.extend(param.default.clone().map(|default| (&param.name, default)));
                continue;
            };
            let known = value.to_value().filter(|_| infer.is_firm(value)).unwrap_or(f64::NAN.into());
            let is_sure = !matches!(infer.firm_type(value), Type::Any | Type::None);
            least.extend(is_sure.then(|| (&param.name, known.clone())));
            most.insert(&param.name, known);
        }
        for rule in &self.spec.rules {
            let violation = match rule {
                Rule::MutuallyExclusive(_) => rule.violation(&least),
                Rule::RequiredTogether(_) | Rule::RequiredBy { .. } => {
                    rule.violation(&least).and(rule.violation(&most))
                }
                Rule::RequiredOneOf(_) | Rule::RequiredIf { .. } => rule.violation(&most),
            };
            infer.report(violation.map(|violation| missing_parameter::broken_rule(self.owner, &violation, self.whole)));
        }
    }
}

fn given<'a>(args: &'a [Argument], param: &Param) -> Option<&'a Argument> {
    param.names().find_map(|name| named(args, name))
}

pub(super) fn check_value(infer: &mut Infer, argument: &Argument, param: &Param, basis: Basis) {
    let (value, span, is_certain) = (&argument.value, argument.span, basis.is_certain());
    // Documentation often lists only some keys of a dictionary that takes any.
    if !is_certain && param.kind.options().is_some() {
        return;
    }
    if let Some(finding) = wrong_type(infer, param, value, span, basis) {
        return infer.report(finding);
    }
    match (&param.kind, param.kind.options()) {
        (_, Some(spec)) => {
            for item in infer.items(value).unwrap_or_else(|| vec![value.clone()]) {
                let contract = Contract { owner: &param.name, spec, basis, whole: item.written.or(span) };
                spread(infer, &item, span).iter().for_each(|inner| contract.check(infer, inner));
            }
        }
        (Kind::Str | Kind::Path, _) if param.choices.is_none() => infer.check_as_text(value),
        (Kind::Mode, _) if infer.is_firm(value) => infer.report(malformed_argument::of_mode(value, span)),
        (Kind::Raw, _) if param.choices.is_none() => {}
        (kind, _) => {
            if matches!(kind, Kind::List(element) if matches!(**element, Kind::Str | Kind::Path)) {
                check_elements(infer, argument, basis);
            }
            // Documentation has many ways to say that a parameter is a switch.
            let is_judged = |known: &Value| !known.is_none() && (is_certain || known.as_bool().is_none());
            let known = value.to_value().filter(|known| infer.is_firm(value) && is_judged(known));
            if let Some(problem) = known.and_then(|known| problem_with(param, known)) {
                infer.report(invalid_choice::check(&problem, value, span, is_certain));
                if is_certain || matches!(kind, Kind::Bool | Kind::Float | Kind::Int) {
                    infer.report(parameter_type::refused(&problem, value, span, is_certain));
                }
            }
            let candidates = value.candidates().iter().filter(|_| infer.guard.reach != Reach::Speculative);
            for problem in candidates.filter_map(|candidate| problem_with(param, candidate.clone())) {
                infer.report(invalid_choice::check(&problem, value, span, false));
            }
        }
    }
}

fn wrong_type(infer: &Infer, param: &Param, value: &Inferred, span: Option<Span>, basis: Basis) -> Option<Finding> {
    let finding = parameter_type::check(param, value, &infer.firm_type(value), span, basis.is_certain())?;
    let is_left_as_it_is = basis == Basis::Role && matches!(param.kind, Kind::Str | Kind::Path);
    Some(if is_left_as_it_is { parameter_type::not_as_declared(param, value, span) } else { finding })
}

/// The items of a list of strings.
fn check_elements(infer: &mut Infer, Argument { name, value, span }: &Argument, basis: Basis) {
    for item in infer.items(value).iter().flatten() {
        let element = Param::new(&format!("{name}[…]"), Kind::Str);
        infer.report(wrong_type(infer, &element, item, *span, basis));
        infer.check_as_text(item);
    }
}

fn problem_with(param: &Param, value: Value) -> Option<Problem> {
    let alone = Spec { params: vec![Param { no_log: false, ..param.clone() }], ..Spec::default() };
    alone.validate(&Map::new().with(&param.name, value)).problems.into_iter().next()
}
