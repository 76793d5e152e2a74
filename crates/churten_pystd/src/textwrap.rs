//! Python's `textwrap.wrap`, with tabs and other white space left as they are.

pub struct Wrapper {
    /// In characters, and at least 1.
    pub width: usize,
    pub break_long_words: bool,
    pub break_on_hyphens: bool,
}

impl Wrapper {
    pub fn wrap(&self, text: &str) -> Vec<String> {
        let text: Vec<char> = text.chars().collect();
        let mut pending = self.chunks(&text);
        pending.reverse();
        let mut lines = Vec::new();
        while !pending.is_empty() {
            if !lines.is_empty() {
                pending.pop_if(|chunk| is_blank(chunk));
            }
            let mut line = self.fill_line(&mut pending);
            line.pop_if(|chunk| is_blank(chunk));
            if !line.is_empty() {
                lines.push(line.into_iter().flatten().collect());
            }
        }
        lines
    }

    /// Takes the chunks of one line from the end of `pending`.
    fn fill_line<'a>(&self, pending: &mut Vec<&'a [char]>) -> Vec<&'a [char]> {
        let (mut line, mut room) = (Vec::new(), self.width);
        while let Some(chunk) = pending.pop_if(|chunk| chunk.len() <= room) {
            room -= chunk.len();
            line.push(chunk);
        }
        let Some(word) = pending.last_mut().filter(|word| word.len() > self.width) else { return line };
        if self.break_long_words {
            let hyphen = word[..room].iter().rposition(|letter| *letter == '-');
            let hyphen = hyphen.filter(|at| self.break_on_hyphens && word[..*at].iter().any(|letter| *letter != '-'));
            let (head, tail) = word.split_at(hyphen.map_or(room, |at| at + 1));
            line.push(head);
            *word = tail;
        } else if line.is_empty() {
            line.extend(pending.pop());
        }
        line
    }

    /// Runs of white space, and the words or parts of words between which a line may break.
    fn chunks<'a>(&self, text: &'a [char]) -> Vec<&'a [char]> {
        let mut chunks = Vec::new();
        let mut start = 0;
        for at in 1..=text.len() {
            let ends = at == text.len()
                || is_space(text[at - 1]) != is_space(text[at])
                || self.break_on_hyphens && breaks_at_hyphen(text, start, at);
            if ends {
                chunks.push(&text[start..at]);
                start = at;
            }
        }
        chunks
    }
}

/// Whether the chunk that began at `start` ends before `at`: around a dash (`--`), or after a word's hyphen.
fn breaks_at_hyphen(text: &[char], start: usize, at: usize) -> bool {
    let dash_length = |from: usize| {
        let follows_word = from > 0 && (is_word(text[from - 1]) || "!\"'&.,?".contains(text[from - 1]));
        let length = if follows_word { text[from..].iter().take_while(|letter| **letter == '-').count() } else { 0 };
        (length >= 2 && text.get(from + length).is_some_and(|next| is_word(*next))).then_some(length)
    };
    if dash_length(at).is_some() || text[at] != '-' && dash_length(start) == Some(at - start) {
        return true;
    }
    let letter = |letter: &char| is_word(*letter) && !letter.is_numeric();
    let before = match &text[..at] {
        [.., first, '-', second, '-'] => letter(first) && letter(second),
        [.., first, second, '-'] => letter(first) && letter(second),
        _ => false,
    };
    let after = match &text[at..] {
        [first, '-', second, ..] | [first, second, ..] => letter(first) && letter(second),
        _ => false,
    };
    at - start >= 2 && before && after
}

fn is_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

fn is_space(letter: char) -> bool {
    matches!(letter, '\t'..='\r' | ' ')
}

fn is_blank(chunk: &[char]) -> bool {
    chunk.iter().all(|letter| letter.is_whitespace())
}
