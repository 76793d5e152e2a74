//! Matches a pattern by backtracking, where the text is too long for `fancy-regex` to do so.
//!
//! That library notes a place to go back to for each character that `.*` takes, and has room for a million, which
//! cannot be changed. So `(?<=BEGIN).*(?=END)` fails on a file of a megabyte. Here, as in Python, a repetition of one
//! character is one note, and the others are on the heap. It has none of the library's shortcuts, so it runs only where
//! the library gives up, or would not give Python's answer.
//!
//! A sound pattern takes a few steps back at each place where it fails, and may once go over the whole text. So that
//! the limit on steps means the same for a text of any length, it is renewed for each stretch of starting places.

use churten_source::limits::Limit;
use fancy_regex::Assertion;

use super::engine::{BACKTRACKS, Goal, Spans};
use super::program::{CharSet, Instruction, Program, Repetition, is_word_character};

/// A note takes 32 bytes.
static NOTES: Limit = Limit::new("places to go back to", "CHURTEN_MAX_REGEX_STACK", 50_000_000);

/// The places where a match may start that share one allowance of steps.
const STRETCH: usize = 16 << 10;

/// The allowance grows by this for each byte of the text.
const STEPS_PER_BYTE: usize = 16;

const UNSET: usize = usize::MAX;

type Limited<T> = Result<T, &'static Limit>;

/// What to do when the way that was taken fails.
enum Note {
    Resume {
        next: usize,
        position: usize,
    },
    Restore {
        slot: usize,
        value: usize,
    },
    /// A greedy run, which gives back its last character unless it is at `shortest`.
    Shorten {
        next: usize,
        position: usize,
        shortest: usize,
    },
    /// The lazy run at `run`, which takes one more of at most `left` characters.
    Lengthen {
        run: usize,
        position: usize,
        left: usize,
    },
}

/// Where a match has to end.
#[derive(Clone, Copy)]
enum End {
    Anywhere,
    At(usize),
    After(usize),
}

struct Backtracker<'a> {
    program: &'a Program,
    text: &'a str,
    slots: Vec<usize>,
    notes: Vec<Note>,
    steps_left: usize,
}

/// The first match at or after `start`, or the limit that was passed.
pub(super) fn search(program: &Program, text: &str, start: usize, goal: Goal) -> Limited<Option<Spans>> {
    let slots = vec![UNSET; program.slots];
    let mut matcher = Backtracker { program, text, slots, notes: Vec::new(), steps_left: 0 };
    let starts = text[start..].char_indices().map(|(offset, _)| start + offset).chain([text.len()]);
    for (count, start) in starts.take(if goal == Goal::Anywhere { usize::MAX } else { 1 }).enumerate() {
        if count % STRETCH == 0 {
            matcher.steps_left = BACKTRACKS.get().saturating_add(STEPS_PER_BYTE * text.len());
        }
        let end = match goal {
            Goal::Anywhere | Goal::Here => End::Anywhere,
            Goal::HereNotEmpty => End::After(start),
            Goal::ToTheEnd => End::At(text.len()),
        };
        if let Some(end) = matcher.run(0, start, end)? {
            matcher.slots[..2].copy_from_slice(&[start, end]);
            return Ok(Some((0..program.groups).map(|group| matcher.group(group)).collect()));
        }
    }
    Ok(None)
}

