//! Tuples drawn from one list or several, as Python's `itertools` makes them.

use churten_template::limits::ITEMS;
use churten_template::{Error, Function, ListRef, Rest, Result, Val};

use crate::types;

pub fn family() -> Vec<Function> {
    let functions = [
        Function::new("zip(a, *others, strict=false)", "The lists side by side, as far as the shortest goes.", zip),
        Function::new(
            "zip_longest(a, *others, fillvalue)",
            "The lists side by side, as far as the longest goes.",
            zip_longest,
        ),
        Function::new("product(a, *others, repeat=1)", "Every way to take one item from each list.", product),
        Function::new("permutations(iterable, r)", "Every order of `r` of the items, or of all.", permutations),
        Function::new("combinations(iterable, r)", "Every choice of `r` of the items.", combinations),
    ];
    functions.into_iter().map(|function| function.input(types::iterable).returns(types::lists_of_any)).collect()
}

fn lists(first: Vec<Val>, others: &Rest) -> Result<Vec<Vec<Val>>> {
    let others = others.iter().zip(1..).map(|(list, position)| list.to_vec().map_err(|error| error.blame(position)));
    [Ok(first)].into_iter().chain(others).collect()
}

fn side_by_side(lists: &[Vec<Val>], length: usize, filler: &Val) -> ListRef {
    (0..length)
        .map(|row| Val::tuple(lists.iter().map(|list| list.get(row).unwrap_or(filler).clone()).collect()))
        .collect()
}

fn zip(first: Vec<Val>, others: Rest, strict: bool) -> Result<ListRef> {
    let lists = lists(first, &others)?;
    let shortest = lists.iter().map(Vec::len).min().unwrap_or(0);
    if strict && lists.iter().any(|list| list.len() > shortest) {
        return Err(Error::new("the lists differ in length"));
    }
    Ok(side_by_side(&lists, shortest, &Val::None))
}

fn zip_longest(first: Vec<Val>, others: Rest, filler: Option<Val>) -> Result<ListRef> {
    let lists = lists(first, &others)?;
    Ok(side_by_side(&lists, lists.iter().map(Vec::len).max().unwrap_or(0), &filler.unwrap_or_default()))
}

fn count(number: i64) -> Result<usize> {
    let count = usize::try_from(number).map_err(|_| Error::new("expected a number that is not negative"))?;
    ITEMS.check(count)?;
    Ok(count)
}

/// Refuses a result that would be too large before any of it is made.
fn check_size(rows: f64, width: usize) -> Result<()> {
    Ok(ITEMS.check((rows * width.max(1) as f64) as usize)?)
}

fn product(first: Vec<Val>, others: Rest, repeat: i64) -> Result<ListRef> {
    let lists = lists(first, &others)?;
    let columns: Vec<&Vec<Val>> =
        lists.iter().cycle().take(count(repeat.saturating_mul(lists.len() as i64))?).collect();
    let rows: f64 = columns.iter().map(|column| column.len() as f64).product();
    check_size(rows, columns.len())?;
    let row = |mut number: usize| {
        let mut row = Vec::with_capacity(columns.len());
        for column in columns.iter().rev() {
            row.push(column[number % column.len()].clone());
            number /= column.len();
        }
        row.reverse();
        Val::tuple(row)
    };
    Ok((0..rows as usize).map(row).collect())
}

fn permutations(items: Vec<Val>, length: Option<i64>) -> Result<ListRef> {
    let length = length.map_or(Ok(items.len()), count)?;
    check_size((0..length).map(|taken| items.len().saturating_sub(taken) as f64).product(), length)?;
    Ok(rows(&items, length, |row| (0..items.len()).filter(|index| !row.contains(index)).collect()))
}

fn combinations(items: Vec<Val>, length: i64) -> Result<ListRef> {
    let (length, available) = (count(length)?, items.len());
    let fewer = length.min(available.saturating_sub(length));
    check_size((0..fewer).map(|taken| (available - taken) as f64 / (taken + 1) as f64).product(), length)?;
    // Each choice leaves enough items after it for the rest of the row.
    Ok(rows(&items, length, |row| (row.last().map_or(0, |last| last + 1)..=available - length + row.len()).collect()))
}

/// All rows of `length` items, in order. `choices` gives the positions that may follow those taken so far.
fn rows(items: &[Val], length: usize, choices: impl Fn(&[usize]) -> Vec<usize>) -> ListRef {
    let (mut rows, mut row) = (Vec::new(), Vec::new());
    let mut untried: Vec<std::vec::IntoIter<usize>> = Vec::new();
    while length <= items.len() {
        if row.len() == length {
            rows.push(Val::tuple(row.iter().map(|index: &usize| items[*index].clone()).collect()));
        } else {
            untried.push(choices(&row).into_iter());
        }
        while untried.pop_if(|choices| choices.len() == 0).is_some() {}
        let Some(next) = untried.last_mut().and_then(Iterator::next) else { break };
        row.truncate(untried.len() - 1);
        row.push(next);
    }
    rows.into()
}
