//! Modules for packages and their repositories.

pub mod apt;
pub mod apt_key;
pub mod apt_repository;
pub mod deb822_repository;
pub mod debconf;
pub mod dnf;
mod dpkg;
pub mod dpkg_selections;
mod openpgp;
pub mod package_facts;
pub mod pip;
mod rpm;
pub mod rpm_key;
pub mod yum_repository;
