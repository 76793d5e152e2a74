//! The inventory in each format that it can also be read from, and as a tree.

use std::collections::{HashMap, HashSet};

use churten_inventory::{GroupId, HostId};
use churten_source::limits::Limit;
use churten_source::{Diagnostic, Result};
use churten_value::{Map, Value, json, map};
use churten_yaml::DumpOptions;

use super::view::View;

/// Groups with several parents are drawn once for each, so a small inventory can have an enormous tree.
static GRAPH_LINES: Limit = Limit::new("lines in an inventory's graph", "CHURTEN_MAX_GRAPH_LINES", 10_000_000);

#[derive(Clone, Copy)]
pub enum Format {
    Json,
    Yaml,
    Toml,
}

/// One pass over the groups. A host's variables are written where it is first met.
struct Listing<'a> {
    view: &'a View<'a>,
    within_limit: HashSet<HostId>,
    seen_hosts: HashSet<HostId>,
    seen_groups: HashSet<GroupId>,
}

impl Format {
    pub fn listing(self, view: &View) -> Result<String> {
        let within_limit = view.inventory.select(&["all"])?.into_iter().collect();
        let mut listing = Listing { view, within_limit, seen_hosts: HashSet::new(), seen_groups: HashSet::new() };
        let data = match self {
            Self::Json => listing.as_script_output()?,
            Self::Yaml => without_empty(map! { "all" => listing.nested(GroupId::ALL)? }),
            Self::Toml => {
                let mut tables = Map::new();
                listing.add_tables(GroupId::ALL, &mut tables)?;
                tables
            }
        };
        self.serialize(&data.into())
    }

    pub fn serialize(self, data: &Value) -> Result<String> {
        match self {
            Self::Json => Ok(json::to_string(data, &json::Style::READABLE)),
            Self::Yaml => {
                let mut options = DumpOptions::block(2);
                options.layout.allow_unicode = true;
                churten_yaml::dump(data, &options)
            }
            Self::Toml => match to_toml(&data.decrypted()?, "the inventory")? {
                toml::Value::Table(table) => Ok(table.to_string()),
                other => Ok(other.to_string()),
            },
        }
    }
}

impl Listing<'_> {
    fn as_script_output(&self) -> Result<Map> {
        let inventory = self.view.inventory;
        let mut groups = Map::new();
        for group in inventory.groups() {
            let hosts: Value = self.hosts_of(group).map(|host| inventory.host(host).name()).collect();
            let vars = mark_untrusted(&self.view.exported_vars(group)?.into());
            let body = without_empty(map! { "hosts" => hosts, "children" => self.children_of(group), "vars" => vars });
            groups.insert(inventory.group(group).name(), body);
        }
        let mut hostvars = Map::new();
        for &host in &self.within_limit {
            hostvars.insert(inventory.host(host).name(), mark_untrusted(&self.view.host_vars(host)?.into()));
        }
        let meta = map! { "hostvars" => without_empty(hostvars), "profile" => "inventory_legacy" };
        Ok(without_empty(groups).with("_meta", meta))
    }

    fn nested(&mut self, group: GroupId) -> Result<Map> {
        let inventory = self.view.inventory;
        let mut children = Map::new();
        for &child in inventory.group(group).children() {
            let is_first = self.seen_groups.insert(child);
            let body = if is_first { self.nested(child)? } else { Map::new() };
            if !is_first || !body.is_empty() {
                children.insert(inventory.group(child).name(), body);
            }
        }
        let (hosts, vars) = (self.hosts_with_vars(group)?, self.view.exported_vars(group)?);
        Ok(without_empty(map! { "children" => children, "hosts" => hosts, "vars" => vars }))
    }

    fn add_tables(&mut self, id: GroupId, tables: &mut Map) -> Result<()> {
        let group = self.view.inventory.group(id);
        tables.insert(group.name(), Value::None);
        for &child in group.children() {
            if self.seen_groups.insert(child) {
                self.add_tables(child, tables)?;
            }
        }
        let children = if id == GroupId::ALL { Value::None } else { self.children_of(id) };
        let (hosts, vars) = (self.hosts_with_vars(id)?, self.view.exported_vars(id)?);
        match without_empty(map! { "children" => children, "hosts" => hosts, "vars" => vars }) {
            body if body.is_empty() => tables.remove(group.name()),
            body => tables.insert(group.name(), body),
        };
        Ok(())
    }

    fn children_of(&self, group: GroupId) -> Value {
        let inventory = self.view.inventory;
        inventory.group(group).children().iter().map(|&child| inventory.group(child).name()).collect()
    }

    fn hosts_of(&self, group: GroupId) -> impl Iterator<Item = HostId> {
        self.view
            .inventory
            .own_hosts(group)
            .filter(move |host| group != GroupId::ALL && self.within_limit.contains(host))
    }

    fn hosts_with_vars(&mut self, group: GroupId) -> Result<Map> {
        let mut hosts = Map::new();
        for host in self.hosts_of(group).collect::<Vec<_>>() {
            let vars = if self.seen_hosts.insert(host) { self.view.host_vars(host)? } else { Map::new() };
            hosts.insert(self.view.inventory.host(host).name(), vars);
        }
        Ok(hosts)
    }
}

