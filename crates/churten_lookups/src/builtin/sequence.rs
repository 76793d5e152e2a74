use churten_config::settings;
use churten_pystd::re::{self, Flags};
use churten_template::limits::ITEMS;
use churten_template::{Error, Operator, Range, Result, Val};
use churten_value::{Map, Text};

use crate::{Call, Declaration};

pub const LOOKUP: Declaration = Declaration::new(
    "sequence",
    "Numbers in a row, as strings. A term is `[start-]end[/stride][:format]`, or the options as `name=value`.",
    run,
)
.options(Options::DECLARED)
.of_strings()
.pure();

const SHORT_FORM: &str = r"(?:(?P<start>[\da-fx]+)-)?(?P<end>[\da-fx]+)(?:/(?P<stride>[\da-fx]+))?(?::(?P<format>.+))?";

settings! {
    struct Options {
        /// The first number.
        start: i64 = "start", default("1");
        /// The last number.
        end: Option<i64> = "end";
        /// How many numbers there are, instead of the last one.
        count: Option<i64> = "count";
        /// The step, which is negative to count down.
        stride: i64 = "stride", default("1");
        /// A `%` format for each number.
        format: Text = "format", default("%d");
    }
}

fn run(call: &Call) -> Result<Vec<Val>> {
    let terms =
        if call.terms.is_empty() && !call.keywords.is_empty() { vec![Text::default()] } else { call.strings()? };
    let mut results = Vec::new();
    for term in terms {
        let options = call.options_with(&options_in(call, &term)?, Options::resolve)?;
        let Some(range) = range(&options)? else { continue };
        if options.format.matches('%').count() != 1 {
            return Err(Error::new(format!("bad formatting string: {}", options.format)));
        }
        ITEMS.check(results.len().saturating_add(range.len()))?;
        for number in Val::Range(range).iter()? {
            let text = Val::from(&options.format).binary(Operator::Modulo, &number);
            results.push(text.map_err(|error| {
                error.context(format_args!("problem formatting {number:?} with '{}'", options.format))
            })?);
        }
    }
    Ok(results)
}

fn options_in(call: &Call, term: &Text) -> Result<Map> {
    if let Ok(Some(found)) = re::compile(SHORT_FORM, Flags::IGNORECASE).and_then(|form| form.fullmatch(term)) {
        return Ok(["start", "end", "stride", "format"]
            .into_iter()
            .filter_map(|name| Some((name, found.named(name)?)))
            .collect());
    }
    let (options, rest) = call.split_term(term)?;
    match call.unknown_option(&options).map(Text::from).or(rest.map(|rest| rest.to_text())) {
        Some(unknown) => Err(Error::new(format!("unrecognized arguments to with_sequence: ['{unknown}']"))),
        None => Ok(options),
    }
}

/// `None` if there are no numbers.
fn range(&Options { start, end, count, stride, .. }: &Options) -> Result<Option<Range>> {
    let end = match (end, count) {
        // Upstream's `lookup_sequence` target matches on these words.
        (None, None) => return Err(Error::new("must specify count or end in with_sequence")),
        (Some(_), Some(_)) => return Err(Error::new("can't specify both count and end in with_sequence")),
        (None, Some(0)) => return Ok(None),
        (None, Some(count)) => start.saturating_add(count.saturating_mul(stride)).saturating_sub(1),
        (Some(end), None) => end,
    };
    match stride {
        0 => Ok(None),
        // Upstream's `lookup_sequence` target matches on these words.
        1.. if end < start => Err(Error::new("to count backwards make stride negative")),
        ..0 if end > start => Err(Error::new("to count forward don't make stride negative")),
        _ => Ok(Some(Range { start, stop: end.saturating_add(stride.signum()), step: stride })),
    }
}
