//! Python's `csv.reader` in its `excel` dialect.

/// The rows of `text`, whose lines end in `\n`. A blank line is a row with no fields.
pub fn rows(text: &str, delimiter: char) -> impl Iterator<Item = Vec<String>> {
    let mut letters = text.chars().peekable();
    std::iter::from_fn(move || {
        letters.peek()?;
        let mut row = Vec::new();
        if letters.next_if_eq(&'\n').is_some() {
            return Some(row);
        }
        loop {
            let mut field = String::new();
            let mut quoted = letters.next_if_eq(&'"').is_some();
            let end = loop {
                match letters.next() {
                    Some('"') if quoted && letters.next_if_eq(&'"').is_none() => quoted = false,
                    Some(letter) if quoted || letter != delimiter && letter != '\n' => field.push(letter),
                    end => break end,
                }
            };
            row.push(field);
            if end != Some(delimiter) {
                return Some(row);
            }
        }
    })
}