pub fn graph(view: &View, top: GroupId, with_vars: bool) -> Result<String> {
    GRAPH_LINES.check(least_lines(view, top, &mut HashMap::new()))?;
    let mut graph = Graph { view, with_vars, lines: Vec::new() };
    graph.group(top, 0)?;
    Ok(graph.lines.join("\n"))
}

/// A group is drawn under each of its parents, so a small inventory can have a huge graph.
fn least_lines(view: &View, id: GroupId, known: &mut HashMap<GroupId, usize>) -> usize {
    if let Some(lines) = known.get(&id) {
        return *lines;
    }
    let own = 1 + view.inventory.own_hosts(id).filter(|_| id != GroupId::ALL).count();
    let children = view.inventory.group(id).children().iter();
    let lines = children.fold(own, |lines, &child| lines.saturating_add(least_lines(view, child, known)));
    known.insert(id, lines);
    lines
}

struct Graph<'a> {
    view: &'a View<'a>,
    with_vars: bool,
    lines: Vec<String>,
}

impl Graph<'_> {
    fn group(&mut self, id: GroupId, depth: usize) -> Result<()> {
        let view = self.view;
        let group = view.inventory.group(id);
        self.line(depth, &format!("@{}:", group.name()))?;
        group.children().iter().try_for_each(|&child| self.group(child, depth + 1))?;
        for host in view.inventory.own_hosts(id).filter(|_| id != GroupId::ALL) {
            self.line(depth + 1, view.inventory.host(host).name())?;
            self.vars(depth + 2, || view.host_vars(host))?;
        }
        self.vars(depth + 1, || view.group_vars(id))
    }

    fn vars(&mut self, depth: usize, vars: impl FnOnce() -> Result<Map>) -> Result<()> {
        let vars = if self.with_vars { vars()? } else { Map::new() };
        let mut entries: Vec<_> = vars.iter().collect();
        entries.sort_by_cached_key(|(name, _)| name.to_text());
        entries.into_iter().try_for_each(|(name, value)| self.line(depth, &format!("{{{name} = {value}}}")))
    }

    fn line(&mut self, depth: usize, text: &str) -> Result<()> {
        self.lines.push(format!("{}{}{text}", "  |".repeat(depth), if depth > 0 { "--" } else { "" }));
        GRAPH_LINES.check(self.lines.len())
    }
}

fn without_empty(mut map: Map) -> Map {
    map.retain(|_, value| value.is_truthy());
    map
}

/// So that a string which may not be a template is still none when the output is read as an inventory.
fn mark_untrusted(value: &Value) -> Value {
    match value {
        Value::Str(text) if !text.is_trusted() => map! { "__ansible_unsafe" => text }.into(),
        Value::List(list) => list.iter().map(mark_untrusted).collect(),
        Value::Map(map) => map.iter().map(|(key, value)| (key, mark_untrusted(value))).collect::<Map>().into(),
        other => other.clone(),
    }
}

fn to_toml(value: &Value, name: &str) -> Result<toml::Value> {
    let unwritable = || Diagnostic::error(format!("TOML cannot hold `{name}`, which is {}", value.describe()));
    Ok(match value {
        Value::Bool(flag) => (*flag).into(),
        Value::Int(number) => (*number).into(),
        Value::Float(number) => (*number).into(),
        Value::Str(text) => text.as_str().into(),
        Value::Date(_) | Value::DateTime(_) => {
            toml::Value::Datetime(value.to_string().parse().map_err(|_| unwritable())?)
        }
        Value::List(list) => toml::Value::Array(list.iter().map(|item| to_toml(item, name)).collect::<Result<_>>()?),
        Value::Map(map) => {
            let entry = |(key, value): (&Value, _)| Ok((key.to_string(), to_toml(value, &key.to_text())?));
            toml::Value::Table(map.iter().map(entry).collect::<Result<_>>()?)
        }
        Value::None | Value::BigInt(_) | Value::Vault(_) => return Err(unwritable().help("use JSON or YAML")),
    })
}
