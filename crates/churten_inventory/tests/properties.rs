//! Properties of the parsers and of the caches. What each format means is in the `inventory-*` cases of
//! `tests/commands`.

use std::sync::Arc;

use churten_config::Config;
use churten_events::{Event, Reporter};
use churten_inventory::{Change, ForeignPlugins, HostId, Inventory, Sources, Templating};
use churten_loader::{Loader, Plugin, PythonSite};
use churten_source::{Diagnostic, Result, notices};
use churten_value::{Map, Text, Value};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// Stands for all that a static inventory does not need.
struct Absent;

impl Templating for Absent {
    fn expression(&self, _: &Text, _: &Map) -> Result<Value> {
        Err(Diagnostic::error("no templates"))
    }

    fn condition(&self, _: &Value, _: &Map) -> Result<bool> {
        Err(Diagnostic::error("no templates"))
    }

    fn render(&self, _: &Value, _: &Map) -> Result<Option<Value>> {
        Err(Diagnostic::error("no templates"))
    }

    fn cached_facts(&self, _: &str) -> Option<Map> {
        None
    }
}

impl ForeignPlugins for Absent {
    fn parse(&self, _: &Plugin, _: &str, _: &[String], _: bool, _: &mut Inventory) -> Result<bool> {
        Ok(false)
    }
}

impl Reporter for Absent {
    fn report(&self, _: &Event) {}
}

struct HostsFile {
    file: tempfile::NamedTempFile,
    sources: Sources,
}

impl HostsFile {
    fn new(text: &str) -> Self {
        let file = tempfile::Builder::new().suffix(".ini").tempfile().expect("a temporary file");
        std::fs::write(&file, text).expect("a writable file");
        let sources = Sources {
            loader: Arc::new(Loader::new(Arc::new(Config::default()), PythonSite::default).expect("a loader")),
            names: vec![file.path().display().to_string()],
            extra_vars: Map::new(),
            templating: Arc::new(Absent),
            foreign: Arc::new(Absent),
            reporter: Arc::new(Absent),
        };
        Self { file, sources }
    }

    fn load(&self) -> (Inventory, Vec<Diagnostic>) {
        notices::capture(|| self.sources.load(true).expect("an unreadable source is only a warning"))
    }
}

#[test]
fn the_hosts_of_a_range_keep_their_own_variables() {
    let (inventory, _) = HostsFile::new("h2 a=old b=kept\nh[1:4] a=new\nh3 a=last").load();
    let variables = |&host| ["a", "b"].map(|name| inventory.host(host).vars().get_str(name).map_or("", |text| text));
    let found: Vec<_> = inventory.hosts().iter().map(variables).collect();
    assert_eq!(found, [["new", "kept"], ["new", ""], ["last", ""], ["new", ""]]);
}

fn literals() -> impl Strategy<Value = Value> {
    let scalar = prop_oneof![
        Just(Value::None),
        any::<bool>().prop_map(Value::from),
        any::<i64>().prop_map(Value::from),
        prop::num::f64::NORMAL.prop_map(Value::from),
        ".{0,8}".prop_map(Value::from),
    ];
    scalar.prop_recursive(3, 12, 4, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..4).prop_map(Value::from),
            prop::collection::vec(("[a-z]{1,3}", inner), 0..4).prop_map(|pairs| Map::from_iter(pairs).into()),
        ]
    })
}

fn changes() -> impl Strategy<Value = Change> {
    let groups = || prop::collection::vec("g[0-4]".prop_map(Text::from), 0..3);
    let host = HostId::IMPLICIT_LOCALHOST;
    prop_oneof![
        ("h[0-5]", groups()).prop_map(|(name, groups)| Change::AddHost { name: name.into(), groups, vars: Map::new() }),
        ("g[0-4]", groups()).prop_map(move |(group, parents)| Change::AddToGroup {
            host,
            group: group.into(),
            parents
        }),
    ]
}

/// Everything that an inventory caches.
fn derived(inventory: &Inventory) -> String {
    let groups: Vec<_> = inventory.hosts().iter().map(|&host| inventory.groups_of(host)).collect();
    format!("{:?} {groups:?} {:?}", inventory.groups_variable(), inventory.select(&["all"]))
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_literal_reads_back_as_its_value(value in literals()) {
        let (inventory, warnings) = HostsFile::new(&format!("[all:vars]\nx={}\n", value.repr())).load();
        prop_assert_eq!(warnings, []);
        let read = inventory.group(churten_inventory::GroupId::ALL).vars().get("x").map(Value::repr);
        prop_assert_eq!(read, Some(value.repr()));
    }

    #[test]
    fn any_file_is_read_or_has_its_fault_located(text in r#"([\[\]:=#'"\\ ,({é0-2a\n-]|:vars|:children){0,30}"#) {
        let (_, warnings) = HostsFile::new(&text).load();
        for failure in warnings.iter().filter(|warning| warning.message.starts_with("Failed")) {
            prop_assert!(failure.span.is_some(), "{failure}");
        }
    }

    #[test]
    fn any_pattern_selects_each_host_at_most_once(pattern in r"([\[\]:,!&~*é01 -]|web|all){0,10}") {
        let (inventory, _) = HostsFile::new("[web]\nweb[0:3]\n[web1]\nweb1\n").load();
        let mut hosts = notices::capture(|| inventory.select(&[pattern])).0.unwrap_or_default();
        hosts.sort();
        prop_assert!(hosts.windows(2).all(|pair| pair[0] != pair[1]));
    }

    #[test]
    fn reading_between_changes_leaves_nothing_stale(changes in prop::collection::vec(changes(), 0..12)) {
        let file = HostsFile::new("h0\n[g0]\nh1\n[g1:children]\ng0\n");
        let (mut read, mut unread) = (file.load().0, file.load().0);
        read.set_limit("g1,h2")?;
        unread.set_limit("g1,h2")?;
        for change in changes {
            notices::capture(|| derived(&read));
            prop_assert_eq!(read.apply(change.clone()), unread.apply(change));
        }
        prop_assert_eq!(notices::capture(|| derived(&read)).0, notices::capture(|| derived(&unread)).0);
    }
}

#[test]
fn a_refresh_keeps_ids_and_what_tasks_added() -> Result<()> {
    let hosts = HostsFile::new("gone\nkept\n");
    let (mut before, _) = hosts.load();
    let (gone, kept) = (before.hosts()[0], before.hosts()[1]);
    before.apply(Change::AddHost { name: "added".into(), groups: vec!["new".into()], vars: Map::new() })?;
    before.apply(Change::AddToGroup { host: gone, group: "new".into(), parents: Vec::new() })?;
    std::fs::write(&hosts.file, "fresh\nkept\n").expect("a writable file");

    let after = hosts.sources.refresh(&before)?;
    assert_eq!(after.find_host("kept"), Some(kept));
    assert!(!after.host(gone).is_present());
    assert_eq!(
        format!("{:?}", after.groups_variable()),
        "{'all': ['added', 'fresh', 'kept'], 'ungrouped': ['fresh', 'kept'], 'new': ['added']}"
    );
    Ok(())
}
