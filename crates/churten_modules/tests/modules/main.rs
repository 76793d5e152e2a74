//! Tests that need no host to change. The differential suite in the project's `tests/modules` covers the rest.

mod distributions;
mod frame;
mod manual;
