//! Names that variables should not have.

use std::sync::LazyLock;

use churten_source::{Diagnostic, notices};
use churten_value::Map;
use foldhash::HashSet;

/// Keywords, and the globals of templates.
const RESERVED: &str = "action always any_errors_fatal args async async_val become become_exe become_flags \
    become_method become_user block changed_when check_mode collections connection cycler debugger delay \
    delegate_facts delegate_to dict diff environment fact_path failed_when force_handlers gather_facts gather_timeout \
    handlers hosts ignore_errors ignore_unreachable joiner lipsum local_action lookup loop loop_control loop_with \
    max_fail_percentage module_defaults name namespace no_log notify now omit order poll port post_tasks pre_tasks q \
    query range register remote_user rescue retries roles run_once serial strategy tags tasks throttle timeout undef \
    until validate_argspec vars_files vars_prompt when with_";

static NAMES: LazyLock<HashSet<&str>> = LazyLock::new(|| RESERVED.split(' ').collect());

/// Warns about each of `vars` that has a reserved name.
pub fn warn_if_reserved(vars: &Map) {
    let warn = |name: &str| {
        let warning = Diagnostic::warning(format!("Found variable using reserved name '{name}'."));
        notices::warn(warning.at(vars.key_span(name)));
    };
    // A large map, which many hosts may share, is not read through.
    if vars.len() > NAMES.len() {
        RESERVED.split(' ').filter(|name| vars.contains_key(name)).for_each(warn);
    } else {
        vars.names().filter(|name| NAMES.contains(name)).for_each(warn);
    }
}
