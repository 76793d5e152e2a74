//! A set of integers that is ordered as CPython's is.
//!
//! The order of a Python set of strings changes from run to run, but that of integers follows from its hash table.
//! So `[443, 80] | union([22])` has always written the same list of ports into a file, and must go on doing so.

const SMALLEST_TABLE: usize = 8;
/// How many neighbours of a slot are tried before the search jumps.
const NEIGHBOURS: usize = 9;

#[derive(Clone, Copy, PartialEq)]
enum Slot {
    Empty,
    Removed,
    Holds(i64),
}

pub struct IntSet {
    table: Vec<Slot>,
    len: usize,
    /// The slots that are not empty.
    filled: usize,
}

impl FromIterator<i64> for IntSet {
    fn from_iter<I: IntoIterator<Item = i64>>(numbers: I) -> Self {
        let mut set = Self::with_room_for(0);
        numbers.into_iter().for_each(|number| set.insert(number));
        set
    }
}

impl IntSet {
    pub fn iter(&self) -> impl Iterator<Item = i64> {
        self.table.iter().filter_map(|slot| if let Slot::Holds(number) = slot { Some(*number) } else { None })
    }

    pub fn union(&self, other: &Self) -> Self {
        let mut union = self.copy();
        union.merge(other);
        union
    }

    pub fn intersection(&self, other: &Self) -> Self {
        let (smaller, larger) = if other.len > self.len { (self, other) } else { (other, self) };
        smaller.iter().filter(|number| larger.find(*number).is_some()).collect()
    }

    pub fn difference(&self, other: &Self) -> Self {
        if self.len / 4 <= other.len {
            return self.iter().filter(|number| other.find(*number).is_none()).collect();
        }
        let mut rest = self.copy();
        other.iter().for_each(|number| _ = rest.remove(number));
        rest
    }

    pub fn symmetric_difference(&self, other: &Self) -> Self {
        let mut result = other.copy();
        for number in self.iter() {
            if !result.remove(number) {
                result.insert(number);
            }
        }
        result
    }

    fn with_room_for(count: usize) -> Self {
        Self { table: vec![Slot::Empty; (count + 1).next_power_of_two().max(SMALLEST_TABLE)], len: 0, filled: 0 }
    }

    fn copy(&self) -> Self {
        let mut copy = Self::with_room_for(0);
        copy.merge(self);
        copy
    }

    fn merge(&mut self, other: &Self) {
        if self.is_crowded_by(self.filled + other.len) {
            self.rebuild((self.len + other.len) * 2);
        }
        if self.filled == 0 && self.table.len() == other.table.len() {
            *self = Self { table: other.table.clone(), ..*other };
        } else {
            other.iter().for_each(|number| self.insert(number));
        }
    }

    fn is_crowded_by(&self, filled: usize) -> bool {
        filled * 5 >= (self.table.len() - 1) * 3
    }

    fn rebuild(&mut self, room: usize) {
        let old = std::mem::replace(self, Self::with_room_for(room));
        old.iter().for_each(|number| self.insert(number));
    }

    /// The slots in which `number` may be, in the order in which they are tried.
    fn probes(&self, number: i64) -> impl Iterator<Item = usize> + use<> {
        const MODULUS: i64 = (1 << 61) - 1;
        let hash = if number % MODULUS == -1 { -2 } else { number % MODULUS } as u64;
        let mask = self.table.len() as u64 - 1;
        let jump = move |(at, rest): &(u64, u64)| Some(((at * 5 + 1 + (rest >> 5)) & mask, rest >> 5));
        std::iter::successors(Some((hash & mask, hash)), jump).flat_map(move |(at, _)| {
            let at = at as usize;
            at..=if at + NEIGHBOURS <= mask as usize { at + NEIGHBOURS } else { at }
        })
    }

    fn find(&self, number: i64) -> Option<usize> {
        self.probes(number)
            .take_while(|at| self.table[*at] != Slot::Empty)
            .find(|at| self.table[*at] == Slot::Holds(number))
    }

    fn remove(&mut self, number: i64) -> bool {
        let Some(at) = self.find(number) else { return false };
        self.table[at] = Slot::Removed;
        self.len -= 1;
        true
    }

    fn insert(&mut self, number: i64) {
        let mut reusable = None;
        for at in self.probes(number) {
            match self.table[at] {
                Slot::Holds(held) if held == number => return,
                Slot::Holds(_) => {}
                Slot::Removed => reusable = Some(at),
                Slot::Empty => {
                    self.table[reusable.unwrap_or(at)] = Slot::Holds(number);
                    break;
                }
            }
        }
        self.len += 1;
        self.filled += usize::from(reusable.is_none());
        if self.is_crowded_by(self.filled) {
            self.rebuild(self.len * if self.len > 50_000 { 2 } else { 4 });
        }
    }
}
