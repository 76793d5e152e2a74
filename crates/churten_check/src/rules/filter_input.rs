use churten_source::{Diagnostic, Span};
use churten_template::syntax::{self, Expr, ExprKind, For, Statement, Target};
use churten_template::{Function, ParameterKind};
use churten_value::{Text, Type, Value};

use super::rule::{Rule, severity};
use super::{invalid_call, operand_types};
use crate::model::finding::Finding;
use crate::model::inferred::{Form, Inferred};
use crate::model::operand::Operand;
use crate::model::{guard, spelling, types};

pub(super) const RULE: Rule = Rule {
    name: "filter-input",
    summary: "A filter or test given a value or arguments that it cannot take.",
    details: "The input is held against the signature that the engine itself uses. Where the input is known and the \
        filter has no effects, the filter is tried on it. A value that a filter takes but makes nonsense of, such as a \
        string for `join`, a list or `1.2.3` for `int`, dictionaries for `sort` or `stdout` for `json_query`, is a \
        warning. So is what `slurp` gives, where it is used without `b64decode`. `attr` finds no key of a dictionary, \
        and the `json` of a `uri` is no text. A `default` after an operator or a list comes too late for an undefined \
        part.",
    mistake: r#"- debug: {msg: "{{ ports | dict2items }}"}
  vars: {ports: [80, 443]}"#,
    fixed: r#"- debug: {msg: "{{ ports | dict2items }}"}
  vars: {ports: {http: 80, https: 443}}"#,
};

/// These make text of whatever they are given.
const ON_TEXT: [&str; 7] = ["b64decode", "capitalize", "lower", "regex_replace", "title", "trim", "upper"];

/// Whether a filter goes through the items of its values, which for a string are its characters.
pub(crate) fn goes_through_items(filter: &str) -> bool {
    ["difference", "flatten", "intersect", "join", "sort", "symmetric_difference", "union", "unique"].contains(&filter)
}

/// `values` are the input and the positional arguments, as far as a finding may rest on their types.
pub(crate) fn wrong_types(function: &Function, values: &[Option<Operand>], keywords: &[&str]) -> Option<Finding> {
    let (name, parameters) = (function.name(), &function.signature().parameters);
    let misfit = |(position, operand): (usize, &Option<Operand>)| {
        let operand = operand.as_ref()?;
        let accepted = match (name, parameters.get(position)) {
            ("combine", _) => parameters.first()?.accepts.clone(),
            ("from_json", _) if position == 0 => Type::Str,
            (_, parameter) => parameter.filter(|it| position == 0 || it.kind == ParameterKind::Either)?.accepts.clone(),
        };
        let message = || format!("`{name}` needs {}, not {}", types::describe(&accepted), operand.value.kind());
        (!types::may_fit(&operand.value.outer_type(), &accepted)).then(|| about(function, operand, message(), true))
    };
    values.iter().enumerate().find_map(misfit).or_else(|| match (name, values) {
        ("sum", [Some(list)]) if keywords.is_empty() && list.value.to_type() == Type::list(Type::Str) => {
            Some(about(function, list, "`sum` needs numbers, not strings".to_owned(), true))
        }
        ("version", [Some(whole), ..]) if matches!(whole.value.outer_type(), Type::Map(_)) => {
            Some(about(function, whole, "`version` needs a string, not a dictionary".to_owned(), true))
        }
        ("max" | "min" | "sort", [Some(list)]) if keywords.is_empty() && is_mixed(list.value) => {
            Some(about(function, list, format!("`{name}` cannot order strings and numbers"), true))
        }
        _ => None,
    })
}

fn is_mixed(list: &Inferred) -> bool {
    let Form::Items(items) = &list.form else { return false };
    let of_items: Vec<Type> = items.iter().filter(|item| !item.is_placeholder()).map(Inferred::outer_type).collect();
    of_items.contains(&Type::Str) && of_items.iter().any(types::is_number)
}

