//! The rules, one to a file: its page of the manual, its messages, and what decides them.

pub(crate) mod decimal_mode;
pub(crate) mod duplicate_key;
pub(crate) mod faulty_logic;
pub(crate) mod filter_binding;
pub(crate) mod filter_input;
pub(crate) mod float_version;
pub(crate) mod idle_loop;
pub(crate) mod impossible_outcome;
pub(crate) mod ini_comment;
pub(crate) mod invalid_call;
pub(crate) mod invalid_choice;
pub(crate) mod invalid_keyword;
pub(crate) mod invalid_output;
pub(crate) mod invalid_pattern;
pub(crate) mod invalid_playbook;
pub(crate) mod joined_lines;
pub(crate) mod literal_argument;
pub(crate) mod loop_input;
pub(crate) mod lost_assignment;
pub(crate) mod malformed_argument;
pub(crate) mod misplaced_braces;
pub(crate) mod misplaced_guard;
pub(crate) mod misplaced_keyword;
pub(crate) mod missing_attribute;
pub(crate) mod missing_else;
pub(crate) mod missing_file;
pub(crate) mod missing_handler;
pub(crate) mod missing_parameter;
pub(crate) mod never_equal;
pub(crate) mod non_boolean_condition;
pub(crate) mod open_quote;
pub(crate) mod operand_types;
pub(crate) mod parameter_type;
pub(crate) mod pointless_test;
pub(crate) mod python_in_json;
pub(crate) mod rule;
pub(crate) mod shell_syntax;
pub(crate) mod skipped_result;
pub(crate) mod stale_result;
pub(crate) mod string_as_switch;
pub(crate) mod template_syntax;
pub(crate) mod undefined_variable;
pub(crate) mod unfit_default;
pub(crate) mod unknown_module;
pub(crate) mod unknown_parameter;
pub(crate) mod unknown_plugin;
pub(crate) mod unlikely_argument;
pub(crate) mod unstable_value;
pub(crate) mod unused_setting;
pub(crate) mod wrong_machine;
pub(crate) mod yaml_surprise;

use churten_source::{Diagnostic, Result};
use rule::Rule;

pub const RULES: &[Rule] = &[
    decimal_mode::RULE,
    duplicate_key::RULE,
    faulty_logic::RULE,
    filter_binding::RULE,
    filter_input::RULE,
    float_version::RULE,
    idle_loop::RULE,
    impossible_outcome::RULE,
    ini_comment::RULE,
    invalid_call::RULE,
    invalid_choice::RULE,
    invalid_keyword::RULE,
    invalid_output::RULE,
    invalid_pattern::RULE,
    invalid_playbook::RULE,
    joined_lines::RULE,
    literal_argument::RULE,
    loop_input::RULE,
    lost_assignment::RULE,
    malformed_argument::RULE,
    misplaced_braces::RULE,
    misplaced_guard::RULE,
    misplaced_keyword::RULE,
    missing_attribute::RULE,
    missing_else::RULE,
    missing_file::RULE,
    missing_handler::RULE,
    missing_parameter::RULE,
    never_equal::RULE,
    non_boolean_condition::RULE,
    open_quote::RULE,
    operand_types::RULE,
    parameter_type::RULE,
    pointless_test::RULE,
    python_in_json::RULE,
    shell_syntax::RULE,
    skipped_result::RULE,
    stale_result::RULE,
    string_as_switch::RULE,
    template_syntax::RULE,
    undefined_variable::RULE,
    unfit_default::RULE,
    unknown_module::RULE,
    unknown_parameter::RULE,
    unknown_plugin::RULE,
    unlikely_argument::RULE,
    unstable_value::RULE,
    unused_setting::RULE,
    wrong_machine::RULE,
    yaml_surprise::RULE,
];

pub fn rule_named(name: &str) -> Result<&'static Rule> {
    RULES.iter().find(|rule| rule.name == name).ok_or_else(|| {
        Diagnostic::error(format!("there is no rule named `{name}`"))
            .help("`churten check --rules` lists them")
            .suggest(name, RULES.iter().map(|rule| rule.name))
    })
}
