//! Turns a translated pattern into instructions for the [backtracker](super::backtracker).

use std::sync::LazyLock;

use fancy_regex::{Assertion, Expr, LookAround};
use regex_syntax::hir::{Class, Hir, HirKind};

/// A set of characters.
#[derive(Debug)]
pub(super) struct CharSet {
    ascii: u128,
    /// In order.
    ranges: Vec<(char, char)>,
}

impl CharSet {
    fn new(ranges: Vec<(char, char)>) -> Self {
        let codes = ranges.iter().flat_map(|&(first, last)| u32::from(first)..=u32::from(last).min(127));
        Self { ascii: codes.fold(0, |bits, code| bits | 1 << code), ranges }
    }

    fn parse(class: &str, ignores_case: bool) -> Option<Self> {
        let parsed: Hir =
            regex_syntax::ParserBuilder::new().case_insensitive(ignores_case).build().parse(class).ok()?;
        Some(Self::new(match parsed.kind() {
            HirKind::Class(Class::Unicode(class)) => class.iter().map(|range| (range.start(), range.end())).collect(),
            HirKind::Class(Class::Bytes(class)) => {
                class.iter().map(|it| (it.start().into(), it.end().into())).collect()
            }
            HirKind::Literal(literal) => str::from_utf8(&literal.0).ok()?.chars().map(|only| (only, only)).collect(),
            _ => return None,
        }))
    }

    pub fn contains(&self, character: char) -> bool {
        if character.is_ascii() {
            return self.ascii >> u32::from(character) & 1 == 1;
        }
        let index = self.ranges.partition_point(|&(_, last)| last < character);
        self.ranges.get(index).is_some_and(|&(first, _)| first <= character)
    }
}

/// Whether `\w` matches the character. The library's `\b` has Unicode's idea of a word: with combining marks, without `²`.
pub(super) fn is_word_character(character: char) -> bool {
    static WORD: LazyLock<Option<CharSet>> = LazyLock::new(|| CharSet::parse(r"[\p{L}\p{N}_]", false));
    if character.is_ascii() {
        return character.is_ascii_alphanumeric() || character == '_';
    }
    WORD.as_ref().is_some_and(|word| word.contains(character))
}

/// Whether a group may repeat and take nothing, as in `(a*)+`. Python keeps that last, empty capture; the library does not.
pub(super) fn repeats_empty_group(expr: &Expr) -> bool {
    fn has_group(expr: &Expr) -> bool {
        matches!(expr, Expr::Group(_)) || expr.children_iter().any(has_group)
    }
    matches!(expr, Expr::Repeat { child, hi: 2.., .. } if widths(child).0 == 0 && has_group(child))
        || expr.children_iter().any(repeats_empty_group)
}

/// How often something repeats, and whether as often as it can.
#[derive(Clone, Copy, Debug)]
pub(super) struct Repetition {
    pub min: usize,
    pub max: usize,
    pub is_greedy: bool,
}

/// A `usize` is the index of an instruction, unless it is called a slot. Slots hold each group's start and end, and then
/// each loop's count and the position of its latest pass.
#[derive(Debug)]
pub(super) enum Instruction {
    Char(CharSet),
    /// A repetition of one character, which needs only one place to go back to however long it is.
    Run(CharSet, Repetition),
    Assert(Assertion),
    /// Goes on, and to `otherwise` if that fails.
    Try {
        otherwise: usize,
    },
    Jump(usize),
    SavePosition {
        slot: usize,
    },
    StartLoop {
        slot: usize,
    },
    /// Decides between another pass, which follows, and `exit`.
    Loop {
        slot: usize,
        repetition: Repetition,
        exit: usize,
    },
    CountPass {
        slot: usize,
    },
    BackReference {
        group: usize,
        ignores_case: bool,
    },
    IfGroup {
        group: usize,
        otherwise: usize,
    },
    /// The body follows, and ends with `Succeed` just before `next`.
    Atomic {
        next: usize,
    },
    LookAhead {
        is_negated: bool,
        next: usize,
    },
    LookBehind {
        is_negated: bool,
        min_width: usize,
        max_width: usize,
        next: usize,
    },
    Succeed,
}

#[derive(Debug)]
pub(super) struct Program {
    pub instructions: Vec<Instruction>,
    pub slots: usize,
    /// With the whole match.
    pub groups: usize,
    next_group: usize,
}

impl Program {
    /// `None` for syntax that no translation has.
    pub fn compile(translated: &str, groups: usize) -> Option<Self> {
        let mut program = Self { instructions: Vec::new(), slots: 2 * (groups + 1), groups: groups + 1, next_group: 1 };
        program.add(&Expr::parse_tree(translated).ok()?.expr)?;
        program.instructions.push(Instruction::Succeed);
        Some(program)
    }

