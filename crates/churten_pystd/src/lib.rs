//! The behaviour of Python's standard library that playbooks rely on.
//!
//! A regular expression, a shell-like word list or a path in a playbook means what Python makes of it. Each module
//! here is named after its Python counterpart and gives the same answers.

pub mod ast;
pub mod codec;
pub mod configparser;
pub mod csv;
pub mod fnmatch;
pub mod glob;
pub mod int_set;
pub mod ntpath;
pub mod path;
pub mod pwd;
pub mod random;
pub mod re;
pub mod shlex;
pub mod strptime;
pub mod text;
pub mod textwrap;
pub mod time;
pub mod urllib;
