//! Modules for packages and their repositories.

pub mod apt;
mod dpkg;
