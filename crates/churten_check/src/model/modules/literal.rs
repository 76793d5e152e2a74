//! Reading the literals in Python source without running it.

use std::cell::Cell;

use churten_value::{Map, Value};

/// The key under which a map lists the keys whose values are computed; `**` stands for keys that are themselves.
pub(super) const COMPUTED: &str = "<computed>";
const MAX_DEPTH: usize = 32;

/// The literal that is first assigned to `name`.
pub(super) fn assigned(source: &str, name: &str) -> Option<Value> {
    right_sides(source, name).find_map(|rest| Reader { source, rest, depth: 0 }.value())
}

/// The arguments of the only call of `function`, by name. `first` is the name of its first parameter.
pub(super) fn arguments(source: &str, function: &str, first: &str) -> Option<Map> {
    let opening = format!("{function}(");
    let mut calls = source.match_indices(&opening).filter(|(start, _)| source[..*start].ends_with([' ', '=']));
    let (start, _) = calls.next().filter(|_| calls.next().is_none())?;
    let mut reader = Reader { source, rest: &source[start + opening.len()..], depth: 0 };
    let is_first = Cell::new(true);
    let key = |this: &mut Reader| {
        let positional = is_first.replace(false).then(|| first.to_owned());
        this.keyword().or(positional)
    };
    reader.map(")", key).as_map().cloned()
}

/// Whether `**` may pass on keys that the source does not spell out.
pub(super) fn spreads_unwritten_keys(source: &str) -> bool {
    let is_written_out = |name: &str| {
        let is_literal = |rest: &str| ["dict(", "{"].iter().any(|start| rest.trim_start().starts_with(start));
        let subscript = format!("{name}[");
        right_sides(source, name).next().is_some()
            && right_sides(source, name).all(is_literal)
            && !source.contains(&format!("{name}.update("))
            && source.split(&subscript).skip(1).all(|key| key.starts_with(['"', '\'']))
    };
    let mut names = source.split("**").skip(1).map(|rest| Reader { source, rest, depth: 0 }.word());
    names.any(|name| name.is_empty() || !is_written_out(name))
}

/// What follows each `name =` that starts a line.
fn right_sides<'a>(source: &'a str, name: &'a str) -> impl Iterator<Item = &'a str> {
    source.match_indices(name).filter_map(move |(start, _)| {
        let rest = source[start + name.len()..].trim_start_matches(' ').strip_prefix('=')?;
        let before = source[..start].trim_end_matches([' ', '\t']);
        ((before.is_empty() || before.ends_with('\n')) && !rest.starts_with('=')).then_some(rest)
    })
}

/// The one right side of a variable that nothing changes. A keyword argument has no space after its `=`.
fn constant<'a>(source: &'a str, name: &'a str) -> Option<&'a str> {
    const CHANGES: [&str; 8] = [".append(", ".extend(", ".pop(", ".setdefault(", ".update(", "[", " |=", " +="];
    let is_changed =
        CHANGES.iter().any(|change| source.contains(&format!("{name}{change}"))) || is_handed_on(source, name);
    let mut sides = right_sides(source, name).filter(|rest| rest.starts_with(' ') && !rest[1..].starts_with(name));
    sides.next().filter(|_| !is_changed && sides.next().is_none())
}

/// Whether a statement that is only a call gives the variable to a function, which can only be to have it changed.
fn is_handed_on(source: &str, name: &str) -> bool {
    source.lines().filter_map(|line| line.trim().strip_suffix(')')?.split_once('(')).any(|(function, arguments)| {
        let is_call = !function.is_empty() && function.chars().all(|letter| is_word_character(letter) || letter == '.');
        is_call && function != "AnsibleModule" && arguments.split(',').any(|argument| argument.trim() == name)
    })
}

fn is_word_character(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

struct Reader<'a> {
    source: &'a str,
    rest: &'a str,
    depth: usize,
}

impl<'a> Reader<'a> {
    fn skip_space(&mut self) {
        loop {
            self.rest = self.rest.trim_start_matches(|c: char| c.is_whitespace() || c == '\\');
            let Some(comment) = self.rest.strip_prefix('#') else { return };
            self.rest = comment.split_once('\n').map_or("", |(_, rest)| rest);
        }
    }

