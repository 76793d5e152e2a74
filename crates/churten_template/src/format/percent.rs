//! `'%s' % value`

use churten_value::BigInt;
use num_traits::FromPrimitive;

use super::spec::Spec;
use super::{character, convert, take_any, take_number};
use crate::limits::RENDER_SIZE;
use crate::{Argument, Error, Result, Val};

/// Python's `template % values`, where `values` is a tuple, a dict for named fields, or one value.
pub fn percent(template: &str, values: &Val) -> Result<String> {
    let mut unused = if let Val::Tuple(tuple) = values { tuple } else { std::slice::from_ref(values) }.iter();
    let (mut out, mut rest) = (String::with_capacity(template.len()), template);
    while let Some((before, after)) = rest.split_once('%') {
        out.push_str(before);
        rest = after;
        if take_any(&mut rest, "%").is_some() {
            out.push('%');
            continue;
        }
        let named = named_value(&mut rest, values)?;
        if named.is_some() {
            unused = [].iter();
        }
        let mut next = || unused.next().ok_or_else(|| Error::new("not enough arguments for format string"));
        let spec = read_spec(&mut rest, &mut next)?;
        out += &field(named.as_ref().map_or_else(next, Ok)?, spec)?;
        RENDER_SIZE.check(out.len())?;
    }
    // Anything that can be subscripted might have been meant for named fields.
    let is_subscriptable =
        matches!(values, Val::Dict(_) | Val::List(_) | Val::Range(_) | Val::Bytes(_) | Val::Blank | Val::Fault(_));
    if unused.next().is_some() && !is_subscriptable {
        let error = Error::new("not all arguments converted during string formatting").blame(0);
        return Err(if template.parse::<f64>().is_ok() {
            error.help("for a remainder, convert it with `| int`")
        } else {
            error
        });
    }
    Ok(out + rest)
}

/// Reads `(name)`, if it is there.
fn named_value(rest: &mut &str, values: &Val) -> Result<Option<Val>> {
    if take_any(rest, "(").is_none() {
        return Ok(None);
    }
    let (name, after) = rest.split_once(')').ok_or_else(|| Error::new("incomplete format key"))?;
    *rest = after;
    let dict = values.check()?.as_dict().ok_or_else(|| Error::new("format requires a mapping").blame(1))?;
    dict.get_str(name).map(Some).ok_or_else(|| Error::new(format!("the dictionary has no key '{name}'")).blame(1))
}

fn read_spec<'a>(rest: &mut &str, next: &mut impl FnMut() -> Result<&'a Val>) -> Result<Spec> {
    let mut spec = Spec { align: Some('>'), ..Spec::default() };
    while let Some(flag) = take_any(rest, "-+ #0") {
        match flag {
            '-' => spec.align = Some('<'),
            '#' => spec.alternate = true,
            '0' => spec.zero = true,
            sign => spec.sign = spec.sign.max(Some(sign)),
        }
    }
    let mut count = |rest: &mut &str| match take_any(rest, "*") {
        Some(_) => i64::from_val(next()?),
        None => Ok(take_number(rest).map_or(0, |count| count.try_into().unwrap_or(i64::MAX))),
    };
    let width = count(rest)?;
    spec.width = width.unsigned_abs() as usize;
    if width < 0 {
        spec.align = Some('<');
    }
    if take_any(rest, ".").is_some() {
        spec.precision = Some(count(rest)?.max(0) as usize);
    }
    take_any(rest, "hlL");
    spec.kind = take_any(rest, "sracdiuoxXeEfFgG");
    match (spec.kind, rest.chars().next()) {
        (Some(_), _) => Ok(spec),
        (None, Some(other)) => Err(Error::new(format!("unsupported format character '{other}'"))),
        (None, None) => Err(Error::new("incomplete format")),
    }
}

fn field(val: &Val, spec: Spec) -> Result<String> {
    let kind = spec.kind.unwrap_or('s');
    let as_text = Spec { zero: false, ..spec };
    let as_number = if spec.zero && spec.align == Some('>') { Spec { align: Some('='), ..spec } } else { as_text };
    let refuse = |wanted: &str| Error::new(format!("%{kind} format: {wanted} is required, not {}", val.type_name()));
    match (kind, val) {
        ('c' | 'o' | 'x' | 'X', Val::Fault(error)) => Err(error.clone().refused(refuse("an integer"))),
        (_, Val::Fault(error)) => Err(error.clone()),
        ('s' | 'r' | 'a', _) => as_text.text(&convert(val, kind)?),
        ('c', Val::Str(text)) if text.chars().count() == 1 => as_text.pad("", text, '>'),
        ('c', _) => as_text.pad("", &character(val)?.to_string(), '>'),
        ('d' | 'i' | 'u', Val::Float(number)) => {
            as_number.integer(&BigInt::from_f64(number.trunc()).ok_or_else(|| refuse("a finite number"))?)
        }
        ('d' | 'i' | 'u', _) => as_number.integer(&val.to_bigint().ok_or_else(|| refuse("a real number"))?),
        ('o' | 'x' | 'X', _) => as_number.integer(&val.to_bigint().ok_or_else(|| refuse("an integer"))?),
        _ if val.is_number() => as_number.float(val.to_finite_f64()?),
        _ => Err(refuse("a real number")),
    }
}
