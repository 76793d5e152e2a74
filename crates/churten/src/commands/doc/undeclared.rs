//! The builtin modules that have no declaration: those that the parser reads itself, and those that are not native.

use churten_params::{Kind, Param, Spec};

/// ansible-core's own module does their work, so its description is the better one where it is installed.
pub const NOT_NATIVE: [(&str, &str); 1] = [("subversion", "Check out a Subversion repository.")];

#[rustfmt::skip]
const META: [&str; 10] = [
    "clear_facts", "clear_host_errors", "end_batch", "end_host", "end_play", "end_role", "flush_handlers", "noop",
    "refresh_inventory", "reset_connection",
];

pub fn all() -> Vec<(&'static str, Spec)> {
    let spec = |doc: &str, params| Spec { doc: doc.to_owned().into(), params, ..Spec::default() };
    let file = || param("file", Kind::Str, "The file of tasks. Its name may also stand alone.").required();
    let apply = || param("apply", Kind::Dict(None), "Keywords for the included tasks, such as `tags` or `become`.");
    let rescuable = param("rescuable", Kind::Bool, "Fail the task, and not the run, if the role cannot be loaded.");
    let of_include_role = [of_role(), vec![apply(), rescuable.with_default(true.into())]].concat();
    let playbook = param("free_form", Kind::Str, "The playbook's file or full name, which stands alone.").required();
    let step = param("free_form", Kind::Str, "What to do, which stands alone.").required();
    let step = Param { choices: Some(META.map(Into::into).into()), ..step };
    let mut all = vec![
        ("import_playbook", spec("Put another playbook's plays here. It stands among plays.", vec![playbook])),
        ("import_role", spec("Put a role's tasks here when the playbook is read.", of_role())),
        ("import_tasks", spec("Put a file's tasks here when the playbook is read.", vec![file()])),
        ("include_role", spec("Load a role when a host gets here, and run it.", of_include_role)),
        ("include_tasks", spec("Load a file of tasks when a host gets here, and run them.", vec![file(), apply()])),
        ("meta", spec("Steer the run itself.", vec![step])),
    ];
    let note = "It is not native: ansible-core must be installed to run it, and to list its parameters.";
    all.extend(NOT_NATIVE.map(|(name, about)| (name, spec(&format!("{about}\n\n{note}"), Vec::new()))));
    all
}

fn of_role() -> Vec<Param> {
    let entry = |name, doc| param(name, Kind::Str, doc).with_default("main".into());
    let switch = |name, doc| param(name, Kind::Bool, doc);
    vec![
        Param { aliases: vec!["role".into()], ..param("name", Kind::Str, "The role.").required() },
        entry("tasks_from", "The file to read in its `tasks`."),
        entry("vars_from", "The file to read in its `vars`."),
        entry("defaults_from", "The file to read in its `defaults`."),
        entry("handlers_from", "The file to read in its `handlers`."),
        switch("public", "Let the rest of the play see its variables. By default only an import does."),
        switch("allow_duplicates", "Run it even if it has run with the same parameters.").with_default(true.into()),
        switch("rolespec_validate", "Hold its variables against its argument spec.").with_default(true.into()),
    ]
}

fn param(name: &str, kind: Kind, doc: &'static str) -> Param {
    Param { doc: doc.into(), ..Param::new(name, kind) }
}
