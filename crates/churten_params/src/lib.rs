//! Declares the parameters and results of modules and actions, and validates arguments against them.
//!
//! A declaration is data ([`Spec`]), written once with `#[derive(Params)]` or read from a role's `argument_specs`.
//! Validation, `doc` and `check` all read it. This crate knows no module.
//!
//! ```
//! use churten_params::{Choice, Params};
//!
//! /// Keep one line in a text file.
//! #[derive(Params)]
//! #[params(mutually_exclusive(regexp, search_string), required_if(state = "present", line))]
//! struct LineInFile {
//!     /// The file to change.
//!     #[param(alias = "dest", alias = "name")]
//!     path: std::path::PathBuf,
//!     #[param(default = "present")]
//!     state: State,
//!     line: Option<String>,
//!     regexp: Option<String>,
//!     search_string: Option<String>,
//!     backup: bool,
//! }
//!
//! #[derive(Choice)]
//! enum State {
//!     Absent,
//!     Present,
//! }
//!
//! assert!(LineInFile::spec().param("dest").is_some_and(|path| path.required));
//! ```
//!
//! A field is required unless it is an `Option`, has a default, or is a `bool` (which defaults to false).
//! [`ParamType`] lists the types a field can have.
//!
//! | On a field, `#[param(...)]` | Meaning |
//! |---|---|
//! | `name = "with-dash"` | The name, where it is not the field's |
//! | `alias = "dest"` | Another name; repeat it for more |
//! | `default = "x"`, `= 5`, `= true`, `= ["a"]`, `= []` | The default, converted like an argument |
//! | `choices = ["a", "b"]` | The allowed values, where an enum would not earn its place |
//! | `required` | For a `bool` or `Option` that must be given |
//! | `empty_is_none` | For an `Option` of text or a path that Ansible ignores when it is empty |
//! | `no_log` | The value is a secret |
//! | `flatten` | The field is another `Params` struct, whose parameters join these |
//!
//! | On the struct, `#[params(...)]` | Meaning |
//! |---|---|
//! | `mutually_exclusive(a, b)` | At most one |
//! | `required_together(a, b)` | All or none |
//! | `required_one_of(a, b)` | At least one |
//! | `required_if(key = "value", a, b)` | All of them when `key` has that value |
//! | `required_if_any(key = true, a, b)` | One of them when `key` has that value |
//! | `required_by(key, a, b)` | All of them when `key` is given |
//!
//! A choice is its variant's name in snake case, or `#[choice(name = "build-dep")]`.

mod convert;
mod field;
mod mode;
mod problem;
mod returns;
mod rule;
pub mod size;
mod spec;
mod spec_from_value;
mod text_to_map;
mod validate;

pub use churten_params_derive::{Choice, Params};
#[doc(hidden)]
pub use churten_value::{Map, Value};
pub use field::{ParamType, Params};
#[doc(hidden)]
pub use field::{list_value, read_field, read_field_unless_empty};
pub use mode::{
    MODE_PARAMETERS, RawMode, decimal_mode_problem, intended_octal_mode, is_written_in_octal, with_octal_modes_as_text,
};
pub use problem::{Problem, ProblemKind};
pub use returns::{Form, Returned};
pub use rule::Rule;
pub use spec::{Kind, Param, Spec};
pub use validate::{Deprecation, ExpandPath, Validated};
