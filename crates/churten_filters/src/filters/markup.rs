//! HTML and XML.

use churten_pystd::re::{self, Flags};
use churten_pystd::text::is_space;
use churten_template::{DictRef, Error, Function, Result, Stringified, Val};
use churten_value::Text;

use crate::failure;

/// A host with `www.`, a scheme or a well-known top-level domain, then perhaps a port and a path.
const WEB_ADDRESS: &str = concat!(
    r"(?:(?:https?://|www\.)(?:[\w%-]+\.)*(?:[a-z]{2,63}|xn--[\w%]{2,59})",
    r"|(?:[\w%-]{2,63}\.)+(?:com|edu|gov|info|int|mil|net|org)",
    r"|https?://(?:\d{1,3}(?:\.\d{1,3}){3}|\[(?:[\da-f]{0,4}:){2}(?:[\da-f]{0,4}:?){1,6}\]))",
    r"(?::\d{1,5})?(?:[/?#]\S*)?",
);
const MAIL_ADDRESS: &str = r"\S+@\w[\w.-]*\.\w+";

pub fn family() -> Vec<Function> {
    vec![
        Function::new("escape(s)", "The text with `&<>\"'` as HTML entities, unless it is marked safe.", escape)
            .alias(&["e"]),
        Function::new("forceescape(value)", "Like `escape`, also for text that is marked safe.", forceescape),
        Function::new("safe(value)", "Marks text as needing no `escape`.", |text: Stringified| text.0.markup()),
        Function::new("striptags(value)", "The text without tags and entities, on one line.", striptags),
        Function::new("xmlattr(d, autospace=true)", "A dictionary as the attributes of a tag.", xmlattr),
        Function::new(
            "urlize(value, trim_url_limit, nofollow=false, target, rel, extra_schemes)",
            "The text as HTML, with its web and mail addresses as links.",
            urlize,
        ),
    ]
}

fn escape(text: Stringified) -> Text {
    if text.0.is_markup() { text.0 } else { forceescape(text) }
}

fn forceescape(text: Stringified) -> Text {
    let entities = [("&", "&amp;"), ("<", "&lt;"), (">", "&gt;"), ("'", "&#39;"), ("\"", "&#34;")];
    Text::from(entities.iter().fold(text.to_string(), |text, (letter, entity)| text.replace(letter, entity))).markup()
}

fn striptags(text: Stringified) -> String {
    let (mut kept, mut rest) = (String::new(), &*text);
    while let Some((before, tag)) = rest.split_once('<') {
        let closed = tag.strip_prefix("!--").map_or_else(|| tag.split_once('>'), |comment| comment.split_once("-->"));
        let Some((_, after)) = closed else { break };
        kept += before;
        rest = after;
    }
    kept += rest;
    let words: Vec<&str> = kept.split(is_space).filter(|word| !word.is_empty()).collect();
    html_escape::decode_html_entities(&words.join(" ")).into_owned()
}

fn xmlattr(attributes: DictRef, leading_space: bool) -> Result<String> {
    let mut text = String::new();
    for (name, value) in attributes.items()?.into_iter().filter(|(_, value)| !matches!(value, Val::None | Val::Blank)) {
        let name = name.to_text()?;
        if name.contains(|letter: char| letter.is_ascii_whitespace() || "/>=".contains(letter)) {
            return Err(Error::new("Invalid character in attribute name"));
        }
        let space = if leading_space || !text.is_empty() { " " } else { "" };
        text += &format!("{space}{}=\"{}\"", escape(Stringified(name)), escape(Stringified(value.to_text()?)));
    }
    Ok(text)
}

fn urlize(
    text: Stringified,
    longest_label: Option<i64>,
    nofollow: bool,
    target: Option<Text>,
    relations: Option<Text>,
    schemes: Option<Vec<Text>>,
) -> Result<String> {
    let given = relations.as_deref().unwrap_or_default().split_whitespace();
    let relations: std::collections::BTreeSet<&str> =
        given.chain(["noopener"]).chain(nofollow.then_some("nofollow")).collect();
    let attribute = |name, value: Text| format!(" {name}=\"{}\"", escape(Stringified(value)));
    let attributes = attribute("rel", Vec::from_iter(relations).join(" ").into())
        + &target.filter(|target| !target.is_empty()).map(|target| attribute("target", target)).unwrap_or_default();
    let longest_label = longest_label.map_or(usize::MAX, |length| length.max(0) as usize);
    let linker = Linker { attributes, longest_label, schemes: schemes.unwrap_or_default() };

    let mut html = String::new();
    for spaced in escape(text).split_inclusive(is_space) {
        let (start, end) = address_bounds(spaced.trim_end_matches(is_space));
        html.extend([&spaced[..start], &linker.link(&spaced[start..end])?, &spaced[end..]]);
    }
    Ok(html)
}

/// The part of a word inside any brackets and punctuation. A bracket that the address itself opens stays with it.
fn address_bounds(word: &str) -> (usize, usize) {
    let mut middle = word;
    while let Some(rest) = ["(", "&lt;"].iter().find_map(|opening| middle.strip_prefix(opening)) {
        middle = rest;
    }
    let start = word.len() - middle.len();
    while let Some(rest) = [")", ".", ",", "&gt;"].iter().find_map(|closing| middle.strip_suffix(closing)) {
        middle = rest;
    }
    let mut end = start + middle.len();
    for (opening, closing) in [("(", ")"), ("&lt;", "&gt;")] {
        let opened = word[start..end].matches(opening).count();
        if opened > word[start..end].matches(closing).count() {
            end += word[end..].match_indices(closing).take(opened).last().map_or(0, |(at, _)| at + closing.len());
        }
    }
    (start, end)
}

struct Linker {
    attributes: String,
    longest_label: usize,
    schemes: Vec<Text>,
}

impl Linker {
    fn link(&self, word: &str) -> Result<String> {
        let is = |pattern, text| {
            re::compile(pattern, Flags::IGNORECASE).and_then(|regex| regex.fullmatch(text)).map(|found| found.is_some())
        };
        let attributes = &self.attributes;
        if is(WEB_ADDRESS, word).map_err(failure)? {
            let scheme = if word.starts_with("http://") || word.starts_with("https://") { "" } else { "https://" };
            let label = word
                .char_indices()
                .nth(self.longest_label)
                .map_or(word.into(), |(at, _)| format!("{}...", &word[..at]));
            return Ok(format!("<a href=\"{scheme}{word}\"{attributes}>{label}</a>"));
        }
        let is_bare = !word.contains(':') && !word.starts_with("www.") && !word.starts_with('@');
        Ok(match word.strip_prefix("mailto:").or(is_bare.then_some(word)) {
            Some(mail) if is(MAIL_ADDRESS, mail).map_err(failure)? => format!("<a href=\"mailto:{mail}\">{mail}</a>"),
            _ if self.schemes.iter().any(|scheme| word.len() > scheme.len() && word.starts_with(scheme.as_str())) => {
                format!("<a href=\"{word}\"{attributes}>{word}</a>")
            }
            _ => word.into(),
        })
    }
}
