//! Each line of `cases.jsonl` is a spec, arguments, and the values or problems that ansible-core 2.22 gives for them.
//! A problem that no playbook matches on is in churten's words.

use churten_params::{Choice, Params, RawMode, Spec, intended_octal_mode};
use churten_value::{Map, Value, json, map};

#[test]
fn arguments_are_judged_as_ansible_judges_them() {
    for line in include_str!("cases.jsonl").lines() {
        let case = json::parse(line).unwrap();
        let part = |name| case.get(name).and_then(Value::as_map).unwrap();
        let spec = Spec::from_options(part("spec")).unwrap().with_rules_from(case.as_map().unwrap());
        let found = spec.validate(part("arguments"));
        let problems: Value = found.problems.iter().map(|problem| &problem.message).collect();
        assert_eq!(problems.as_items(), case.get("problems").map_or(&[][..], Value::as_items), "{line}");
        for (name, value) in case.get("values").and_then(Value::as_map).into_iter().flat_map(Map::iter) {
            assert_eq!(found.values.lookup(name).map(sorted_json), Some(sorted_json(value)), "{line}");
        }
    }
}

/// As text, `1`, `1.0` and `true` differ.
fn sorted_json(value: &Value) -> String {
    json::to_string(value, &json::Style::READABLE)
}

/// Serve a site.
#[derive(Params, Debug)]
struct Site {
    /// Where it is.
    #[param(alias = "dest")]
    path: std::path::PathBuf,
    #[param(default = "up")]
    state: State,
    #[param(no_log)]
    token: Option<String>,
    #[param(default = [])]
    listeners: Vec<Listener>,
    #[param(flatten)]
    access: Access,
}

#[derive(Params, Debug)]
struct Listener {
    /// The TCP port.
    port: u16,
}

#[derive(Params, Debug)]
struct Access {
    mode: Option<RawMode>,
}

#[derive(Choice, Debug, PartialEq)]
enum State {
    Up,
    #[choice(name = "shut-down")]
    Down,
}

#[test]
fn a_struct_is_filled_from_its_declaration() {
    let listeners = vec![map! { "port" => "80" }];
    let site =
        Site::parse(&map! { "dest" => "/srv", "state" => "shut-down", "listeners" => listeners, "mode" => 0o644 })
            .unwrap();
    assert_eq!((site.path.to_str(), site.state, site.token), (Some("/srv"), State::Down, None));
    assert_eq!((site.listeners[0].port, site.access.mode), (80, Some(RawMode::Number(0o644))));
}

#[test]
fn a_number_that_does_not_fit_is_refused() {
    let problem = Site::parse(&map! { "path" => "/srv", "listeners" => vec![map! { "port" => 70000 }] }).unwrap_err();
    assert!(problem.to_string().contains("'port' is invalid: it is out of range"), "{problem}");
}

#[test]
fn an_unknown_parameter_comes_with_the_nearest_name() {
    let problem = Site::parse(&map! { "path" => "/srv", "stat" => "up" }).unwrap_err();
    assert!(problem.task_message("site").ends_with("Did you mean `state`?"), "{problem}");
}

#[test]
fn docs_are_there_only_when_asked_for() {
    assert_eq!(Site::spec().param("path").unwrap().doc, "");
    let spec = Site::documented();
    assert_eq!((&*spec.doc, &*spec.param("dest").unwrap().doc), ("Serve a site.", "Where it is."));
    assert_eq!(spec.param("listeners").unwrap().kind.options().unwrap().params[0].doc, "The TCP port.");
}

#[test]
fn secrets_and_silent_mistakes_are_noted() {
    let found = Site::spec().validate(&map! { "path" => vec!["/srv"], "mode" => 644, "token" => "hunter22" });
    assert_eq!(found.secrets, ["hunter22"]);
    assert!(found.warnings[0].starts_with("`path` takes text"), "{:?}", found.warnings);
    assert!(found.problems[0].to_string().contains("Write `mode: \"0644\"`"), "{:?}", found.problems);
}

#[test]
fn usual_modes_are_told_from_their_decimal_twins() {
    let usual =
        "400 440 444 500 550 555 600 640 644 660 664 666 700 710 711 750 751 755 770 775 777 1777 2750 2775 4755";
    for digits in usual.split(' ') {
        let bits = u32::from_str_radix(digits, 8).unwrap();
        assert_eq!(intended_octal_mode(bits.into()), None, "0{digits}");
        assert_eq!(intended_octal_mode(digits.parse().unwrap()), Some(bits), "{digits}");
    }
}
