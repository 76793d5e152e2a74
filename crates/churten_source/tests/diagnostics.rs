//! How diagnostics look, and that no secret is in them.

use churten_source::{Diagnostic, Source, did_you_mean, secrets};

#[test]
fn an_error_quotes_its_source() {
    let source = Source::file("play.yml", "cores: '4'\r\nworkers: é {{ cores + 1 }}\r\n").register();
    let error = Diagnostic::error("cannot add").at(source.span(27..32)).label("a string");
    let expected = "\
error: cannot add
 --> play.yml:2:15
  |
2 | workers: é {{ cores + 1 }}
  |               ^^^^^ a string
note: it is set at play.yml:1
help: convert it";
    assert_eq!(error.note_at("it is set", source.span(7..10)).help("convert it").render(false), expected);
}

#[test]
fn secrets_are_masked_in_every_spelling() {
    for secret in [" open\"sésame\n", "overlap-one", "one-more"] {
        secrets::register(secret);
    }
    let text = r#"open"sésame, open\"sésame, open\"s\u00e9same, overlap-one-more"#;
    assert_eq!(secrets::mask(text), "$REDACTED$, $REDACTED$, $REDACTED$, $REDACTED$");
}

#[test]
fn decrypted_text_is_not_quoted() {
    let source = Source::file("vault.yml", "pin: 4217").secret().register();
    let shown = Diagnostic::error("wrong").at(source.span(5..9)).render(false);
    assert!(shown.contains("vault.yml:1:6") && !shown.contains("4217"), "{shown}");
}

#[test]
fn only_near_names_are_suggested() {
    let names = ["release_directory", "port", "x"];
    let cases =
        [("relase_directory", Some("release_directory")), ("Port", Some("port")), ("y", None), ("directory", None)];
    for (name, meant) in cases {
        assert_eq!(did_you_mean(name, names), meant);
    }
}

#[test]
fn secrets_are_found_however_many_came_before() {
    for count in 0..300 {
        secrets::register(&format!("token-{count}-end"));
        let text = format!("token-0-end, token-{}-end, token-{count}-end, token-{}-end", count / 2, count + 1);
        assert_eq!(secrets::mask(&text), format!("$REDACTED$, $REDACTED$, $REDACTED$, token-{}-end", count + 1));
    }
    assert_eq!(secrets::unfinished_from("held: token-29"), "held: ".len());
}

#[test]
fn a_definition_is_quoted_without_its_value() {
    let source = Source::file("vars.yml", "dsn: é:4217@{{ server }}/{{ 'db' }}").of_values().register();
    let expected = "\
error: undefined
 --> vars.yml:1:16
  |
1 | dsn: …{{ server }}…
  |          ^^^^^^";
    assert_eq!(Diagnostic::error("undefined").at(source.span(16..22)).render(false), expected);
}
