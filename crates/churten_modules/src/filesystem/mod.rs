//! The modules that look at and change files.

pub mod assemble;
pub mod blockinfile;
pub mod copy;
mod document;
mod edit;
pub mod file;
pub mod find;
pub mod known_hosts;
pub mod lineinfile;
mod media_type;
pub mod replace;
pub mod slurp;
pub mod stat;
pub mod tempfile;
pub mod unarchive;
