//! Chance. With a seed, the choices are those that Python makes.

use churten_pystd::random::Random;
use churten_template::{Effect, Error, Function, Result, Val};
use churten_value::{BigInt, Type};
use num_integer::Integer;
use num_traits::{Float, One, ToPrimitive, Zero};

use crate::{entropy, types};

pub fn family() -> Vec<Function> {
    vec![
        Function::new("random(end, start, step, seed)", "A random item, or a random integer below the input.", random)
            .with_effect(Effect::Varies)
            .input(|| types::any_list().or(Type::Int).or(Type::Str))
            .returns(|given| if given.first() == Some(&Type::Int) { Type::Int } else { types::item(given) }),
        Function::new("shuffle(mylist, seed)", "The items in a random order.", shuffle)
            .with_effect(Effect::Varies)
            .returns(types::items),
    ]
}

fn random(input: Val, start: Option<BigInt>, step: Option<BigInt>, seed: Option<Val>) -> Result<Val> {
    let mut generator = generator(seed.as_ref())?;
    let [start, step] = [start, step].map(|number| number.filter(|number| !number.is_zero()));
    if let Some(end) = input.to_bigint() {
        let (start, step) = (start.unwrap_or_default(), step.unwrap_or_else(BigInt::one));
        let count = Integer::div_ceil(&(&end - &start), &step).to_u128().filter(|count| *count > 0);
        let count = count.ok_or_else(|| Error::new("the range is empty or too large"))?;
        return Ok((start + step * generator.below(count)).into());
    }
    if !input.is_iterable() || input.as_dict().is_some() {
        // Upstream's `filter_core` target matches on "random can only be used on".
        return Err(Error::new("random can only be used on a whole number, or on something that has items").blame(0));
    }
    if start.is_some() || step.is_some() {
        // Upstream's `filter_core` target matches on "start and step can only be used".
        return Err(Error::new("start and step can only be used when the input is an integer"));
    }
    let index = generator.below(input.length()? as u128) as usize;
    input.own_item(&index.into()).ok_or_else(|| Error::new("Cannot choose from an empty sequence").blame(0))
}

fn shuffle(input: Val, seed: Option<Val>) -> Result<Val> {
    if !input.is_iterable() {
        return Ok(input);
    }
    let mut items = input.to_vec()?;
    let seed = seed.unwrap_or_default();
    generator(seed.is_truthy()?.then_some(&seed))?.shuffle(&mut items);
    Ok(Val::list(items))
}

fn generator(seed: Option<&Val>) -> Result<Random> {
    Ok(match seed {
        None => Random::from_magnitude(&entropy::bytes(32)),
        Some(Val::Str(text)) => Random::from_text(&text.to_bytes()),
        Some(Val::Bytes(bytes)) => Random::from_text(bytes),
        Some(Val::Float(number)) => Random::from_magnitude(&hash(*number).to_be_bytes()),
        Some(seed) => {
            let number = seed.to_bigint().ok_or_else(|| Error::expected("a number or a string as the seed", seed))?;
            Random::from_magnitude(&number.magnitude().to_bytes_be())
        }
    })
}

/// Python's hash of a float: its exact value modulo the prime 2^61 - 1.
fn hash(number: f64) -> i64 {
    let (mantissa, exponent, sign) = number.integer_decode();
    let magnitude = (u128::from(mantissa) << exponent.rem_euclid(61)) % ((1 << 61) - 1);
    match magnitude as i64 * i64::from(sign) {
        -1 => -2,
        hash => hash,
    }
}
