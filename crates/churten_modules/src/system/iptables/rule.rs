//! The matches and the target of a rule, and their spelling on the command line.

use churten_params::{Choice, Params};

use crate::Failure;

#[derive(Params)]
#[params(
    mutually_exclusive(set_dscp_mark, set_dscp_mark_class),
    required_by(set_dscp_mark, jump),
    required_by(set_dscp_mark_class, jump)
)]
#[params(required_if(jump = "TEE", gateway), required_if(jump = "tee", gateway))]
pub struct Rule {
    /// The protocol. Here and below, a leading `!` inverts the test.
    protocol: Option<String>,
    /// The source address or network.
    source: Option<String>,
    /// The destination address or network.
    destination: Option<String>,
    /// A range of source addresses.
    src_range: Option<String>,
    /// A range of destination addresses.
    dst_range: Option<String>,
    /// The source port or range.
    source_port: Option<String>,
    /// The destination port or range.
    destination_port: Option<String>,
    /// Several destination ports or ranges.
    #[param(default = [])]
    destination_ports: Vec<String>,
    /// The interface that the packet came in on.
    in_interface: Option<String>,
    /// The interface that the packet goes out on.
    out_interface: Option<String>,
    /// Match extensions to load.
    #[param(default = [])]
    r#match: Vec<String>,
    /// The TCP flags to look at, and those that must be set.
    tcp_flags: Option<TcpFlags>,
    /// Whether the packet must, or must not, open a TCP connection.
    #[param(default = "ignore")]
    syn: Syn,
    /// The states of the connection.
    #[param(default = [])]
    ctstate: Vec<String>,
    /// The ICMP type.
    icmp_type: Option<String>,
    /// Match the second and later fragments.
    fragment: Option<String>,
    /// The name of an IP set.
    #[param(empty_is_none)]
    match_set: Option<String>,
    /// What to look up in the set.
    #[param(choices = ["src", "dst", "src,dst", "dst,src", "src,src", "dst,dst"])]
    match_set_flags: Option<String>,
    /// The highest average rate, such as `5/minute`.
    limit: Option<String>,
    /// How many packets may come before `limit` applies.
    limit_burst: Option<String>,
    /// The user who sent the packet.
    uid_owner: Option<String>,
    /// The group that sent the packet.
    gid_owner: Option<String>,
    /// The target.
    jump: Option<String>,
    /// A chain to go on in, without coming back.
    goto: Option<String>,
    /// Where the `TEE` target sends its copies.
    gateway: Option<String>,
    /// The prefix for the `LOG` target.
    log_prefix: Option<String>,
    /// The level for the `LOG` target.
    #[param(choices = [
        "0", "1", "2", "3", "4", "5", "6", "7", "emerg", "alert", "crit", "error", "warning", "notice", "info", "debug",
    ])]
    log_level: Option<String>,
    /// The new destination, for `DNAT`.
    to_destination: Option<String>,
    /// The new source, for `SNAT`.
    to_source: Option<String>,
    /// The new port or range, for `REDIRECT` and `MASQUERADE`.
    to_ports: Option<String>,
    /// The DSCP value to set.
    set_dscp_mark: Option<String>,
    /// The DSCP class to set.
    set_dscp_mark_class: Option<String>,
    /// The error that `REJECT` answers with.
    reject_with: Option<String>,
    /// The starting values of the rule's counters.
    set_counters: Option<String>,
    /// A comment to keep with the rule.
    comment: Option<String>,
}

#[derive(Params)]
struct TcpFlags {
    /// The flags to look at.
    flags: Option<Vec<String>>,
    /// Those of them that must be set.
    flags_set: Option<Vec<String>>,
}

#[derive(Choice, PartialEq)]
enum Syn {
    Ignore,
    Match,
    Negate,
}

/// A command line in the making, which loads each match extension once.
#[derive(Default)]
struct Words {
    words: Vec<String>,
    loaded: Vec<String>,
    /// The first option whose value is empty.
    unfilled: Option<String>,
}

impl Words {
    fn option(&mut self, flag: &str, value: Option<&String>) {
        let Some(value) = value else { return };
        if value.is_empty() {
            self.unfilled.get_or_insert_with(|| flag.to_owned());
        }
        let (negation, value) = value.strip_prefix('!').map_or((None, value.as_str()), |rest| (Some("!"), rest));
        self.words.extend(negation.into_iter().chain([flag, value]).map(str::to_owned));
    }

    fn options(&mut self, options: &[(&str, &Option<String>)]) {
        options.iter().for_each(|(flag, value)| self.option(flag, value.as_ref()));
    }