impl Backtracker<'_> {
    /// Runs from the instruction `next` to a `Succeed`, and gives the position there. A match is final: of its notes,
    /// only those that restore slots are kept.
    fn run(&mut self, mut next: usize, mut position: usize, end: End) -> Limited<Option<usize>> {
        let base = self.notes.len();
        loop {
            let has_ended = matches!(self.program.instructions[next], Instruction::Succeed);
            if has_ended && end.allows(position) {
                let mut later = self.notes.split_off(base);
                later.retain(|note| matches!(note, Note::Restore { .. }));
                self.notes.append(&mut later);
                return Ok(Some(position));
            }
            let onward = match self.step(next, position)? {
                None => self.go_back(base)?,
                onward => onward,
            };
            let Some(onward) = onward else { return Ok(None) };
            (next, position) = onward;
        }
    }

    /// The next instruction and position, unless this one fails.
    fn step(&mut self, current: usize, position: usize) -> Limited<Option<(usize, usize)>> {
        let following = current + 1;
        let program = self.program;
        Ok(match program.instructions[current] {
            Instruction::Char(ref set) => self.take(set, position).map(|after| (following, after)),
            Instruction::Run(ref set, repetition) => self.take_run(current, set, repetition, position)?,
            Instruction::Assert(assertion) => self.holds(assertion, position).then_some((following, position)),
            Instruction::Try { otherwise } => {
                self.note(Note::Resume { next: otherwise, position })?;
                Some((following, position))
            }
            Instruction::Jump(target) => Some((target, position)),
            Instruction::SavePosition { slot } => {
                self.set(slot, position)?;
                Some((following, position))
            }
            Instruction::StartLoop { slot } => {
                self.set(slot, 0)?;
                self.set(slot + 1, UNSET)?;
                Some((following, position))
            }
            Instruction::Loop { slot, repetition, exit } => {
                Some((self.choose_pass(slot, repetition, [following, exit], position)?, position))
            }
            Instruction::CountPass { slot } => {
                self.set(slot, self.slots[slot] + 1)?;
                self.set(slot + 1, position)?;
                Some((following, position))
            }
            Instruction::BackReference { group, ignores_case } => {
                self.take_again(group, ignores_case, position).map(|after| (following, after))
            }
            Instruction::IfGroup { group, otherwise } => {
                Some((if self.group(group).is_some() { following } else { otherwise }, position))
            }
            Instruction::Atomic { next } => self.run(following, position, End::Anywhere)?.map(|after| (next, after)),
            Instruction::LookAhead { is_negated, next } => {
                let is_found = self.run(following, position, End::Anywhere)?.is_some();
                (is_found != is_negated).then_some((next, position))
            }
            Instruction::LookBehind { is_negated, min_width, max_width, next } => {
                let is_found = self.ends_here(following, min_width, max_width, position)?;
                (is_found != is_negated).then_some((next, position))
            }
            Instruction::Succeed => None,
        })
    }

    /// Undoes what was done since the latest choice, and gives its other way. Notes below `base` are not ours.
    fn go_back(&mut self, base: usize) -> Limited<Option<(usize, usize)>> {
        while self.notes.len() > base
            && let Some(note) = self.notes.pop()
        {
            let onward = match note {
                Note::Restore { slot, value } => {
                    self.slots[slot] = value;
                    continue;
                }
                Note::Resume { next, position } => (next, position),
                Note::Shorten { next, position, shortest } => {
                    let position = self.text.floor_char_boundary(position - 1);
                    self.notes.extend((position > shortest).then_some(Note::Shorten { next, position, shortest }));
                    (next, position)
                }
                Note::Lengthen { run, position, left } => {
                    let Instruction::Run(set, _) = &self.program.instructions[run] else { continue };
                    let Some(position) = self.take(set, position) else { continue };
                    self.notes.extend((left > 1).then_some(Note::Lengthen { run, position, left: left - 1 }));
                    (run + 1, position)
                }
            };
            self.count_step()?;
            return Ok(Some(onward));
        }
        Ok(None)
    }

    fn count_step(&mut self) -> Limited<()> {
        self.steps_left = self.steps_left.checked_sub(1).ok_or(&BACKTRACKS)?;
        Ok(())
    }

    fn note(&mut self, note: Note) -> Limited<()> {
        self.notes.push(note);
        if self.notes.len() > NOTES.get() { Err(&NOTES) } else { Ok(()) }
    }

    fn set(&mut self, slot: usize, value: usize) -> Limited<()> {
        let before = std::mem::replace(&mut self.slots[slot], value);
        self.note(Note::Restore { slot, value: before })
    }

    fn group(&self, group: usize) -> Option<std::ops::Range<usize>> {
        let (start, end) = (*self.slots.get(2 * group)?, *self.slots.get(2 * group + 1)?);
        (start <= end && end != UNSET).then_some(start..end)
    }

    /// The position after the next character, if that is in `set`.
    fn take(&self, set: &CharSet, position: usize) -> Option<usize> {
        let character = self.text[position..].chars().next().filter(|character| set.contains(*character))?;
        Some(position + character.len_utf8())
    }

    fn take_run(
        &mut self,
        run: usize,
        set: &CharSet,
        Repetition { min, max, is_greedy }: Repetition,
        position: usize,
    ) -> Limited<Option<(usize, usize)>> {
        let Some(shortest) = (0..min).try_fold(position, |position, _| self.take(set, position)) else {
            return Ok(None);
        };
        if !is_greedy {
            if max > min {
                self.note(Note::Lengthen { run, position: shortest, left: max - min })?;
            }
            return Ok(Some((run + 1, shortest)));
        }
        let taken = self.text[shortest..].chars().take(max - min).take_while(|character| set.contains(*character));
        let position = shortest + taken.map(char::len_utf8).sum::<usize>();
        if position > shortest {
            self.note(Note::Shorten { next: run + 1, position, shortest })?;
        }
        Ok(Some((run + 1, position)))
    }

    /// Where a loop goes on: at its next pass or at its exit. A pass that took nothing is the last.
    fn choose_pass(
        &mut self,
        slot: usize,
        repetition: Repetition,
        [pass, exit]: [usize; 2],
        position: usize,
    ) -> Limited<usize> {
        let (passes, latest_start) = (self.slots[slot], self.slots[slot + 1]);
        if passes < repetition.min {
            self.count_step()?;
            return Ok(pass);
        }
        if passes >= repetition.max || latest_start == position {
            return Ok(exit);
        }
        let (first, second) = if repetition.is_greedy { (pass, exit) } else { (exit, pass) };
        self.note(Note::Resume { next: second, position })?;
        Ok(first)
    }

    /// The position after a repeat of what `group` matched.
    fn take_again(&self, group: usize, ignores_case: bool, position: usize) -> Option<usize> {
        let mut rest = self.text[position..].chars();
        for wanted in self.text[self.group(group)?].chars() {
            let found = rest.next()?;
            if found != wanted && !(ignores_case && found.to_lowercase().eq(wanted.to_lowercase())) {
                return None;
            }
        }
        Some(self.text.len() - rest.as_str().len())
    }

    /// Whether the instructions from `body` on match some text that ends at `position`.
    fn ends_here(&mut self, body: usize, min_width: usize, max_width: usize, position: usize) -> Limited<bool> {
        let text = self.text;
        let starts = std::iter::once(position).chain(text[..position].char_indices().rev().map(|(start, _)| start));
        for start in starts.take(max_width.saturating_add(1)).skip(min_width) {
            self.count_step()?;
            if self.run(body, start, End::At(position))?.is_some() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn holds(&self, assertion: Assertion, position: usize) -> bool {
        let (before, after) = (self.text[..position].chars().next_back(), self.text[position..].chars().next());
        let is_word = |side: Option<char>| side.is_some_and(is_word_character);
        match assertion {
            Assertion::StartText => before.is_none(),
            Assertion::EndText => after.is_none(),
            Assertion::StartLine { .. } => matches!(before, None | Some('\n')),
            Assertion::EndLine { .. } => matches!(after, None | Some('\n')),
            Assertion::WordBoundary => is_word(before) != is_word(after),
            Assertion::NotWordBoundary => is_word(before) == is_word(after),
            // Python has no others.
            _ => false,
        }
    }
}

impl End {
    fn allows(self, position: usize) -> bool {
        match self {
            Self::Anywhere => true,
            Self::At(end) => position == end,
            Self::After(start) => position > start,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::Flags;
    use super::super::engine::{Pattern, Subject};
    use super::*;
    use crate::random::Random;

    fn pick<'a>(random: &mut Random, choices: &[&'a str]) -> &'a str {
        choices[random.below(choices.len() as u128) as usize]
    }

    /// Every item takes a character, since engines differ on what a group holds after a pass that took none.
    fn sequence(random: &mut Random, depth: usize) -> String {
        let mut pattern = String::new();
        for _ in 0..=random.below(2) {
            pattern += pick(random, &["", "", "", "^", r"\b", r"\B", "(?<=a)", "(?<!é|b)", "(?=.b)", "(?!a+)"]);
            let opening = pick(random, &["", "", "", "(", "(?:", "(?>", "(?i:"]);
            if opening.is_empty() || depth == 0 {
                pattern += pick(random, &["a", "b", "É", ".", "(?s:.)", r"\w", "[^a]", r"\n"]);
            } else {
                pattern += &format!("{opening}{}|{})", sequence(random, depth - 1), sequence(random, depth - 1));
            }
            pattern += pick(random, &["", "", "+", "+?", "{1,2}", "{2}", "{1,3}?", "++"]);
            pattern += pick(random, &["", "", "", "b*", ".*?", "a?", "(?:ab)*", "(?:a|)*", "$", "(?m:$)"]);
        }
        pattern
    }

    #[test]
    fn it_finds_what_the_library_finds() {
        let mut random = Random::from_text(b"backtracker");
        for _ in 0..400 {
            let tail = pick(&mut random, &["", "", r"\1", "(?(1)a|b)"]);
            let source = format!("(a|é)?{}{tail}", sequence(&mut random, 1));
            let pattern = Pattern::new(&source, Flags::NONE).unwrap();
            for _ in 0..10 {
                let length = random.below(10);
                let text: String =
                    (0..length).map(|_| pick(&mut random, &["a", "a", "b", "é", "A", " ", "\n"])).collect();
                let subject = Subject::new(&text);
                for goal in [Goal::Anywhere, Goal::Here] {
                    let expected = pattern.spans(&subject, 0, goal).unwrap();
                    assert_eq!(pattern.backtrack(&subject, 0, goal).unwrap(), expected, "{source} on {text:?}");
                }
            }
        }
    }
}
