//! What the walk remembers from one play to the next.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;

use churten_inventory::HostId;
use churten_playbook::{Memory, Task};
use churten_value::Value;
use churten_vars::HostScope;
use foldhash::{HashMap, HashSet};

use super::visits::Visits;
use crate::model::session::Session;

pub(super) struct Walker<'a> {
    pub session: &'a Session,
    pub memory: &'a Memory,
    pub visits: Visits,
    /// The texts of the tasks that have an `include_role`, and may have it within a loop.
    pub role_includers: Vec<&'a str>,
    /// The fixed ends of the templates that name imported playbooks. One that fits may come after any other play.
    pub import_endings: Vec<String>,
    /// For each role that has been met, one of its tasks and the variables there.
    pub roles: BTreeMap<OsString, (Arc<Task>, HostScope)>,
    /// Those of them that a play has used which is no test.
    pub roles_outside_tests: HashSet<PathBuf>,
    /// What tells a host from the others of its groups, by playbook directory.
    pub host_traits: HashMap<(PathBuf, HostId), u64>,
    /// The playbook directories, hosts and `vars_files` whose variables have been checked.
    pub checked_scopes: HashSet<(PathBuf, Option<HostId>, Vec<Value>)>,
}
