//! The names that people take for facts, and that no system has.
//!
//! No table can list all facts, as each network interface is one. But where a name starts as the facts about the
//! system do, the list is complete.

use churten_source::did_you_mean;
use churten_value::Shape;

use super::words::is_among;

/// First words that no interface, connection or setting has.
const ABOUT_SYSTEM: &str = "all arch codename cpu cpus date default distribution distro family fqdn hostname inventory \
    ip kernel lsb mem memfree memory memtotal os pkg processor product release vcpus virtualization";

/// Those among them that Linux lacks.
const OF_OTHER_SYSTEMS: &str = "distribution_debug inventory_sources ip_addresses os_install_date os_installation_type \
    os_name os_product_type processor_features";

/// What follows `ansible_` in the usual variables that are no facts.
const OF_ENGINE: &str = "become become_user check_mode connection diff_mode host limit managed password play_batch \
    play_hosts play_hosts_all play_name playbook_python port python_interpreter remote_tmp role_name run_tags \
    skip_tags ssh_host ssh_port ssh_user user verbosity version";

/// `short` has no `ansible_` in front.
pub(crate) fn is_made_up(short: &str, facts: &Shape) -> bool {
    let first_word = short.split('_').next().unwrap_or(short);
    is_among(ABOUT_SYSTEM, first_word)
        && !short.contains(char::is_numeric)
        && !is_among(OF_OTHER_SYSTEMS, short)
        && names(facts).all(|fact| fact != short)
}

/// Whether `ansible_` and `short` make a variable that is no member of `ansible_facts`.
pub(crate) fn is_of_engine(short: &str) -> bool {
    is_among(OF_ENGINE, short)
}

/// The fact that a name which is made up may stand for.
pub(crate) fn meant<'a>(short: &str, facts: &'a Shape) -> Option<&'a str> {
    let is_longer = |fact: &&str| fact.starts_with(short) || fact.ends_with(&format!("_{short}"));
    let is_ending = |fact: &&str| short.ends_with(&format!("_{fact}"));
    let shortest = names(facts).filter(is_longer).min_by_key(|fact| fact.len());
    shortest.or_else(|| did_you_mean(short, names(facts))).or_else(|| names(facts).find(is_ending))
}

fn names(facts: &Shape) -> impl Iterator<Item = &str> {
    facts.fields.iter().map(|(fact, _)| fact.as_str())
}