/// A value that the filter takes, but makes nonsense of.
pub(crate) fn senseless(function: &Function, values: &[Option<Operand>]) -> Option<Finding> {
    let name = function.name();
    if let Some(Some(list)) = values.first().filter(|_| ["join", "max", "min", "sort"].contains(&name))
        && list.value.is_list_of_records()
        && !list.source.contains("attribute")
    {
        return Some(about(function, list, format!("`{name}` needs an `attribute` for a list of dictionaries"), false));
    }
    if goes_through_items(name) {
        let has_separator =
            values.get(1).is_some_and(|separator| separator.as_ref().is_none_or(|it| it.value.as_str() != Some("")));
        let lists = if name == "join" { values.get(..1).filter(|_| has_separator)? } else { values };
        let text = lists.iter().flatten().find(|operand| {
            operand.value.is_wording()
                || (name != "join"
                    && operand.expr.find_map(&spelling::name).is_none()
                    && operand.value.as_str().is_some_and(|text| text.len() > 1))
        })?;
        return Some(about(function, text, format!("`{name}` takes this string apart into its characters"), false));
    }
    let input = values.first()?.as_ref()?;
    let is_collection = matches!(input.value.outer_type(), Type::List(_) | Type::Map(_));
    let is_other_word = |word: &Value| word.as_str().is_some() && word.is_truthy() && word.to_switch().is_none();
    let reads_text =
        ["float", "from_json", "from_yaml", "int", "match", "regex_findall", "regex_search", "search", "split", "trim"]
            .contains(&name);
    // `regex_findall('.{1,64}')` only cuts it into pieces.
    if reads_text && input.is_member("content") && !input.source.contains(".{1,") {
        return still_encoded(input.value, input.span());
    }
    let message = match name {
        "from_json"
            if input.is_member("json") && input.value.registration().is_some_and(|task| task.module == "uri") =>
        {
            "`uri` has read the JSON already, and `from_json` needs a string".to_owned()
        }
        "attr"
            if matches!(input.value.outer_type(), Type::Map(_))
                && values.get(1)?.as_ref()?.value.as_str().is_some_and(|key| !types::is_any_method(key)) =>
        {
            "`attr` finds no key of a dictionary".to_owned()
        }
        "map" | "reject" | "rejectattr" | "select" | "selectattr" if input.is_output() => {
            format!("`{name}` takes this string apart into its characters")
        }
        "float" | "int" if is_collection => format!("`{name}` of {} is always 0", input.value.kind()),
        "float" | "int" if is_long_version(input) => format!("`{name}` of a version with three parts is always 0"),
        "version"
            if let [_, Some(wanted)] = values
                && wanted.value.as_str().is_some_and(|text| text.starts_with(['<', '>', '='])) =>
        {
            return Some(about(
                function,
                wanted,
                "`version` takes the operator as its second argument".to_owned(),
                false,
            ));
        }
        "bool" if is_collection || (!input.value.is_assumed && input.value.as_known().is_some_and(is_other_word)) => {
            let what =
                if is_collection { input.value.kind() } else { "a string other than yes, true, on or 1".to_owned() };
            format!("`bool` of {what} is always false")
        }
        "bool" if input.value.as_str().is_some_and(|text| text.starts_with('/') || text.contains("://")) => {
            "`bool` of a path or a URL is always false".to_owned()
        }
        "version" if is_collection => format!("`version` turns {} into text", input.value.kind()),
        // Whoever replaces the brackets knows that they are there.
        "regex_replace" if ["\\[", "\\]"].iter().any(|bracket| input.source.contains(bracket)) => return None,
        "trim" if ["trim ==", "trim !="].iter().any(|test| input.source.contains(test)) => return None,
        _ if is_collection && ON_TEXT.contains(&name) => format!("`{name}` turns {} into text", input.value.kind()),
        _ => return None,
    };
    Some(about(function, input, message, false))
}

/// A `function` that `map` or `select` applies to each of the dictionaries in `list`.
pub(crate) fn of_records(function: &Function, list: &Inferred, span: impl FnOnce() -> Option<Span>) -> Option<Finding> {
    let name = function.name();
    (ON_TEXT.contains(&name) || ["basename", "match", "search"].contains(&name)).then(|| {
        let diagnostic =
            Diagnostic::warning(format!("`{name}` is for text, and these items are dictionaries")).at(span());
        RULE.finding(list.explain(diagnostic).help("pick one member of each first: `… | map(attribute='…')`"))
    })
}

fn is_long_version(operand: &Operand) -> bool {
    let is_of_host = matches!(spelling::last_name(operand.expr), Some("ansible_kernel" | "ansible_python_version"));
    is_of_host || operand.value.as_str().is_some_and(operand_types::is_long_version)
}

/// `result.stdout | json_query(…)`
pub(crate) fn queried_text(input: &Operand) -> Option<Finding> {
    input.is_output().then(|| {
        let diagnostic = Diagnostic::warning("`json_query` finds nothing in a string");
        RULE.finding(input.blame(diagnostic).help("put `| from_json` before it"))
    })
}

pub(crate) fn refused(function: &Function, input: &Operand, why: &str, is_certain: bool) -> Finding {
    about(function, input, format!("`{}` fails here: {why}", function.name()), is_certain)
}

