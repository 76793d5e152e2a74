use churten_source::{Diagnostic, Result, Source, notices, secrets};
use churten_value::{Cast, Map, Value, json};
use churten_yaml::{DumpOptions, Style};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn load(text: &str) -> Result<Value> {
    churten_yaml::load(Source::file("test.yml", text).register(), true)
}

fn refusal(text: &str) -> Diagnostic {
    load(text).expect_err(text)
}

#[test]
fn documents_load_as_in_ansible() -> Result<()> {
    for line in include_str!("documents.jsonl").lines() {
        let case = json::parse(line)?;
        let [text, expected] = case.as_items() else { panic!("not recorded: {line}") };
        assert_eq!(&Value::from(load(&text.to_text()).ok().map(|value| value.repr())), expected, "{text:?}");
    }
    Ok(())
}

#[test]
fn mistakes_are_named_with_their_place_and_a_way_out() {
    for (text, message, culprit, help) in [
        ("a: {{ b }}", "needs quotes", "{{ b }}", r#""{{ b }}""#),
        ("- a: {{ b }}/c\r\n", "needs quotes", "{{ b }}/c", r#""{{ b }}/c""#),
        ("a:\n\t- b", "a tab", "\t", "spaces"),
        ("- a:\u{a0}1\n\n  b: 2", "no-break space", "\u{a0}", "ordinary space"),
        ("a: 1\nb:\u{a0}2\n", "no-break space", "\u{a0}", "ordinary space"),
        ("é: echo b: c", "a colon", ":", r#""echo b: c""#),
        (r#"when: "a" in b"#, "the same quote has to close it", r#""a" in b"#, r#"'"a" in b'"#),
        ("a:\n  - b: 1\n c: 2", "did not find expected key", "c", "indent"),
        ("a: &first 1\nb: *frist", "undefined alias", "*frist", "did you mean `first`"),
        ("a: 1\n---\nb: 2", "single document", "---", "remove"),
        ("a\x00:\x00 \x00b\x00", "UTF-16", "", "UTF-8"),
    ] {
        let error = refusal(text);
        assert!(error.to_string().contains(message), "{error:?}");
        assert_eq!(error.span.map(|span| span.text()), Some(culprit), "{error:?}");
        assert!(error.help.as_ref().is_some_and(|given| given.contains(help)), "{error:?}");
    }
}

#[test]
fn values_know_where_they_are_written() -> Result<()> {
    let value = load("\u{feff}é: 1\r\nlist:\r\n  - 'x'\r\n  - 2\r\n\r\nlast: true")?;
    let (map, list) = (value.as_map().expect("a map"), value.get("list").and_then(Value::as_list).expect("a list"));
    let spans = [map.key_span("é"), map.span_of("last"), list.span_of(0), list.span_of(1), list.span()];
    assert_eq!(spans.map(|span| span.expect("a span").text()), ["é", "true", "'x'", "2", "- 'x'\r\n  - 2"]);
    Ok(())
}

#[test]
fn only_trusted_text_is_a_template() -> Result<()> {
    assert!(!load("a: ['{{ b }}']")?.is_plain());
    assert!(load("a: !unsafe {b: ['{{ c }}']}")?.is_plain());
    assert!(load(r#"{"a": [{"__ansible_unsafe": "{{ b }}"}]}"#)?.is_plain());
    assert!(churten_yaml::parse("a: '{{ b }}'", false)?.is_plain());
    assert_eq!(load("!!int '{{ a }}'")?.as_text().and_then(|text| text.cast()), Some(Cast::Int));
    Ok(())
}

#[test]
fn a_duplicate_key_warns_but_overriding_a_merged_one_does_not() {
    let warnings = |text| notices::capture(|| load(text)).1.len();
    assert_eq!([warnings("a: 1\na: 2"), warnings("<<: {a: 1}\na: 2")], [1, 0]);
}

#[test]
fn values_of_a_decrypted_file_are_masked_but_not_its_keys() -> Result<()> {
    churten_yaml::load(
        Source::file("vault.yml", "database_key: [hunter2hunter2, 87654321]").secret().register(),
        true,
    )?;
    assert_eq!(secrets::mask("database_key hunter2hunter2 87654321"), "database_key $REDACTED$ $REDACTED$");
    Ok(())
}

#[test]
fn runaway_documents_are_refused() {
    let chain = |length, body: fn(usize) -> String| {
        (1..length)
            .fold("a0: &a0 x\n".to_owned(), |text, level| format!("{text}a{level}: &a{level} {}\n", body(level - 1)))
    };
    let laughs = chain(30, |below| format!("[*a{below}, *a{below}, *a{below}]"));
    assert!(refusal(&laughs).to_string().contains("CHURTEN_MAX_ALIASED_VALUES"));
    for deep in ["[".repeat(100_000), "- ".repeat(100_000), chain(300, |below| format!("[*a{below}]"))] {
        assert!(refusal(&deep).to_string().contains("CHURTEN_MAX_NESTING"));
    }
    assert!(refusal("&a [*a]").to_string().contains("inside its own anchor"));
}

fn any_value() -> impl Strategy<Value = Value> {
    let text = "[-a0-9 :#'\"\\\\\n\t.~=<é😀\u{1}\u{fffe}]{0,12}|(word ){20}😀|yes|null|\\\\uFFFE\\\\x01";
    let scalar = prop_oneof![
        Just(Value::None),
        any::<bool>().prop_map(Value::from),
        any::<i128>().prop_map(Value::from),
        any::<f64>().prop_map(Value::from),
        text.prop_map(Value::from),
    ];
    scalar.prop_recursive(3, 24, 4, move |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..4).prop_map(Value::from),
            prop::collection::vec((text, inner), 0..4).prop_map(|entries| Map::from_iter(entries).into()),
        ]
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn what_is_written_reads_back(value in any_value()) {
        let quoted = DumpOptions { style: Style::DoubleQuoted, ..DumpOptions::default() };
        let blocks = DumpOptions { literal_blocks: true, ..DumpOptions::block(4) };
        for options in [DumpOptions::default(), quoted, blocks] {
            prop_assert_eq!(&churten_yaml::parse(&churten_yaml::dump(&value, &options)?, false)?, &value);
        }
    }

    #[test]
    fn any_text_gives_a_value_or_an_error_in_it(text in "([-\\[\\]{}:,&*!|>'\"#?\t\r\n é0a]|\\{\\{|: |- |<<|!!int ){0,24}") {
        if let Err(error) = load(&text) {
            prop_assert!(error.span.is_some_and(|span| text.get(span.range()).is_some()), "{error:?}");
        }
    }
}
