//! Bounds on what a template may ask for.

use churten_source::limits::{Limit, NESTING};

/// The length of a list that a template makes, and of a range that it goes through.
pub static ITEMS: Limit = Limit::new("items in a list or range", "CHURTEN_MAX_ITEMS", 5_000_000);

/// What a member of a result counts towards [`ITEMS`]. Lists that share their members double with each level, and such
/// a tree is mostly containers, which take several times the memory of an item.
pub(crate) fn weight_at(depth: usize) -> usize {
    1 + depth / 4
}

/// A container that is met twice is gone through twice, unless it has about this many members.
pub(crate) const WORTH_REMEMBERING: usize = 64;

/// Values that share their members cost nothing to make, but can double each time, and much to compare or print.
static MEMBERS: Limit = Limit::new("members at all levels of one value", "CHURTEN_MAX_MEMBERS", 100_000_000);

pub(crate) fn check_extent(depth: usize, members: usize) -> churten_source::Result<()> {
    NESTING.check(depth).and_then(|()| MEMBERS.check(members))
}

/// The length of a string that a template makes.
pub static RENDER_SIZE: Limit = Limit::new("bytes of rendered text", "CHURTEN_MAX_RENDER_SIZE", 128 << 20);

/// How deeply variables, macros, includes and recursive loops may call each other.
pub static RECURSION: Limit = Limit::new("nested templates and macro calls", "CHURTEN_MAX_RECURSION", 250);

/// How much looping one render may do.
pub static STEPS: Limit = Limit::new("steps of loops and macros in one render", "CHURTEN_MAX_STEPS", 20_000_000);

/// A call of a macro is as much work as this many passes of a loop.
pub(crate) const MACRO_STEPS: usize = 10;

/// The size of an integer that arithmetic makes.
pub static INTEGER_BITS: Limit = Limit::new("bits in an integer", "CHURTEN_MAX_INTEGER_BITS", 65_536);

/// The depth of the syntax tree. Python stops at 200 parentheses, so Ansible gives up earlier.
pub(crate) static SYNTAX_DEPTH: Limit =
    Limit::new("levels of nesting in a template", "CHURTEN_MAX_TEMPLATE_DEPTH", 400);

/// Python's own bound on reading an integer.
pub(crate) const INTEGER_DIGITS: usize = 4300;

/// Runs `work` with room on the stack, so that the limits above hold on any thread.
#[inline]
pub(crate) fn with_stack<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(256 << 10, 4 << 20, work)
}