/// A template's `for` over `… | sort`, whose body takes each item for a dictionary.
pub(crate) fn sorted_records(each: &For, source: &Text) -> Option<Finding> {
    let (Target::Name(item), ExprKind::Filter { filter, .. }) = (&each.target, &each.items.kind) else { return None };
    if spelling::filter_name(filter) != "sort" || !filter.arguments.is_empty() {
        return None;
    }
    let is_member = |expr: &Expr| {
        spelling::member(expr)
            .is_some_and(|(holder, name)| guard::is_name(holder, item.as_str()) && !types::is_any_method(name))
    };
    let mut printed =
        each.body.iter().filter(|statement| matches!(statement, Statement::Print(_))).flat_map(Statement::expressions);
    printed.any(is_member).then(|| {
        let diagnostic = Diagnostic::warning("these items are dictionaries, which `sort` cannot order")
            .at(syntax::locate(source, filter.name_at));
        RULE.finding(diagnostic.help("give it an `attribute`"))
    })
}

/// `map(attr='path')`, which has neither a filter's name nor an `attribute`.
pub(crate) fn map_without_attribute(span: Option<Span>) -> Finding {
    RULE.finding(
        Diagnostic::error("`map` needs the name of a filter, or `attribute`")
            .at(span)
            .help("write `map(attribute='…')`"),
    )
}

/// `epoch | strftime('%Y')`, which is the wrong way round.
pub(crate) fn format_as_time(function: &Function, time: &Operand) -> Option<Finding> {
    let is_format = time.value.as_str().is_some_and(|text| text.contains('%'));
    is_format.then(|| about(function, time, "`strftime` takes the format as its input".to_owned(), true))
}

fn about(function: &Function, value: &Operand, message: String, is_certain: bool) -> Finding {
    RULE.finding(value.blame(Diagnostic::new(severity(is_certain), message)).help(usage(function)))
}

/// `count` includes the input.
pub(crate) fn wrong_arguments(
    function: &Function,
    count: usize,
    keywords: &[&str],
    at: impl FnOnce() -> Option<Span>,
) -> Option<Finding> {
    let message = invalid_call::misfit(function, count, keywords)?;
    Some(RULE.finding(Diagnostic::error(message).at(at()).help(usage(function))))
}

fn usage(function: &Function) -> String {
    format!("{}: {}", function.declaration(), function.doc())
}

/// `name | bool` in the `condition` of a task that uses `name` as a path, in the argument `parameter`.
pub(crate) fn bool_of_path(name: &str, parameter: &str, condition: Option<Span>) -> Finding {
    let message = format!("`{name}` is the path in `{parameter}`, and `bool` of a path is always false");
    RULE.finding(Diagnostic::warning(message).at(condition).help(format!("write `{name} | length > 0`")))
}

/// `timeout * 1000 | default(5000)`, where the filter binds to the number alone.
pub(crate) fn constant_with_default(input: &Expr, span: impl FnOnce() -> Option<Span>) -> Option<Finding> {
    matches!(&input.kind, ExprKind::Literal(constant) if constant.is_truthy() && constant.as_bool().is_none()).then(
        || {
            let diagnostic = Diagnostic::warning("`default` applies to this constant alone, which is never undefined");
            let span = span();
            RULE.finding(diagnostic.at(span).help("put `default` right after the variable that may be undefined"))
                .caused_by(span.map(|span| span.path().display().to_string()).unwrap_or_default())
        },
    )
}

pub(crate) fn default_too_late(span: Option<Span>) -> Finding {
    let diagnostic = Diagnostic::warning("an undefined part makes this fail before `default` applies").at(span);
    RULE.finding(diagnostic.help("put `default` right after the variable that may be undefined"))
}

/// `items | length | bool`
pub(crate) fn bool_of_count(span: Option<Span>) -> Finding {
    RULE.finding(Diagnostic::warning("`bool` of a count is true only for 1").at(span).help("write `| length > 0`"))
}

/// `lookup('env', 'PORT') | default(80)` or `lookup('env', 'PORT') is defined`, of which `input` is the lookup.
pub(crate) fn environment_as_optional(input: &Expr, span: impl FnOnce() -> Option<Span>) -> Option<Finding> {
    spelling::environment_name(input).filter(|name| !["HOME", "PATH", "PWD", "USER"].contains(name)).map(|_| {
        let diagnostic =
            Diagnostic::warning("this lookup is never undefined: it gives \"\" for a variable that is not set");
        RULE.finding(diagnostic.at(span()).help("write `default(…, true)`, or compare it with `''`"))
    })
}

/// The `content` that `slurp` gives, where it is taken for the file's text.
pub(crate) fn still_encoded(content: &Inferred, span: Option<Span>) -> Option<Finding> {
    content.registration().filter(|task| task.module == "slurp" && content.outer_type() == Type::Str)?;
    let diagnostic = Diagnostic::warning("`slurp` gives the content in Base64").at(span);
    Some(RULE.finding(content.explain(diagnostic).help("add `| b64decode`")))
}
