//! Modules for packages and their repositories.

pub mod apt;
pub mod apt_key;
pub mod apt_repository;
pub mod deb822_repository;
pub mod debconf;
mod dpkg;
pub mod dpkg_selections;
pub mod package_facts;
pub mod pip;
pub mod yum_repository;
