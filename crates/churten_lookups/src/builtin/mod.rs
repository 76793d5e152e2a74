//! The lookups of `ansible.builtin`.

mod config;
mod csvfile;
mod dict;
mod env;
mod file;
mod fileglob;
mod first_found;
mod indexed_items;
mod ini;
mod inventory_hostnames;
mod items;
mod lines;
mod list;
mod nested;
mod password;
mod pipe;
mod random_choice;
mod sequence;
mod subelements;
mod template;
mod together;
mod unvault;
mod url;
mod varnames;
mod vars;

pub const ALL: &[crate::Declaration] = &[
    config::LOOKUP,
    csvfile::LOOKUP,
    dict::LOOKUP,
    env::LOOKUP,
    file::LOOKUP,
    fileglob::LOOKUP,
    first_found::LOOKUP,
    indexed_items::LOOKUP,
    ini::LOOKUP,
    inventory_hostnames::LOOKUP,
    items::LOOKUP,
    lines::LOOKUP,
    list::LOOKUP,
    nested::LOOKUP,
    password::LOOKUP,
    pipe::LOOKUP,
    random_choice::LOOKUP,
    sequence::LOOKUP,
    subelements::LOOKUP,
    template::LOOKUP,
    together::LOOKUP,
    unvault::LOOKUP,
    url::LOOKUP,
    varnames::LOOKUP,
    vars::LOOKUP,
];
