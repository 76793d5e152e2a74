//! Modules for accounts, services and the rest of the running system.

pub mod getent;
