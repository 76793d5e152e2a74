//! Host names to addresses.

use std::io;
use std::net::{IpAddr, ToSocketAddrs};

use crate::Context;

/// The agent is static and cannot load the host's name services, so what `/etc/hosts` lacks is asked of `getent`.
pub fn resolve(context: &Context, host: &str) -> io::Result<Vec<IpAddr>> {
    let host = host.trim_start_matches('[').trim_end_matches(']');
    let own_answer = (host, 0).to_socket_addrs().map(|addresses| addresses.map(|address| address.ip()).collect());
    own_answer.or_else(|_| ask_getent(context, host).ok_or_else(|| io::Error::other("Name or service not known")))
}

fn ask_getent(context: &Context, host: &str) -> Option<Vec<IpAddr>> {
    // Python needs no program for this, so the task's `PATH` has no say.
    let answer =
        context.program(context.find_executable_in("getent", &["/usr/bin"])?).args(["ahosts", "--", host]).read()?;
    let mut addresses: Vec<IpAddr> = answer.lines().filter_map(|line| line.split(' ').next()?.parse().ok()).collect();
    addresses.dedup();
    (!addresses.is_empty()).then_some(addresses)
}
