//! Random playbooks whose tasks get in each other's way: they work on four files, and read each other's results.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

/// `twin` is on the machine of `one`.
pub const INVENTORY: &str = "one ansible_host=first\ntwin ansible_host=first.alias\nother ansible_host=second\n";

pub const PATHS: [&str; 4] = ["/a", "/b", "/c", "/d"];

const HANDLERS: &str = "[{name: restart, command: {cmd: restart, chdir: /d}}, {name: look, stat: {path: /a}}]";

fn path() -> impl Strategy<Value = &'static str> {
    prop_oneof![4 => select(&PATHS[..]), 1 => select(&["'{{ chosen }}'", "'/{{ inventory_hostname }}'"][..])]
}

fn action() -> impl Strategy<Value = String> {
    let line = prop_oneof![
        6 => Just("x"),
        1 => select(&["y", "'{{ result.content | default(\"x\") }}'", "'{{ hostvars.twin.result.changed | default(0) }}'"][..]),
    ];
    prop_oneof![
        6 => (path(), line).prop_map(|(path, line)| format!("lineinfile: {{path: {path}, line: {line}}}")),
        3 => path().prop_map(|path| format!("stat: {{path: {path}}}")),
        3 => path().prop_map(|path| format!("slurp: {{path: {path}}}")),
        1 => path().prop_map(|path| format!("file: {{path: {path}, state: absent}}")),
        1 => path().prop_map(|path| format!("command: {{cmd: work, chdir: {path}}}")),
        1 => path().prop_map(|path| format!("command: {{cmd: work, creates: {path}}}")),
        2 => vec(select(&PATHS[..]), 0..4).prop_map(|paths| format!("lineinfile: {{path: '{{{{ item }}}}', line: x}}, loop: {paths:?}")),
        1 => vec(select(&PATHS[..]), 2..4).prop_map(|paths| format!("slurp: {{path: '{{{{ item }}}}'}}, loop: {paths:?}")),
        1 => select(&PATHS[..]).prop_map(|path| format!("set_fact: {{chosen: {path}}}")),
        1 => Just("debug: {var: result}".to_owned()),
    ]
}

fn keywords() -> impl Strategy<Value = String> {
    let conditions =
        ["result is changed", "result is failed", "result.stat.exists | default(false)", "inventory_hostname != 'one'"];
    let others = [
        "notify: restart",
        "notify: look",
        "delegate_to: other",
        "delegate_to: one",
        "run_once: true",
        "throttle: 1",
        "become: true",
        "ignore_errors: true",
        "changed_when: false",
        "changed_when: true, notify: restart",
        "failed_when: false",
        "failed_when: chosen == '/b'",
        "retries: 1, delay: 0",
    ];
    let condition =
        prop::option::weighted(0.2, select(conditions.to_vec()).prop_map(|text| format!(", when: \"{text}\"")));
    let other = prop::option::weighted(0.35, select(others.to_vec()).prop_map(|text| format!(", {text}")));
    let register = prop::option::weighted(0.3, Just(", register: result".to_owned()));
    (condition, other, register)
        .prop_map(|(condition, other, register)| [condition, other, register].into_iter().flatten().collect())
}

fn step() -> impl Strategy<Value = String> {
    let task = prop_oneof![
        20 => (action(), keywords()).prop_map(|(action, keywords)| format!("{{{action}{keywords}}}")),
        1 => Just("{meta: flush_handlers}".to_owned()),
        1 => Just("{include_tasks: included.yml}".to_owned()),
    ];
    task.prop_recursive(2, 12, 3, |inner| {
        let part = |count| vec(inner.clone(), count).prop_map(|steps: Vec<String>| steps.join(", "));
        (part(1..4), part(0..2), part(0..2))
            .prop_map(|(block, rescue, always)| format!("{{block: [{block}], rescue: [{rescue}], always: [{always}]}}"))
    })
}

pub const INCLUDED: &str = "[{stat: {path: /b}, register: result}, {lineinfile: {path: /c, line: x}}]";

pub fn playbook() -> impl Strategy<Value = String> {
    let hosts = select(&["one", "'one,twin'", "'one,other'", "all"][..]);
    let serial = select(&["", "", "  serial: 1\n", "  serial: 2\n"][..]);
    let play = (hosts, serial, vec(step(), 1..8)).prop_map(|(hosts, serial, steps)| {
        let tasks: String = steps.iter().map(|step| format!("    - {step}\n")).collect();
        let variables = "{chosen: /a, result: {changed: false, failed: false}}";
        format!("- hosts: {hosts}\n{serial}  gather_facts: false\n  vars: {variables}\n  handlers: {HANDLERS}\n  tasks:\n{tasks}")
    });
    vec(play, 1..3).prop_map(|plays| plays.concat())
}
