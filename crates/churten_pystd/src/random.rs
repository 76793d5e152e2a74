//! Python's `random.Random`. Playbooks seed it with a host's name to get a stable minute for a cron job, so the same
//! seed must give the same numbers. It is a Mersenne Twister, and no source of secrets.

use sha2::{Digest, Sha512};

const WORDS: usize = 624;

#[derive(Debug, Clone)]
pub struct Random {
    state: [u32; WORDS],
    next: usize,
}

impl Random {
    /// `Random(seed)` for a string, given as UTF-8, or for bytes.
    pub fn from_text(seed: &[u8]) -> Self {
        Random::from_magnitude(&[seed, &Sha512::digest(seed)[..]].concat())
    }

    /// `Random(seed)` for an integer, given as the big-endian bytes of its absolute value.
    pub fn from_magnitude(bytes: &[u8]) -> Self {
        let word = |chunk: &[u8]| chunk.iter().fold(0, |word, &byte| word << 8 | u32::from(byte));
        let mut key: Vec<u32> = bytes.rchunks(4).map(word).collect();
        key.resize(key.iter().rposition(|&word| word != 0).unwrap_or(0) + 1, 0);

        let spread = |word: u32, factor: u32| (word ^ (word >> 30)).wrapping_mul(factor);
        let mut state = [19_650_218; WORDS];
        for index in 1..WORDS {
            state[index] = spread(state[index - 1], 1_812_433_253).wrapping_add(index as u32);
        }
        let mut previous = state[0];
        let mut slots = (1..WORDS).cycle();
        for ((offset, word), index) in (0..).zip(&key).cycle().take(WORDS.max(key.len())).zip(&mut slots) {
            previous = (state[index] ^ spread(previous, 1_664_525)).wrapping_add(*word).wrapping_add(offset);
            state[index] = previous;
        }
        for index in slots.take(WORDS - 1) {
            previous = (state[index] ^ spread(previous, 1_566_083_941)).wrapping_sub(index as u32);
            state[index] = previous;
        }
        state[0] = 1 << 31;
        Random { state, next: 0 }
    }

    fn next_word(&mut self) -> u32 {
        let at = |offset: usize| self.state[(self.next + offset) % WORDS];
        let joined = at(0) & 0x8000_0000 | at(1) & 0x7fff_ffff;
        let mut word = at(397) ^ (joined >> 1) ^ ((joined & 1) * 0x9908_b0df);
        self.state[self.next] = word;
        self.next = (self.next + 1) % WORDS;
        word ^= word >> 11;
        word ^= (word << 7) & 0x9d2c_5680;
        word ^= (word << 15) & 0xefc6_0000;
        word ^ (word >> 18)
    }

    /// `randrange(bound)`, which is also the index that `choice` picks. A bound of 0 gives 0.
    pub fn below(&mut self, bound: u128) -> u128 {
        let bits = u128::BITS - bound.leading_zeros();
        loop {
            let mut number = 0;
            for shift in (0..bits).step_by(32) {
                number |= u128::from(self.next_word() >> 32u32.saturating_sub(bits - shift)) << shift;
            }
            if number < bound.max(1) {
                return number;
            }
        }
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.below(last as u128 + 1) as usize);
        }
    }
}
