//! `'{}'.format(value)`

use super::spec::Spec;
use super::{character, convert, take_any, take_number};
use crate::limits::RENDER_SIZE;
use crate::{Args, Error, Result, Val};

/// Python's `template.format(…)`.
pub fn braces(template: &str, args: Args<'_>) -> Result<String> {
    Formatter { args, next: 0, is_numbered: None }.fill(template, 2)
}

struct Formatter<'a> {
    args: Args<'a>,
    next: usize,
    /// Whether fields give their positions; one format cannot have both kinds.
    is_numbered: Option<bool>,
}

impl Formatter<'_> {
    /// A field's spec may have fields, `levels` deep in all.
    fn fill(&mut self, mut rest: &str, levels: u8) -> Result<String> {
        let mut out = String::new();
        while let Some(at) = rest.find(['{', '}']) {
            out.push_str(&rest[..at]);
            let (brace, after) = rest[at..].split_at(1);
            if let Some(after) = after.strip_prefix(brace) {
                out.push_str(brace);
                rest = after;
                continue;
            }
            let end = field_end(after).filter(|_| brace == "{");
            let end = end.ok_or_else(|| Error::new(format!("Single '{brace}' encountered in format string")))?;
            let levels = levels.checked_sub(1).ok_or_else(|| Error::new("Max string recursion exceeded"))?;
            out += &self.field(&after[..end], levels)?;
            RENDER_SIZE.check(out.len())?;
            rest = &after[end + 1..];
        }
        Ok(out + rest)
    }

    fn field(&mut self, mut rest: &str, levels: u8) -> Result<String> {
        let mut val = self.argument(take_until(&mut rest, ".[!:"))?;
        while let Some(opening) = take_any(&mut rest, ".[") {
            let name = take_until(&mut rest, if opening == '.' { ".[!:" } else { "]" });
            val = match (opening, take_any(&mut rest, "]"), name.parse::<u32>()) {
                ('.', ..) => val.attribute(name),
                (_, None, _) => return Err(Error::new("Missing ']' in format string")),
                (_, _, Ok(index)) => val.item(&index.into()),
                _ => val.item(&name.into()),
            };
        }
        if take_any(&mut rest, "!").is_some() {
            let conversion = take_until(&mut rest, ":")
                .parse()
                .map_err(|_| Error::new("expected ':' after conversion specifier"))?;
            val = convert(&val, conversion)?.into();
        }
        if take_any(&mut rest, ":").is_none() && !rest.is_empty() {
            return Err(Error::new("Only '.' or '[' may follow ']' in format field specifier"));
        }
        with_spec(&val, &self.fill(rest, levels)?)
    }

    fn argument(&mut self, name: &str) -> Result<Val> {
        let index = match name.parse::<usize>() {
            _ if name.is_empty() => self.next,
            Ok(index) => index,
            Err(_) => {
                return self
                    .args
                    .keyword(name)
                    .cloned()
                    .ok_or_else(|| Error::new(format!("no value for the field '{name}'")));
            }
        };
        self.next += 1;
        if self.is_numbered.replace(!name.is_empty()) == Some(name.is_empty()) {
            return Err(Error::new("cannot switch between automatic and manual field numbering"));
        }
        let missing = || Error::new(format!("Replacement index {index} out of range for positional args tuple"));
        self.args.positional.get(index).cloned().ok_or_else(missing)
    }
}

fn take_until<'a>(rest: &mut &'a str, ends: &str) -> &'a str {
    let taken;
    (taken, *rest) = rest.split_at(rest.find(|c| ends.contains(c)).unwrap_or(rest.len()));
    taken
}

fn field_end(inside: &str) -> Option<usize> {
    let mut depth = 1;
    inside.bytes().position(|byte| {
        depth += i32::from(byte == b'{') - i32::from(byte == b'}');
        depth == 0
    })
}

/// Python's `format(value, spec)`.
pub fn with_spec(val: &Val, written: &str) -> Result<String> {
    if written.is_empty() {
        return convert(val, 's');
    }
    if let Some(formatted) = crate::methods::datetime::format(val, written) {
        return Ok(formatted);
    }
    let invalid =
        || Error::new(format!("Invalid format specifier '{written}' for object of type '{}'", val.type_name()));
    let spec = read_spec(written).ok_or_else(invalid)?;
    let is_bare = spec.sign.is_none() && !spec.alternate && spec.grouping.is_none();
    let fits_integer = spec.precision.is_none() && !spec.no_negative_zero;
    match (val.check()?, spec.kind, val.to_bigint()) {
        (Val::Str(text), None | Some('s'), _) if is_bare && !spec.no_negative_zero && spec.align != Some('=') => {
            spec.text(text)
        }
        (_, Some('n'), _) if spec.grouping.is_some() => Err(invalid()),
        (_, Some('b' | 'o' | 'x' | 'X'), _) if spec.grouping == Some(',') => Err(invalid()),
        (_, Some('c'), Some(_)) if is_bare && fits_integer => spec.pad("", &character(val)?.to_string(), '>'),
        (_, None | Some('d' | 'n' | 'b' | 'o' | 'x' | 'X'), Some(number)) if fits_integer => spec.integer(&number),
        (Val::Float(number), None | Some('n'), _) => spec.float(*number),
        (_, Some('e' | 'E' | 'f' | 'F' | 'g' | 'G' | '%'), _) if val.is_number() => spec.float(val.to_finite_f64()?),
        _ => Err(invalid()),
    }
}

fn read_spec(mut rest: &str) -> Option<Spec> {
    let mut after_fill = rest.chars();
    let fill = after_fill.next().filter(|_| after_fill.as_str().starts_with(['<', '>', '^', '=']));
    if fill.is_some() {
        rest = after_fill.as_str();
    }
    let rest = &mut rest;
    let spec = Spec {
        fill,
        align: take_any(rest, "<>^="),
        sign: take_any(rest, "+- "),
        no_negative_zero: take_any(rest, "z").is_some(),
        alternate: take_any(rest, "#").is_some(),
        zero: take_any(rest, "0").is_some(),
        width: take_number(rest).unwrap_or(0),
        grouping: take_any(rest, ",_"),
        precision: if take_any(rest, ".").is_some() { Some(take_number(rest)?) } else { None },
        kind: take_any(rest, "sbcdoxXneEfFgG%"),
    };
    rest.is_empty().then_some(spec)
}
