use churten_source::{Diagnostic, Span};
use churten_template::syntax::{self, Arguments, Expr, ExprKind, Macro, Syntax};
use churten_template::{Function, ParameterKind};
use churten_value::Text;

use super::rule::{Rule, severity};
use crate::model::finding::Finding;
use crate::model::operand::Operand;
use crate::model::spelling;
use crate::model::types;

pub(super) const RULE: Rule = Rule {
    name: "invalid-call",
    summary: "A method, a macro or a format that is given arguments which it cannot take.",
    details: "Methods are Python's, so there is no `trim` or `startsWith`, and most take no keywords. Where the type \
        of a variable is not known, a call is a warning if no type would take it. A text for `%` or `.format` is tried \
        with as many values as it is given. A name that is imported from a template has to be defined there. `strip` \
        takes letters, not a word, and `append` gives none. A task cannot be given a `range` without `list`.",
    mistake: r#"- debug: {msg: "{{ inventory_hostname.replace('.') }}"}"#,
    fixed: r#"- debug: {msg: "{{ inventory_hostname.replace('.', '-') }}"}"#,
};

/// Of the methods of strings, lists and dictionaries, ansible-core lets only these have keywords.
#[rustfmt::skip]
const TAKING_KEYWORDS: [&str; 9] =
    ["encode", "expandtabs", "format", "replace", "rsplit", "sort", "split", "splitlines", "update"];

/// Why `function` cannot take that many arguments, or those keywords. `count` includes any input or receiver.
pub(crate) fn misfit(function: &Function, count: usize, keywords: &[&str]) -> Option<String> {
    let (name, signature) = (function.name(), function.signature());
    let is_unknown = |keyword: &&&str| !signature.takes_any_keyword() && signature.position_of(keyword).is_none();
    let missing = signature.parameters.iter().skip(count).find(|parameter| {
        parameter.kind == ParameterKind::Either && parameter.default.is_none() && !keywords.contains(&parameter.name)
    });
    match (keywords.iter().find(is_unknown), missing) {
        (Some(keyword), _) => Some(format!("`{name}` has no argument `{keyword}`")),
        (_, Some(parameter)) => Some(format!("`{name}` needs the argument `{}`", parameter.name)),
        _ if signature.most_positional().is_some_and(|most| count > most) => {
            Some(format!("`{name}` is given too many arguments"))
        }
        _ => None,
    }
}

/// A global such as `now`.
pub(crate) fn of_function(
    function: &Function,
    arguments: &Arguments,
    span: impl FnOnce() -> Option<Span>,
) -> Option<Finding> {
    let message = misfit(function, arguments.positional.len(), &keywords_of(arguments))?;
    Some(RULE.finding(Diagnostic::error(message).at(span()).help(function.declaration())))
}

/// `candidates` are the methods that the call may mean. `is_certain` says that the receiver's type is known.
pub(crate) fn of_method(
    candidates: &[&Function],
    arguments: &Arguments,
    is_certain: bool,
    span: impl FnOnce() -> Option<Span>,
) -> Option<Finding> {
    let (keywords, first) = (keywords_of(arguments), candidates.first()?);
    let messages = candidates.iter().map(|method| misfit(method, arguments.positional.len() + 1, &keywords));
    let diagnostic = match messages.collect::<Option<Vec<String>>>() {
        Some(messages) => Diagnostic::new(severity(is_certain), &messages[0]).help(usage(first)),
        None if !keywords.is_empty() && is_of_python_data(first) && !TAKING_KEYWORDS.contains(&first.name()) => {
            Diagnostic::warning(format!("in ansible-core, `{}` takes no keywords", first.name()))
                .help(format!("leave out `{}=`", keywords[0]))
        }
        None => return None,
    };
    Some(RULE.finding(diagnostic.at(span())))
}

fn is_of_python_data(method: &Function) -> bool {
    let mut methods = ["dict", "list", "str"].into_iter().flat_map(churten_template::methods_of);
    methods.any(|other| std::ptr::eq(other, method))
}

/// The positional `arguments` of a method, as far as a finding may rest on their types.
pub(crate) fn wrong_type(method: &Function, arguments: &[Option<Operand>]) -> Option<Finding> {
    let parameters = method.signature().parameters.iter().skip(1);
    let by_position = parameters.take_while(|parameter| parameter.kind == ParameterKind::Either);
    by_position.zip(arguments).find_map(|(parameter, argument)| {
        let argument = argument.as_ref().filter(|it| !types::may_fit(&it.value.outer_type(), &parameter.accepts))?;
        let (wanted, given) = (types::describe(&parameter.accepts), argument.value.kind());
        let diagnostic = Diagnostic::error(format!("`{}` needs {wanted}, not {given}", method.name()));
        Some(RULE.finding(argument.blame(diagnostic).help(usage(method))))
    })
}

/// `name.startswith(['a', 'b'])`
pub(crate) fn list_for_tuple(method: &str, span: Option<Span>) -> Finding {
    let diagnostic = Diagnostic::error(format!("`{method}` takes several strings as a tuple, not as a list"));
    RULE.finding(diagnostic.at(span).help("write them in round brackets"))
}

