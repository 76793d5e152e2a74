//! Templates that ask for too much are refused, on a thread with a small stack.

use churten_value::Map;

use crate::harness::{templar, trusted, yaml};

fn outcome(template: String) -> Result<String, String> {
    let render = move || {
        let variables = yaml("limits.yml", "twice: '{{ vars.twice }}{{ vars.twice }}'");
        let rendered = templar(crate::templar::WithViews(variables, Map::new())).template_required(&trusted(&template));
        rendered.map(|value| value.to_string()).map_err(|error| error.to_string())
    };
    std::thread::Builder::new().stack_size(512 << 10).spawn(render).expect("a thread").join().expect("no panic")
}

fn grown(start: &str, step: &str, times: usize, end: &str) -> String {
    format!(
        "{{% set ns = namespace(x={start}) %}}{{% for _ in range({times}) %}}{{% set ns.x = {step} %}}{{% endfor %}}{end}"
    )
}

#[test]
fn each_limit_names_its_setting() {
    let cases = [
        ("{{ range(10 ** 9) | list }}".to_owned(), "CHURTEN_MAX_ITEMS"),
        ("{% for x in range(10 ** 12) %}{% endfor %}".to_owned(), "CHURTEN_MAX_ITEMS"),
        ("{% set _ = range(10 ** 9) | list %}dropped unseen".to_owned(), "CHURTEN_MAX_ITEMS"),
        ("{{ [1] * 10 ** 12 }}".to_owned(), "CHURTEN_MAX_ITEMS"),
        ("{{ 'ab' * 2 ** 62 }}".to_owned(), "CHURTEN_MAX_RENDER_SIZE"),
        ("{{ 'a'.center(10 ** 12) }}".to_owned(), "CHURTEN_MAX_RENDER_SIZE"),
        ("{{ '%999999999999d' % 1 }}".to_owned(), "CHURTEN_MAX_RENDER_SIZE"),
        ("{{ '{:0999999999999,}'.format(1) }}".to_owned(), "CHURTEN_MAX_RENDER_SIZE"),
        ("{{ ('a' * 99999).replace('a', 'a' * 99999) }}".to_owned(), "CHURTEN_MAX_RENDER_SIZE"),
        (grown("'ab'", "ns.x ~ ns.x", 64, ""), "CHURTEN_MAX_RENDER_SIZE"),
        ("{{ 9 ** (9 ** 9) }}".to_owned(), "CHURTEN_MAX_INTEGER_BITS"),
        (grown("3", "ns.x * ns.x", 64, ""), "CHURTEN_MAX_INTEGER_BITS"),
        ("{% macro m() %}{{ m() }}{{ m() }}{% endmacro %}{{ m() }}".to_owned(), "CHURTEN_MAX_RECURSION"),
        ("{% for x in [1] recursive %}{{ loop([1, 2]) }}{% endfor %}".to_owned(), "CHURTEN_MAX_RECURSION"),
        ("{% include 'again.j2' %}".to_owned(), "CHURTEN_MAX_RECURSION"),
        ("{{ twice }}".to_owned(), "Recursive loop detected in template"),
        (grown("1", "[ns.x]", 50_000, "{{ ns.x }}"), "CHURTEN_MAX_NESTING"),
        (grown("1", "{'k': (ns.x,)}", 50_000, "a{{ ns.x }}"), "CHURTEN_MAX_NESTING"),
        (format!("{{{{ {}1 }}}}", "(".repeat(50_000) + "1" + &")".repeat(50_000) + "+"), "CHURTEN_MAX_TEMPLATE_DEPTH"),
        (format!("{{{{ {}1 }}}}", "1 + ".repeat(50_000)), "CHURTEN_MAX_TEMPLATE_DEPTH"),
        (format!("{{{{ {}1 }}}}", "not ".repeat(50_000)), "CHURTEN_MAX_TEMPLATE_DEPTH"),
        (format!("{{{{ x{} }}}}", ".y".repeat(50_000)), "CHURTEN_MAX_TEMPLATE_DEPTH"),
        ("{% if true %}".repeat(50_000), "CHURTEN_MAX_TEMPLATE_DEPTH"),
    ];
    for (template, setting) in cases {
        let error = outcome(template.clone()).expect_err(&format!("{template:.100}"));
        assert!(error.contains(setting), "{template:.100}: {error}");
    }
}

#[test]
fn much_is_still_allowed() {
    let recursive = "{% macro m(n) %}{{ 0 if n == 0 else 1 + m(n - 1) }}{% endmacro %}{{ m(200) }}";
    assert_eq!(outcome(recursive.to_owned()).unwrap(), "200");
    assert_eq!(outcome(format!("{{{{ {}1{} }}}}", "(".repeat(300), ")".repeat(300))).unwrap(), "1");
    assert_eq!(outcome("{{ range(10 ** 15)[-1] }}".to_owned()).unwrap(), "999999999999999");
    let doubled = "[[ns.x[0], ns.x[0]], [ns.x[1], ns.x[1]]]";
    assert_eq!(outcome(grown("[1, 1]", doubled, 64, "{{ ns.x[0] == ns.x[1] }}")).unwrap(), "True");
    assert_eq!(outcome(grown("[1, 2]", doubled, 64, "{{ ns.x[0] < ns.x[1] }}")).unwrap(), "True");
    assert_eq!(outcome(grown("1", "namespace(a=ns.x)", 50_000, "freed")).unwrap(), "freed");
    assert_eq!(outcome(grown("[]", "[ns.x].count", 50_000, "freed")).unwrap(), "freed");
    assert_eq!(outcome(grown("[]", "[ns.x].nothing", 50_000, "freed")).unwrap(), "freed");
}
