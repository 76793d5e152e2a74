//! `docs/modules.md` lists what is native. `UPDATE_DOCS=1` rewrites its table.

use churten_modules::{CheckMode, Declaration, declaration, names};

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/modules.md");
const HEADING: &str = "| Module | What it does | Check mode |\n|---|---|---|\n";

fn declarations() -> Vec<Declaration> {
    let mut all: Vec<_> = names().iter().filter_map(|name| declaration(name)).collect();
    all.sort_by_key(|module| module.name);
    all
}

fn row(module: &Declaration) -> String {
    let summary = module.spec.doc.split("\n\n").next().unwrap_or_default().replace('\n', " ");
    let check_mode = match module.check_mode {
        CheckMode::Full => "full",
        CheckMode::Partial => "partial",
        CheckMode::None => "skipped",
    };
    format!(
        "| `{}` | {} | {check_mode} |\n",
        module.name,
        summary.split_inclusive(". ").next().unwrap_or_default().trim()
    )
}

#[test]
fn the_table_of_native_modules_is_current() {
    let page = std::fs::read_to_string(PAGE).unwrap();
    let (before, rest) = page.split_once(HEADING).unwrap();
    let after = &rest[rest.find("\n#").unwrap()..];
    let current = format!("{before}{HEADING}{}{after}", declarations().iter().map(row).collect::<String>());
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(PAGE, current).unwrap();
    } else {
        assert!(page == current, "docs/modules.md is out of date: run `UPDATE_DOCS=1 cargo test -p churten_modules`");
    }
}

#[test]
fn every_module_and_parameter_is_documented() {
    for module in declarations() {
        assert!(!module.spec.doc.is_empty(), "{} has no doc comment", module.name);
        for param in module.spec.params.iter().filter(|param| !param.name.starts_with('_')) {
            assert!(!param.doc.is_empty(), "`{}` of {} has no doc comment", param.name, module.name);
        }
    }
}
