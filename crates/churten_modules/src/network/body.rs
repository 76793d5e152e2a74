//! The `body` of `uri`, in each of its formats.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use churten_params::Choice;
use churten_pystd::path::basename;
use churten_pystd::urllib::quote;
use churten_value::{Map, Value, bytes, json};

use super::http::{Body, Piece};
use super::media_types;

#[derive(Choice, Clone, Copy, PartialEq)]
pub enum Format {
    #[choice(name = "form-urlencoded")]
    FormUrlencoded,
    Json,
    Raw,
    #[choice(name = "form-multipart")]
    FormMultipart,
}

impl Format {
    /// The body, and the content type that goes with it.
    pub fn encode(self, value: &Value) -> Result<(Option<Body>, Option<String>), String> {
        let text = match (self, value) {
            (Format::FormMultipart, _) => return multipart(value).map(|(body, kind)| (Some(body), Some(kind))),
            (_, Value::Str(text)) => Some(text.to_string()),
            (Format::Json, _) => Some(json::to_string(value, &json::Style::default())),
            (_, Value::None) => None,
            (Format::FormUrlencoded, _) => Some(form(value)?),
            (Format::Raw, Value::List(items)) if items.is_empty() => Some(String::new()),
            (Format::Raw, Value::Map(fields)) if fields.is_empty() => Some(String::new()),
            (Format::Raw, Value::List(_) | Value::Map(_)) => {
                return Err("it is not text; set `body_format: json`".into());
            }
            (Format::Raw, scalar) => Some(scalar.to_string()),
        };
        let kind = match self {
            Format::Json => Some("application/json".to_owned()),
            Format::FormUrlencoded => Some("application/x-www-form-urlencoded".to_owned()),
            _ => None,
        };
        Ok((text.map(|text| Body(vec![piece(&text)])), kind))
    }
}

fn piece(text: &str) -> Piece {
    Piece::Bytes(bytes::encode(text).into_owned())
}

/// From a map or a list of pairs. A list as a value repeats its name.
fn form(value: &Value) -> Result<String, String> {
    let pairs: Vec<(&Value, &Value)> = match value {
        Value::Map(fields) => fields.iter().collect(),
        _ => {
            let pairs = value.as_items().iter().map(|pair| match pair.as_items() {
                [name, value] => Ok((name, value)),
                // Upstream's `uri` target matches on the first words.
                _ => Err(format!(
                    "too many values to unpack, or too few: expected a name and a value, not {}",
                    pair.describe()
                )),
            });
            pairs.collect::<Result<_, _>>()?
        }
    };
    let escape = |value: &Value| quote(&value.to_text().to_bytes(), b" ").replace(' ', "+");
    let fields = pairs.into_iter().flat_map(|(name, values)| values.as_items().iter().map(move |value| (name, value)));
    let fields =
        fields.filter(|(_, value)| !value.is_none()).map(|(name, value)| format!("{}={}", escape(name), escape(value)));
    Ok(fields.collect::<Vec<_>>().join("&"))
}

fn multipart(value: &Value) -> Result<(Body, String), String> {
    let fields =
        value.as_map().ok_or_else(|| format!("a multipart `body` takes a dictionary, not {}", value.type_name()))?;
    let mut fields: Vec<_> = fields.iter().map(|(name, field)| (name.to_text(), field)).collect();
    fields.sort_by(|a, b| a.0.cmp(&b.0));
    let mut noise = [0; 16];
    getrandom::fill(&mut noise).map_err(|error| error.to_string())?;
    let boundary = format!("----AnsibleFormBoundary{}", hex::encode(noise));
    let mut pieces = Vec::new();
    for (name, field) in fields {
        pieces.push(piece(&format!("--{boundary}\r\n")));
        pieces.extend(match field {
            Value::Str(text) => part(&name, &churten_value::map! { "content" => text, "mime_type" => "text/plain" })?,
            Value::Map(options) => part(&name, options)?,
            // Upstream's `uri` target matches on these words.
            other => return Err(format!("value must be a string, or mapping, cannot be type {}", other.type_name())),
        });
    }
    pieces.push(piece(&format!("--{boundary}--\r\n")));
    Ok((Body(pieces), format!("multipart/form-data; boundary={boundary}")))
}

/// A part's headers and content, and the line end after it.
fn part(name: &str, options: &Map) -> Result<[Piece; 3], String> {
    let given = |key| options.get(key).filter(|value| !value.is_none()).map(Value::to_text);
    let (mut content, file_name) = match (given("content"), given("filename")) {
        (Some(content), None) => (piece(&content), None),
        (Some(content), Some(name)) if !content.is_empty() => (piece(&content), Some(name.to_string())),
        (_, Some(path)) => (Piece::File(path.to_path()), Some(basename(&path).to_owned())),
        (None, None) => return Err("each part needs `filename` or `content`".into()),
    };
    let encoding = match options.get_str("multipart_encoding") {
        None | Some("") => "",
        Some("7or8bit") => "Content-Transfer-Encoding: 7bit\r\n",
        Some("base64") => {
            let raw = match content {
                Piece::Bytes(bytes) => bytes,
                Piece::File(path) => std::fs::read(&path).map_err(|error| format!("{}: {error}", path.display()))?,
            };
            content = piece(&raw.chunks(57).map(|line| STANDARD.encode(line)).collect::<Vec<_>>().join("\r\n"));
            "Content-Transfer-Encoding: base64\r\n"
        }
        Some(_) => return Err("multipart_encoding must be one of ('base64', '7or8bit').".into()),
    };
    let kind = match options.get_str("mime_type").filter(|kind| !kind.is_empty()) {
        Some(kind) => kind.to_owned(),
        None => file_name.as_deref().and_then(media_types::guess).unwrap_or_else(|| "application/octet-stream".into()),
    };
    let quoted = |text: &str| format!("\"{}\"", text.replace('"', "%22").replace('\r', "%0D").replace('\n', "%0A"));
    let file_name = file_name.map(|file_name| format!("; filename={}", quoted(&file_name))).unwrap_or_default();
    let head = format!(
        "{encoding}Content-Type: {kind}\r\nContent-Disposition: form-data; name={}{file_name}\r\n\r\n",
        quoted(name)
    );
    Ok([piece(&head), content, piece("\r\n")])
}
