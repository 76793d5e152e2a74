//! Random numbers from the operating system, which are fit for passwords and salts.

pub fn bytes(count: usize) -> Vec<u8> {
    let mut bytes = vec![0; count];
    getrandom::fill(&mut bytes).expect("every supported system has a source of random numbers");
    bytes
}

/// A number from 0 up to, but not including, `bound`. With 128 bits drawn, none is measurably more likely.
pub fn below(bound: usize) -> usize {
    let drawn = bytes(16).into_iter().fold(0, |drawn, byte| drawn << 8 | u128::from(byte));
    (drawn % bound.max(1) as u128) as usize
}