    /// Options that belong to a match extension.
    fn extension(&mut self, name: &str, options: &[(&str, &Option<String>)]) {
        if options.iter().any(|(_, value)| value.is_some()) {
            self.load(name);
        }
        self.options(options);
    }

    fn load(&mut self, name: &str) {
        if !self.loaded.iter().any(|loaded| loaded == name) {
            self.loaded.push(name.to_owned());
            self.words.extend(["-m".to_owned(), name.to_owned()]);
        }
    }
}

impl Rule {
    /// The order is Ansible's, since the kernel compares the matches of two rules in order.
    pub fn words(&self, is_ipv6: bool) -> Result<Vec<String>, Failure> {
        let mut words = Words::default();
        let listed = |items: &[String]| (!items.is_empty()).then(|| items.join(","));
        words.options(&[("-p", &self.protocol), ("-s", &self.source), ("-d", &self.destination)]);
        self.r#match.iter().for_each(|name| words.load(name));
        if let Some(TcpFlags { flags: Some(examined), flags_set: Some(set) }) = &self.tcp_flags {
            words.words.extend(["--tcp-flags".to_owned(), examined.join(","), set.join(",")]);
        }
        words.option("-j", self.target()?.as_ref());
        words.option(
            "--gateway",
            self.gateway.as_ref().filter(|_| self.jump.as_ref().is_some_and(|jump| jump.eq_ignore_ascii_case("tee"))),
        );
        words.options(&[
            ("--log-prefix", &self.log_prefix),
            ("--log-level", &self.log_level),
            ("--to-destination", &self.to_destination),
        ]);
        words.extension("multiport", &[("--dports", &listed(&self.destination_ports))]);
        words.options(&[
            ("--to-source", &self.to_source),
            ("-g", &self.goto),
            ("-i", &self.in_interface),
            ("-o", &self.out_interface),
        ]);
        words.options(&[("-f", &self.fragment), ("-c", &self.set_counters), ("--source-port", &self.source_port)]);
        words.options(&[("--destination-port", &self.destination_port), ("--to-ports", &self.to_ports)]);
        words.options(&[("--set-dscp", &self.set_dscp_mark), ("--set-dscp-class", &self.set_dscp_mark_class)]);
        words.words.extend((self.syn == Syn::Negate).then(|| "!".to_owned()));
        words.words.extend((self.syn != Syn::Ignore).then(|| "--syn".to_owned()));
        self.add_extensions(&mut words, &listed(&self.ctstate));
        words.option(
            "-j",
            self.reject_with.as_ref().filter(|_| self.jump.is_none()).map(|_| "REJECT".to_owned()).as_ref(),
        );
        words.options(&[
            ("--reject-with", &self.reject_with),
            (if is_ipv6 { "--icmpv6-type" } else { "--icmp-type" }, &self.icmp_type),
        ]);
        words.extension("comment", &[("--comment", &self.comment)]);
        match words.unfilled {
            None => Ok(words.words),
            Some(flag) => Err(Failure::new(format!(
                "The value for `{flag}` is empty. To make the rule without it, leave the parameter out or give `omit`."
            ))),
        }
    }

    fn add_extensions(&self, words: &mut Words, states: &Option<String>) {
        let loads = |name: &str| self.r#match.iter().any(|loaded| loaded == name);
        if loads("state") && !loads("conntrack") {
            words.option("--state", states.as_ref());
        } else {
            words.extension("conntrack", &[("--ctstate", states)]);
        }
        if self.src_range.iter().chain(&self.dst_range).any(|range| !range.is_empty()) {
            words.extension("iprange", &[("--src-range", &self.src_range), ("--dst-range", &self.dst_range)]);
        }
        words.extension("set", &[("--match-set", &self.match_set)]);
        words.words.extend(self.match_set.as_ref().and(self.match_set_flags.clone()));
        words.extension("limit", &[("--limit", &self.limit), ("--limit-burst", &self.limit_burst)]);
        words.extension("owner", &[("--uid-owner", &self.uid_owner), ("--gid-owner", &self.gid_owner)]);
    }

    fn target(&self) -> Result<Option<String>, Failure> {
        let logs = self.log_prefix.is_some() || self.log_level.is_some();
        match self.jump.as_deref() {
            None if logs => Ok(Some("LOG".to_owned())),
            Some(other) if logs && other != "LOG" => Err(Failure::new("`log_prefix` and `log_level` need `jump: LOG`")),
            _ => Ok(self.jump.clone()),
        }
    }
}
