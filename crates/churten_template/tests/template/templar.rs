//! What the engine asks of a templar, beyond rendering a string.

use std::rc::Rc;

use churten_source::notices;
use churten_template::{Binding, GLOBALS, Scope, Settings, Syntax, Templar, global_function, methods_of};
use churten_value::{Map, Text, Value, map};

use crate::harness::{templar, trusted, yaml};

/// Variables, with `vars`, and with `other` as a view of a second set.
pub struct WithViews(pub Map, pub Map);

impl Scope for WithViews {
    fn get(&self, name: &str) -> Option<Binding> {
        match name {
            "vars" => Some(Binding::OwnScope),
            "other" => Some(Binding::View(Rc::new(self.1.clone()))),
            _ => Scope::get(&self.0, name),
        }
    }

    fn names(&self) -> Vec<Text> {
        Scope::names(&self.0)
    }
}

fn shown(templar: &Templar, template: &str) -> String {
    templar.template_required(&trusted(template)).map_or_else(|error| error.to_string(), |value| value.repr())
}

#[test]
fn a_view_renders_only_what_is_read_and_in_its_own_scope() {
    let ours = yaml("ours.yml", "{x: 1, y: '{{ x }}'}");
    let theirs = yaml("theirs.yml", "{x: 2, y: ['{{ x }}'], bad: '{{ missing }}'}");
    let templar = templar(WithViews(ours, theirs));
    assert_eq!(shown(&templar, "{{ [y, other.y, other.y + [y], vars] }}"), "[1, [2], [2, 1], {'x': 1, 'y': 1}]");
    assert_eq!(shown(&templar, "{{ ['bad' in other, other | length, other.get('z', 0)] }}"), "[True, 3, 0]");
    assert_eq!(shown(&templar, "{{ other }}"), "'missing' is undefined");
    assert_eq!(shown(&templar.with_variables(map! { "x" => 3 }), "{{ [y, other.y] }}"), "[3, [2]]");
}

#[test]
fn reading_a_stored_value_does_not_copy_it() {
    let rows: Value = (0..100).map(|id| Value::from(map! { "id" => id })).collect();
    let templar = templar(map! { "rows" => &rows, "alias" => trusted("{{ rows }}") });
    let read = templar.template_required(&trusted("{% for row in alias %}{% set _ = row.id %}{% endfor %}{{ alias }}"));
    assert!(read.unwrap().as_list().unwrap().ptr_eq(rows.as_list().unwrap()));
}

#[test]
fn changes_end_with_the_render() {
    let templar = templar(yaml("vars.yml", "{built: '{{ [[1]] }}', written: [[1]]}"));
    for _ in 0..2 {
        let template = "{{ built[0].append(2) }}{{ written[0].append(2) }}{{ built + written }}";
        assert_eq!(shown(&templar, template), "[[1, 2], [1, 2]]");
    }
}

#[test]
fn tags_convert_the_result() {
    let cases = [
        ("!!int \"{{ ' 015 ' }}\"", "15"),
        ("!!int \"{{ '0x1f' }}\"", "31"),
        ("!!int '{{ 4 / 2 }}'", "2"),
        ("!!int '{{ 5 / 2 }}'", "`!!int` cannot convert the value, a float, to an integer"),
        ("!!int '{{ none }}'", "`!!int` cannot convert the value, null, to an integer"),
        ("!!float '{{ 1 }}.5'", "1.5"),
        ("!!bool \"{{ 'no' }}\"", "False"),
        ("!!bool \"{{ 'maybe' }}\"", "`!!bool` cannot convert the value, a string, to a boolean"),
        ("!!str '{{ 3 * 5 }}'", "'15'"),
        ("!!int '{{ missing }}'", "'missing' is undefined"),
    ];
    for (tagged, expected) in cases {
        assert_eq!(shown(&templar(yaml("vars.yml", &format!("x: {tagged}"))), "{{ x }}"), expected, "{tagged}");
    }
}

