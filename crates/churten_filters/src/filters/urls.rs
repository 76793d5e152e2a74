//! URLs.

use churten_pystd::urllib::{self, Url};
use churten_template::{Error, Function, Result, Val};
use churten_value::{Text, map};

use crate::failure;

pub fn family() -> Vec<Function> {
    vec![
        Function::new(
            "urlencode(value)",
            "Text encoded for a URL's path, or a dictionary or pairs as a query.",
            urlencode,
        ),
        Function::new("urldecode(string)", "Text from a URL, with its `%` escapes and `+` decoded.", urldecode),
        Function::new(
            "urlsplit(value, query='', alias='urlsplit')",
            "A URL's parts, or the one that `query` names.",
            urlsplit,
        ),
    ]
}

fn urlencode(value: Val) -> Result<String> {
    let in_query = |part: &Val| Ok::<_, Error>(urllib::quote(&part.to_text()?.to_bytes(), b" ").replace(' ', "+"));
    let pair = |item: Val| match &item.to_vec()?[..] {
        [name, value] => Ok((name.clone(), value.clone())),
        _ => Err(Error::expected("a pair", &item)),
    };
    let pairs = match &value {
        Val::Dict(dict) => dict.items()?,
        Val::List(_) | Val::Tuple(_) => value.iter()?.map(pair).collect::<Result<_>>()?,
        _ => return Ok(urllib::quote(&value.to_text()?.to_bytes(), b"/")),
    };
    let fields = pairs.iter().map(|(name, value)| Ok(format!("{}={}", in_query(name)?, in_query(value)?)));
    Ok(fields.collect::<Result<Vec<_>>>()?.join("&"))
}

fn urldecode(text: Text) -> String {
    String::from_utf8_lossy(&urllib::unquote(&text.replace('+', " "))).into_owned()
}

fn urlsplit(text: Text, wanted: Option<Text>, alias: Text) -> Result<Val> {
    let url = Url::split(&text).map_err(failure)?;
    let parts = map! {
        "fragment" => &url.fragment,
        "hostname" => url.hostname(),
        "netloc" => &url.netloc,
        "password" => url.password(),
        "path" => &url.path,
        "port" => url.port().map_err(failure)?.map(i64::from),
        "query" => &url.query,
        "scheme" => &url.scheme,
        "username" => url.username(),
    };
    let Some(wanted) = wanted.filter(|wanted| !wanted.is_empty()) else { return Ok(parts.into()) };
    let unknown = || churten_source::Diagnostic::error(format!("{alias}: unknown URL component: {wanted}"));
    Ok(parts.get(&wanted).ok_or_else(|| unknown().suggest(&wanted, parts.names()))?.into())
}