/// `name.rstrip('.conf')`, which takes any of these letters off the end, as many as there are.
pub(crate) fn stripped_word(method: &str, word: &str, span: impl FnOnce() -> Option<Span>) -> Option<Finding> {
    let letters = word.chars().filter(char::is_ascii_lowercase).count();
    let is_word = (letters > 1 && word.starts_with('.')) || (letters > 2 && word.ends_with(['/', '-', '_', ':', '=']));
    (is_word && !word.contains('\\') && ["lstrip", "rstrip", "strip"].contains(&method)).then(|| {
        let diagnostic = Diagnostic::warning(format!("`{method}` removes any of these letters, not the word"));
        RULE.finding(diagnostic.at(span()).help("use `removeprefix` or `removesuffix`")).caused_by(word)
    })
}

/// `set_fact: {names: "{{ names.append(name) }}"}`, where `source` is the value and `callee` is `names.append`.
pub(crate) fn assigned_to_itself(method: &str, callee: &Expr, source: &Text) -> Option<Finding> {
    let template = syntax::parse_cached(source, syntax::Form::Template, &Syntax::INLINE).ok()?;
    let is_whole = matches!(&template.as_expression()?.kind, ExprKind::Call { callee: own, .. } if own.at == callee.at);
    (is_whole && ["append", "extend", "insert", "remove", "reverse", "sort", "update"].contains(&method)).then(|| {
        let diagnostic = Diagnostic::warning(format!("`{method}` gives none, which then is the variable's value"));
        RULE.finding(diagnostic.at(syntax::locate(source, callee.at)).help("make a new value, with `+` or a filter"))
    })
}

pub(crate) fn unknown_function(name: &str, span: Option<Span>) -> Finding {
    let diagnostic = Diagnostic::warning(format!("there is no function or macro named `{name}`")).at(span);
    let finding = RULE.finding(diagnostic.help("use a filter, as in `… | length` or `… | string`"));
    finding.suggest(name, churten_template::GLOBALS).caused_by(name)
}

pub(crate) fn unknown_method(name: &str, span: Option<Span>) -> Finding {
    let diagnostic = Diagnostic::warning(format!("no value has a method `{name}`")).at(span);
    let known = types::all_methods().map(Function::name);
    RULE.finding(diagnostic.help("use one of Python's methods, or a filter")).suggest(name, known)
}

/// A text for `%` or `.format`, which fails for the reason `why`.
pub(crate) fn failing_format(text: &Operand, why: &str) -> Finding {
    let diagnostic = Diagnostic::new(severity(!text.value.is_assumed), format!("this format fails: {why}"));
    RULE.finding(text.value.explain(diagnostic.at(text.span())).help("give one value of the right type for each field"))
}

/// `'%s'.format(name)`
pub(crate) fn format_without_fields(text: &Operand) -> Finding {
    let diagnostic = Diagnostic::warning("this text has no `{}`, so the values are dropped").at(text.span());
    RULE.finding(diagnostic.help("write `{}` for each, or use the filter `format` for `%s`"))
}

pub(crate) fn of_macro(
    definition: &Macro,
    arguments: &Arguments,
    span: impl FnOnce() -> Option<Span>,
) -> Option<Finding> {
    let (name, parameters) = (definition.name.as_str(), definition.parameters.iter().map(|(name, _)| name.as_str()));
    let is_unknown = |keyword: &&str| *keyword != "caller" && parameters.clone().all(|own| own != *keyword);
    let message = match keywords_of(arguments).into_iter().find(is_unknown) {
        Some(keyword) if !definition.uses_kwargs => format!("the macro `{name}` has no argument `{keyword}`"),
        _ if arguments.positional.len() > parameters.len() && !definition.uses_varargs => {
            format!("the macro `{name}` is given too many arguments")
        }
        _ => return None,
    };
    let help = format!("it is declared as `{name}({})`", Vec::from_iter(parameters).join(", "));
    Some(RULE.finding(Diagnostic::error(message).at(span()).help(help)))
}

/// A call of `name`, which an imported template lacks. That has the `known` names.
pub(crate) fn not_exported(name: &str, known: &[&str], span: Option<Span>) -> Finding {
    let diagnostic = Diagnostic::error(format!("the imported template has no macro `{name}`")).at(span);
    RULE.finding(diagnostic.help("define it there")).suggest(name, known)
}

fn keywords_of(arguments: &Arguments) -> Vec<&str> {
    arguments.keywords.iter().map(|(name, _)| name.as_str()).collect()
}

fn usage(method: &Function) -> String {
    format!("{}: {}", method.declaration().replace("self, ", "").replace("self", ""), method.doc())
}

/// The `whole` of the template `source`, if that is a call of `range`.
pub(crate) fn range_as_value(whole: &Expr, source: &Text) -> Option<Finding> {
    matches!(&whole.kind, ExprKind::Call { callee, .. } if spelling::name(callee) == Some("range")).then(|| {
        let diagnostic = Diagnostic::error("since ansible-core 2.19, a template cannot give a `range`");
        RULE.finding(diagnostic.at(syntax::locate(source, whole.at)).help("add `| list`"))
    })
}
