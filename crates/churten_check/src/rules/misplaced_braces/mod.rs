mod bare;
mod unpaired;

pub(crate) use bare::{
    as_key, bare_expression, bare_name, bare_operator, name_as_argument, name_as_value, name_in_command,
    quoted_fallback, quoted_key, tested_and_bare, unread_as_setting,
};
pub(crate) use unpaired::{check, in_copied_file, in_file};

use super::rule::Rule;

pub(super) const RULE: Rule = Rule {
    name: "misplaced-braces",
    summary: "A template that parses, but has a brace too many or too few.",
    details: "What stands outside `{{ }}` is text, so none of these is an error in a run: closing braces too many, a \
        variable in single braces, an operator or a filter outside them, braces in a string within them, and a value \
        such as `result.stdout` without any. Nor is a variable's bare name as a path, an owner, a package, a word of a \
        command, `delegate_to` or `environment`, or in quotes as a `default`, nor a template in a file that is only \
        copied. Other brackets, as in `{[ port ]}`, are text too. A key in `[]` may have quotes too many or too few.",
    mistake: r#"- debug: {msg: "{{ inventory_hostname }}}-backup"}"#,
    fixed: r#"- debug: {msg: "{{ inventory_hostname }}-backup"}"#,
};
