//! Modules for accounts, services and the rest of the running system.

mod busybox;
pub mod cron;
pub mod getent;
pub mod group;
pub mod hostname;
pub mod iptables;
pub mod services;
mod shadow_tools;
pub mod user;