#[test]
fn conditions_are_trusted_and_boolean() {
    let strict = templar(yaml("vars.yml", "{n: 1, check: n == 1, from_host: !unsafe n == 1}"));
    let settings = Settings { allow_broken_conditionals: true, ..Settings::default() };
    let lenient = Templar::new(strict.scope().clone(), strict.plugins().clone(), settings);
    let cases = [
        ("n == 1", "true", "true"),
        (r"'\n' | length == 1", "true", "true"),
        ("{{ check }}", "true", "true"),
        (" {{ n == 2 }} ", "false", "false"),
        ("'{{ n }}' == 1", "true", "true"),
        ("n", "Conditionals must have a boolean result", "true"),
        ("", "Empty conditional expressions are not allowed", "true"),
        ("{{ from_host }}", "untrusted template or expression", "untrusted template or expression"),
        ("{{ n }} == {{ n }}", "untrusted template or expression", "untrusted template or expression"),
        ("n == {{ n }}", "delimiters are not supported", "delimiters are not supported"),
        ("m == 1", "Error while evaluating conditional: 'm' is undefined", "'m' is undefined"),
    ];
    for (condition, when_strict, when_lenient) in cases {
        for (templar, expected) in [(&strict, when_strict), (&lenient, when_lenient)] {
            let found =
                templar.condition(&trusted(condition)).map_or_else(|error| error.to_string(), |flag| flag.to_string());
            assert!(found.contains(expected), "{condition}: {found}");
        }
    }
}

#[test]
fn best_effort_marks_failures_and_warns() {
    let templar = templar(yaml("vars.yml", "x: {a: '{{ missing }}', b: 1}"));
    let (name, warnings) = notices::capture(|| templar.template_best_effort(&trusted("{{ a }} and {{ b + 1 }} end")));
    let expected = "<< error 1 - 'a' is undefined >> and << error 2 - 'b' is undefined >><< error 3 - template potentially truncated >>";
    assert_eq!(name.unwrap().unwrap().to_string(), expected);
    assert!(matches!(&*warnings, [only] if only.message.starts_with("Encountered 3 template errors.")));
    let partly = templar.evaluate_best_effort(&Text::from("x").trusted()).unwrap().unwrap();
    assert_eq!(partly.repr(), "{'a': \"<< error 1 - 'missing' is undefined >>\", 'b': 1}");
    assert!(templar.evaluate_best_effort(&Text::from("1 / 0").trusted()).is_err());
}

#[test]
fn lookups_join_strings_and_render_their_own_literals() {
    let templar = templar(map! { "n" => 1, "from_host" => "{{ n }}" });
    let template =
        "{{ [lookup('list', 'a', 'b'), lookup('list', 1), lookup('list'), q('list', 'a'), lookup('list', 1, 'b')] }}";
    assert_eq!(shown(&templar, template), "['a,b', 1, [], ['a'], [1, 'b']]");
    assert_eq!(shown(&templar, "{{ q('list', ['{{ n }}'], from_host) }}"), "[[1], '{{ n }}']");
    assert_eq!(shown(&templar, "{{ lookup('list', missing) | default(2) }}"), "2");
    assert_eq!(shown(&templar, "{{ lookup('nope', errors='ignore') }}"), "The lookup plugin 'nope' was not found.");
}

#[test]
fn a_file_is_always_text() {
    let templar = templar(Map::new());
    let rendered = |source: &str| templar.render_file(&source.into(), &Syntax::FILE).unwrap().to_string();
    assert_eq!(rendered("{{ 'a\\tb' }}\n"), "a\tb\n");
    assert_eq!(rendered("{{ [1] }}\n"), "[1]");
    assert_eq!(rendered("{% if false %}{% endif %}\n"), "");
    assert_eq!(rendered("plain\r\n"), "plain\r\n");
}

#[test]
fn every_declaration_fits_its_function() {
    let types = ["str", "bytes", "list", "tuple", "dict", "int", "float", "date", "datetime", "time", "timedelta"];
    for function in types.into_iter().flat_map(methods_of).chain(GLOBALS.into_iter().filter_map(global_function)) {
        assert!(!function.signature().parameters.is_empty() && !function.doc().is_empty(), "{}", function.name());
    }
}