    fn add(&mut self, expr: &Expr) -> Option<()> {
        match expr {
            Expr::Empty => {}
            Expr::Any { .. } | Expr::Delegate { .. } => self.instructions.push(Instruction::Char(single(expr)?)),
            Expr::Literal { val, casei } => {
                for character in val.chars() {
                    self.instructions.push(Instruction::Char(literal(character, *casei)?));
                }
            }
            Expr::Assertion(assertion) => self.instructions.push(Instruction::Assert(*assertion)),
            Expr::Concat(parts) => parts.iter().try_for_each(|part| self.add(part))?,
            Expr::Alt(alternatives) => self.add_alternatives(alternatives)?,
            Expr::Group(body) => {
                let slot = 2 * self.next_group;
                self.next_group += 1;
                self.instructions.push(Instruction::SavePosition { slot });
                self.add(body)?;
                self.instructions.push(Instruction::SavePosition { slot: slot + 1 });
            }
            Expr::Repeat { child, lo, hi, greedy } => {
                self.add_repetition(child, Repetition { min: *lo, max: *hi, is_greedy: *greedy })?;
            }
            Expr::Backref { group, casei } => {
                self.instructions.push(Instruction::BackReference { group: *group, ignores_case: *casei });
            }
            Expr::AtomicGroup(body) => self.add_enclosed(body, |next| Instruction::Atomic { next })?,
            Expr::LookAround(body, kind) => self.add_look_around(body, *kind)?,
            Expr::Conditional { condition, true_branch, false_branch } => {
                let Expr::BackrefExistsCondition { group, .. } = **condition else { return None };
                let test = self.reserve();
                self.add(true_branch)?;
                let skip = self.reserve();
                self.instructions[test] = Instruction::IfGroup { group, otherwise: self.instructions.len() };
                self.add(false_branch)?;
                self.instructions[skip] = Instruction::Jump(self.instructions.len());
            }
            _ => return None,
        }
        Some(())
    }

    /// Makes room for an instruction that points past what follows it.
    fn reserve(&mut self) -> usize {
        self.instructions.push(Instruction::Succeed);
        self.instructions.len() - 1
    }

    fn add_alternatives(&mut self, alternatives: &[Expr]) -> Option<()> {
        let (last, others) = alternatives.split_last()?;
        let mut exits = Vec::new();
        for alternative in others {
            let fork = self.reserve();
            self.add(alternative)?;
            exits.push(self.reserve());
            self.instructions[fork] = Instruction::Try { otherwise: self.instructions.len() };
        }
        self.add(last)?;
        for exit in exits {
            self.instructions[exit] = Instruction::Jump(self.instructions.len());
        }
        Some(())
    }

    fn add_repetition(&mut self, body: &Expr, repetition: Repetition) -> Option<()> {
        if let Some(set) = single(body) {
            self.instructions.push(Instruction::Run(set, repetition));
            return Some(());
        }
        let slot = self.slots;
        self.slots += 2;
        self.instructions.push(Instruction::StartLoop { slot });
        let head = self.reserve();
        self.instructions.push(Instruction::CountPass { slot });
        self.add(body)?;
        self.instructions.push(Instruction::Jump(head));
        self.instructions[head] = Instruction::Loop { slot, repetition, exit: self.instructions.len() };
        Some(())
    }

    fn add_look_around(&mut self, body: &Expr, kind: LookAround) -> Option<()> {
        let is_negated = matches!(kind, LookAround::LookAheadNeg | LookAround::LookBehindNeg);
        if matches!(kind, LookAround::LookAhead | LookAround::LookAheadNeg) {
            return self.add_enclosed(body, |next| Instruction::LookAhead { is_negated, next });
        }
        let (min_width, max_width) = widths(body);
        self.add_enclosed(body, |next| Instruction::LookBehind { is_negated, min_width, max_width, next })
    }

    fn add_enclosed(&mut self, body: &Expr, opening: impl FnOnce(usize) -> Instruction) -> Option<()> {
        let start = self.reserve();
        self.add(body)?;
        self.instructions.push(Instruction::Succeed);
        self.instructions[start] = opening(self.instructions.len());
        Some(())
    }
}

fn literal(character: char, ignores_case: bool) -> Option<CharSet> {
    CharSet::parse(&format!(r"\x{{{:x}}}", u32::from(character)), ignores_case)
}

/// The characters that `expr` matches, if it always matches exactly one.
fn single(expr: &Expr) -> Option<CharSet> {
    match expr {
        Expr::Any { newline: true, .. } => Some(CharSet::new(vec![('\0', char::MAX)])),
        Expr::Any { newline: false, .. } => Some(CharSet::new(vec![('\0', '\t'), ('\x0b', char::MAX)])),
        Expr::Delegate { inner, casei } => CharSet::parse(inner, *casei),
        Expr::Literal { val, casei } => literal(val.parse().ok()?, *casei),
        _ => None,
    }
}

/// The fewest and the most characters that `expr` may match.
fn widths(expr: &Expr) -> (usize, usize) {
    match expr {
        Expr::Empty | Expr::Assertion(_) | Expr::LookAround(..) => (0, 0),
        Expr::Any { .. } | Expr::Delegate { .. } => (1, 1),
        Expr::Literal { val, .. } => (val.chars().count(), val.chars().count()),
        Expr::Concat(parts) => {
            parts.iter().map(widths).fold((0, 0), |all, one| (all.0.saturating_add(one.0), all.1.saturating_add(one.1)))
        }
        Expr::Alt(alternatives) => {
            alternatives.iter().map(widths).fold((usize::MAX, 0), |all, one| (all.0.min(one.0), all.1.max(one.1)))
        }
        Expr::Group(body) => widths(body),
        Expr::AtomicGroup(body) => widths(body),
        Expr::Repeat { child, lo, hi, .. } => {
            let (min, max) = widths(child);
            (min.saturating_mul(*lo), max.saturating_mul(*hi))
        }
        _ => (0, usize::MAX),
    }
}
