mod rule;

use churten_params::{Choice, Params, Returned, returns};

use crate::{CheckMode, Context, Failure, Module, Presence, Program, Reach, Success};
use rule::Rule;

/// Change one rule, chain or policy of the running firewall. Nothing is saved for the next boot.
#[derive(Params)]
#[params(mutually_exclusive(flush, policy), required_if(flush = false, chain))]
pub struct Iptables {
    /// The table.
    #[param(default = "filter", choices = ["filter", "nat", "mangle", "raw", "security"])]
    table: String,
    /// The chain.
    chain: Option<String>,
    /// Whether the rule, or without one the chain, should be there.
    #[param(default = "present")]
    state: Presence,
    /// Whether a new rule goes last or first.
    #[param(default = "append")]
    action: Placement,
    /// The place at which to insert it.
    #[param(empty_is_none)]
    rule_num: Option<String>,
    /// Which firewall to change.
    #[param(default = "ipv4")]
    ip_version: IpVersion,
    /// Remove all rules of the chain, or without one of the table.
    flush: bool,
    /// Set the chain's policy.
    #[param(choices = ["ACCEPT", "DROP", "QUEUE", "RETURN"])]
    policy: Option<String>,
    /// Make or remove the chain when the task gives no rule.
    chain_management: bool,
    /// Seconds to wait for another program that is changing the firewall.
    wait: Option<String>,
    /// Names are never looked up, so it makes no difference.
    #[param(name = "numeric")]
    _numeric: bool,
    #[param(flatten)]
    rule: Rule,
}

#[derive(Choice, PartialEq)]
enum Placement {
    Append,
    Insert,
}

#[derive(Choice, PartialEq)]
enum IpVersion {
    Ipv4,
    Ipv6,
    Both,
}

impl Module for Iptables {
    const CHECK_MODE: CheckMode = CheckMode::Full;
    const REACH: Reach = Reach::Host;
    const RETURNS: &'static [Returned] = returns! {
        /// The rule as it is given to `iptables`.
        rule: str,
        table: str,
        chain: str,
        state: str,
        ip_version: str,
        flush: bool,
        chain_management: bool,
        wait: str,
    };

    fn run(self, context: &Context) -> Result<Success, Failure> {
        let firewalls = [("iptables", IpVersion::Ipv4), ("ip6tables", IpVersion::Ipv6)];
        let mut steps = Vec::new();
        for (tool, version) in
            firewalls.iter().filter(|(_, version)| [version, &IpVersion::Both].contains(&&self.ip_version))
        {
            let tool = context.tool(tool)?.untranslated().args(["-t", &self.table]);
            let tool = tool.option("-w", self.wait.as_ref().filter(|seconds| !seconds.is_empty()));
            let words = self.rule.words(*version == IpVersion::Ipv6)?;
            let rule: Vec<_> = words.iter().map(|word| context.expand(word)).collect();
            steps.extend(self.plan(context, &tool, &rule)?);
        }
        for step in &steps {
            context.change_with_checked(step)?;
        }
        Ok(Success::new(!steps.is_empty())
            .with("rule", self.rule.words(self.ip_version == IpVersion::Ipv6)?.join(" "))
            .with("table", self.table)
            .with("chain", self.chain)
            .with("state", self.state.as_str())
            .with("ip_version", self.ip_version.as_str())
            .with("flush", self.flush)
            .with("chain_management", self.chain_management)
            .with("wait", self.wait))
    }
}

impl Iptables {
    fn plan<'a>(&self, context: &Context, tool: &Program<'a>, rule: &[String]) -> Result<Option<Program<'a>>, Failure> {
        let command = |verb: &str| tool.clone().arg(verb).args(&self.chain);
        let wanted = self.state == Presence::Present;
        if self.flush {
            return Ok(Some(command("-F")));
        }
        if let Some(policy) = &self.policy {
            let listing = command("-S").query_checked()?;
            let current =
                listing.stdout_text().lines().find(|line| line.starts_with("-P ")).map(|line| line.ends_with(policy));
            let is_set = current.ok_or_else(|| Failure::new("Can't detect current policy"))?;
            return Ok((!is_set).then(|| command("-P").arg(policy)));
        }
        if rule.is_empty() {
            let differs = command("-S").query()?.success() != wanted;
            if differs && !self.chain_management {
                context
                    .warn("The task gives no rule, and without `chain_management: true` the chain is left as it is.");
            }
            return Ok((differs && self.chain_management).then(|| command(if wanted { "-N" } else { "-X" })));
        }
        let change = match (wanted, &self.action) {
            (false, _) => command("-D"),
            (true, Placement::Append) => command("-A"),
            (true, Placement::Insert) => command("-I").args(&self.rule_num),
        };
        Ok((command("-C").args(rule).query()?.success() != wanted).then(|| change.args(rule)))
    }
}
