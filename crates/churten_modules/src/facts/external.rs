//! The facts of Puppet's `facter` and Chef's `ohai`, where they are installed.

use churten_value::{Map, json};

use super::Host;

pub fn facter(host: &Host) -> Map {
    let find = |name| host.context.find_executable_in(name, &["/opt/puppetlabs/bin"]);
    let Some(facter) = find("cfacter").or_else(|| find("facter")) else { return Map::new() };
    let run = |flags: &[&str]| host.context.program(&facter).args(flags).read();
    parse(host, run(&["--puppet", "--json"]).or_else(|| run(&["--json"])), "what facter printed is not JSON")
}

pub fn ohai(host: &Host) -> Map {
    let output = host.context.find_executable("ohai").and_then(|ohai| host.context.program(ohai).read());
    parse(host, output, "ohai gave no facts")
}

fn parse(host: &Host, output: Option<String>, complaint: &str) -> Map {
    let Some(output) = output else { return Map::new() };
    json::parse(&output).ok().and_then(|facts| facts.as_map().cloned()).unwrap_or_else(|| {
        host.context.warn(complaint);
        Map::new()
    })
}
