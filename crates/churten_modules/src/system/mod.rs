//! Modules for accounts, services and the rest of the running system.

pub mod cron;
pub mod getent;
pub mod group;
pub mod hostname;
pub mod iptables;
pub mod services;
mod shadow_tools;
pub mod user;

/// Whether something should exist.
#[derive(churten_params::Choice, Clone, Copy, PartialEq)]
pub enum Presence {
    Absent,
    Present,
}
