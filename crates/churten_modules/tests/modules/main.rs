//! Tests that need no host to change. The differential suite in the project's `tests/modules` covers the rest.

#![expect(clippy::disallowed_methods, reason = "tests write their fixtures")]

mod distributions;
mod frame;
mod manual;
