//! Reading the literals in Python source without running it.

use churten_value::{Map, Value};

/// The key under which a map lists the keys whose values are computed; `**` stands for keys that are themselves.
pub(super) const COMPUTED: &str = "<computed>";
const MOST_DEPTH: usize = 32;

/// The literal that is first assigned to `name`, or passed under that name. A name leads to its own assignment.
pub(super) fn assigned(source: &str, name: &str) -> Option<Value> {
    let direct = right_sides(source, name).find_map(|rest| Reader { rest, depth: 0 }.value());
    direct.or_else(|| {
        let aliases = right_sides(source, name).map(|rest| Reader { rest, depth: 0 }.word());
        aliases
            .filter(|alias| !alias.is_empty() && !is_changed(source, alias))
            .find_map(|alias| right_sides(source, alias).find_map(|rest| Reader { rest, depth: 0 }.value()))
    })
}

/// Whether the map called `name` is added to or assigned again, so that its literal is not all of it.
pub(super) fn is_changed(source: &str, name: &str) -> bool {
    [".update(", "[", " |=", ".setdefault("].iter().any(|change| source.contains(&format!("{name}{change}")))
        || right_sides(source, name).filter(|rest| !rest.trim_start().starts_with(name)).count() > 1
}

fn right_sides<'a>(source: &'a str, name: &'a str) -> impl Iterator<Item = &'a str> {
    source.match_indices(name).filter_map(move |(start, _)| {
        let rest = source[start + name.len()..].trim_start_matches(' ').strip_prefix('=')?;
        (!source[..start].ends_with(is_word_character) && !rest.starts_with('=')).then_some(rest)
    })
}

fn is_word_character(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

struct Reader<'a> {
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
        if self.depth > MOST_DEPTH {
            return None;
        }
        if let Some(text) = self.string() {
            return Some(text.into());
        }
        if let Some((_, close)) = [("[", "]"), ("(", ")")].into_iter().find(|(open, _)| self.take(open)) {
            let mut items = Vec::new();
            self.each_until(close, |this| items.push(this.element()));
            return items.into_iter().collect();
        }
        if self.take("{") {
            return Some(self.map("}", |this| this.string().filter(|_| this.take(":"))));
        }
        match self.word() {
            "dict" if self.take("(") => {
                Some(self.map(")", |this| Some(this.word().to_owned()).filter(|_| this.take("="))))
            }
            "True" => Some(true.into()),
            "False" => Some(false.into()),
            "None" => Some(Value::None),
            digits => digits.parse::<i64>().ok().map(Value::Int),
        }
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
