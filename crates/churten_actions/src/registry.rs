//! The table of builtin actions.

use crate::Action;

pub const ACTIONS: &[Action] = &[
    // Variables, conditions and the inventory
    crate::data::add_host::ACTION,
    crate::data::assert::ACTION,
    crate::data::debug::ACTION,
    crate::data::fail::ACTION,
    crate::data::group_by::ACTION,
    crate::data::include_vars::ACTION,
    crate::data::set_fact::ACTION,
    crate::data::set_stats::ACTION,
    crate::data::validate_argument_spec::ACTION,
    // Facts, packages and services
    crate::system::dnf::ACTION,
    crate::system::gather_facts::ACTION,
    crate::system::package::ACTION,
    crate::system::service::ACTION,
    // Files, programs and waiting
    crate::files::assemble::ACTION,
    crate::files::copy::ACTION,
    crate::files::fetch::ACTION,
    crate::files::template::ACTION,
    crate::files::unarchive::ACTION,
    crate::files::uri::ACTION,
    crate::programs::async_status::ACTION,
    crate::programs::pause::ACTION,
    crate::programs::raw::ACTION,
    crate::programs::reboot::ACTION,
    crate::programs::script::ACTION,
    crate::programs::wait_for_connection::ACTION,
];

/// The action of this short name.
pub fn find(name: &str) -> Option<&'static Action> {
    ACTIONS.iter().find(|action| action.name == name)
}