    fn take(&mut self, token: &str) -> bool {
        self.skip_space();
        self.rest.strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn word(&mut self) -> &'a str {
        self.skip_space();
        let (word, rest) = self.rest.split_at(self.rest.find(|c| !is_word_character(c)).unwrap_or(self.rest.len()));
        self.rest = rest;
        word
    }

    /// `None` if what comes next is no literal.
    fn value(&mut self) -> Option<Value> {
        if self.depth > MAX_DEPTH {
            return None;
        }
        if let Some(text) = self.string() {
            return Some(text.into());
        }
        if let Some((_, close)) = [("[", "]"), ("(", ")")].into_iter().find(|(open, _)| self.take(open)) {
            let (mut items, mut has_comma) = (Vec::new(), false);
            self.each_until(close, |this| {
                items.push(this.element());
                has_comma |= this.rest.starts_with(',');
            });
            // Without a comma, parentheses only group.
            if close == ")" && !has_comma && items.len() == 1 {
                return items.pop()?;
            }
            return items.into_iter().collect();
        }
        if self.take("{") {
            return Some(self.map("}", |this| this.string().filter(|_| this.take(":"))));
        }
        match self.word() {
            "dict" if self.take("(") => Some(self.map(")", Self::keyword)),
            "True" => Some(true.into()),
            "False" => Some(false.into()),
            "None" => Some(Value::None),
            "" => None,
            word => word.parse::<i64>().ok().map(Value::Int).or_else(|| self.variable(word)),
        }
    }

    fn variable(&self, name: &'a str) -> Option<Value> {
        // Each name counts as many levels, so that names that repeat each other cannot multiply the work.
        let mut reader = Reader { rest: constant(self.source, name)?, depth: self.depth + MAX_DEPTH / 3, ..*self };
        reader.value().filter(|_| reader.rest.trim_start_matches(' ').starts_with(['\n', '\r', '#']))
    }

    /// The `name` of `name=`, if that comes next.
    fn keyword(&mut self) -> Option<String> {
        let before = self.rest;
        let name = Some(self.word().to_owned()).filter(|_| self.take("="));
        self.rest = if name.is_some() { self.rest } else { before };
        name
    }

    /// One item of a collection. An expression that only starts with a literal is none.
    fn element(&mut self) -> Option<Value> {
        let value = self.value();
        self.skip_space();
        let is_whole = self.rest.starts_with([',', ')', ']', '}']);
        self.skip_expression();
        value.filter(|_| is_whole)
    }

    fn map(&mut self, close: &str, key: impl Fn(&mut Self) -> Option<String>) -> Value {
        let (mut members, mut computed) = (Map::new(), Vec::new());
        self.each_until(close, |this| match (key(this), this.element()) {
            (Some(key), Some(value)) => drop(members.insert(key, value)),
            (key, _) => computed.push(key.unwrap_or_else(|| "**".to_owned())),
        });
        if computed.is_empty() { members } else { members.with(COMPUTED, computed) }.into()
    }

    fn each_until(&mut self, close: &str, mut read: impl FnMut(&mut Self)) {
        self.depth += 1;
        while !self.take(close) {
            read(self);
            if !self.take(",") {
                self.take(close);
                break;
            }
        }
        self.depth -= 1;
    }

    fn skip_expression(&mut self) {
        let mut open = 0_usize;
        loop {
            while self.string().is_some() {}
            match self.rest.chars().next() {
                None => return,
                Some(',' | ')' | ']' | '}') if open == 0 => return,
                Some(character) => {
                    open = open + usize::from("([{".contains(character)) - usize::from(")]}".contains(character));
                    self.rest = &self.rest[character.len_utf8()..];
                }
            }
        }
    }

    fn string(&mut self) -> Option<String> {
        self.skip_space();
        let is_raw = self.rest.starts_with(['r', 'R']);
        let opened = self.rest.strip_prefix(['r', 'R', 'u']).unwrap_or(self.rest);
        let quote = ["\"\"\"", "'''", "\"", "'"].into_iter().find(|quote| opened.starts_with(quote))?;
        let body = &opened[quote.len()..];
        let is_escaped = |end: usize| (end - body[..end].trim_end_matches('\\').len()) % 2 == 1;
        let end = body.match_indices(quote).map(|(end, _)| end).find(|end| !is_escaped(*end))?;
        self.rest = &body[end + quote.len()..];
        let text = &body[..end];
        Some(if is_raw { text.to_owned() } else { text.replace("\\\n", "").replace("\\\\", "\\") })
    }
}
