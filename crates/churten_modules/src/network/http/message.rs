//! HTTP/1.1 messages on the wire. A connection carries one request.

use std::fs::File;
use std::io::{self, BufRead, ErrorKind, Read, Write};
use std::path::PathBuf;

use churten_value::bytes;

use super::{Cookies, Limits, Response};

/// Names and values, in order. Case does not count in a name.
#[derive(Clone, Default)]
pub struct Headers(pub Vec<(String, String)>);

impl Headers {
    pub fn all(&self, name: &str) -> impl Iterator<Item = &str> {
        self.0.iter().filter(move |(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, value)| value.as_str())
    }

    /// Several values are joined by commas.
    pub fn get(&self, name: &str) -> Option<String> {
        Some(self.all(name).collect::<Vec<_>>()).filter(|values| !values.is_empty()).map(|values| values.join(", "))
    }

    pub fn has(&self, name: &str, value: &str) -> bool {
        self.all(name).any(|known| known.eq_ignore_ascii_case(value))
    }

    pub fn set(&mut self, name: &str, value: impl Into<String>) {
        self.remove(name);
        self.0.push((name.to_owned(), value.into()));
    }

    pub fn remove(&mut self, name: &str) {
        self.0.retain(|(known, _)| !known.eq_ignore_ascii_case(name));
    }
}

/// The value of `name` in a header such as `attachment; filename="a; b.txt"`.
pub fn parameter(header: &str, name: &str) -> Option<String> {
    let mut is_quoted = false;
    let mut fields = header.split(|c| {
        is_quoted ^= c == '"';
        !is_quoted && matches!(c, ';' | ',')
    });
    let (_, value) =
        fields.find_map(|field| field.split_once('=').filter(|(key, _)| key.trim().eq_ignore_ascii_case(name)))?;
    Some(value.trim().trim_matches('"').to_owned())
}

/// What a request sends. Files are streamed, and read again after a redirect.
#[derive(Clone)]
pub struct Body(pub Vec<Piece>);

#[derive(Clone)]
pub enum Piece {
    Bytes(Vec<u8>),
    File(PathBuf),
}

impl Body {
    fn length(&self) -> io::Result<u64> {
        let length = |piece: &Piece| match piece {
            Piece::Bytes(bytes) => Ok(bytes.len() as u64),
            Piece::File(path) => Ok(path.metadata()?.len()),
        };
        self.0.iter().map(length).sum()
    }
}

pub(super) fn write_request(
    stream: &mut dyn Write,
    method: &str,
    target: &str,
    mut headers: Headers,
    body: Option<&Body>,
) -> io::Result<()> {
    headers.remove("Content-Length");
    if body.is_some() || matches!(method, "POST" | "PUT" | "PATCH") {
        headers.set("Content-Length", body.map_or(Ok(0), Body::length)?.to_string());
    }
    if body.is_some() && headers.get("Content-Type").is_none() {
        headers.set("Content-Type", "application/x-www-form-urlencoded");
    }
    let mut head = format!("{method} {target} HTTP/1.1\r\n");
    for (name, value) in &headers.0 {
        if name.contains([':', '\r', '\n']) || value.contains(['\r', '\n']) {
            return Err(io::Error::other(format!("Invalid header {name:?}: it holds a line break")));
        }
        head += &format!("{name}: {value}\r\n");
    }
    stream.write_all(&bytes::encode(&(head + "\r\n")))?;
    for piece in body.iter().flat_map(|body| &body.0) {
        match piece {
            Piece::Bytes(bytes) => stream.write_all(bytes)?,
            Piece::File(path) => drop(io::copy(&mut File::open(path)?, stream)?),
        }
    }
    stream.flush()
}

/// The status, its reason and the headers.
type Head = (u16, String, Headers);

/// Passes over interim responses, which count towards the size.
pub(super) fn read_head(stream: &mut dyn BufRead, limits: Limits) -> io::Result<Head> {
    let mut stream = stream.take(limits.head_size.most as u64);
    let (mut head, mut start) = (Vec::new(), 0);
    while stream.read_until(b'\n', &mut head)? > 0 {
        // The first line shows whether this is HTTP at all, and a blank one ends the head.
        let (is_first, is_blank) = (start == 0, matches!(&head[start..], b"\n" | b"\r\n"));
        match if is_first || is_blank { parse_head(&head, limits)? } else { None } {
            Some((100 | 102 | 103, ..)) => head.clear(),
            Some(parsed) => return Ok(parsed),
            None if is_first && is_blank => head.clear(),
            None => {}
        }
        start = head.len();
    }
    Err(match stream.limit() {
        0 => io::Error::other(limits.head_size.to_string()),
        _ => io::Error::other("Remote end closed connection without response"),
    })
}

/// `None` if there is more to come.
fn parse_head(head: &[u8], limits: Limits) -> io::Result<Option<Head>> {
    let mut parser = httparse::ParserConfig::default();
    parser.allow_obsolete_multiline_headers_in_responses(true).ignore_invalid_headers_in_responses(true);
    let mut slots = vec![httparse::EMPTY_HEADER; memchr::memchr_iter(b'\n', head).count().min(limits.headers.most)];
    let mut response = httparse::Response::new(&mut slots);
    match parser.parse_response(&mut response, head) {
        Ok(httparse::Status::Complete(_)) => {}
        Ok(httparse::Status::Partial) => return Ok(None),
        Err(httparse::Error::TooManyHeaders) => return Err(io::Error::other(limits.headers.to_string())),
        Err(error) => return Err(io::Error::other(error)),
    }
    let headers =
        response.headers.iter().map(|header| (header.name.to_owned(), bytes::decode(header.value).into_owned()));
    let reason = response.reason.unwrap_or_default().to_owned();
    Ok(Some((response.code.unwrap_or_default(), reason, Headers(headers.collect()))))
}

pub(super) fn read_response(mut stream: impl BufRead + 'static, limits: Limits, method: &str) -> io::Result<Response> {
    let (status, reason, headers) = read_head(&mut stream, limits)?;
    let length = headers.all("Content-Length").next().and_then(|length| length.trim().parse().ok());
    let (left, framing) = match length {
        _ if method == "HEAD" || matches!(status, 101 | 204 | 304) => (0, Framing::Length),
        _ if headers.has("Transfer-Encoding", "chunked") => (0, Framing::Chunks),
        Some(length) => (length, Framing::Length),
        None => (u64::MAX, Framing::UntilClosed),
    };
    let body = Box::new(BodyReader { stream, left, framing });
    Ok(Response { status: Some(status), reason, headers, body, redirected_to: None, cookies: Cookies::default() })
}

#[derive(Clone, Copy, PartialEq)]
enum Framing {
    Length,
    Chunks,
    UntilClosed,
}

struct BodyReader<R> {
    stream: R,
    /// The bytes still to come in the body, or in its current chunk.
    left: u64,
    framing: Framing,
}

impl<R: BufRead> BodyReader<R> {
    fn next_chunk(&mut self) -> io::Result<()> {
        let (mut line, mut stream) = (Vec::new(), self.stream.by_ref().take(4096));
        while stream.read_until(b'\n', &mut line)? > 0 && line.trim_ascii().is_empty() {}
        let Ok(httparse::Status::Complete((_, size))) = httparse::parse_chunk_size(line.trim_ascii_start()) else {
            return Err(io::Error::other("the next chunk is missing or malformed"));
        };
        (self.left, self.framing) = (size, if size == 0 { Framing::Length } else { Framing::Chunks });
        Ok(())
    }
}

impl<R: BufRead> Read for BodyReader<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.left == 0 && self.framing == Framing::Chunks {
            self.next_chunk()?;
        }
        if self.left == 0 || buffer.is_empty() {
            return Ok(0);
        }
        let length = match self.stream.by_ref().take(self.left).read(buffer) {
            // Many servers close without ending TLS first.
            Err(error) if error.kind() == ErrorKind::UnexpectedEof => 0,
            Err(error) if error.kind() == ErrorKind::WouldBlock => return Err(ErrorKind::TimedOut.into()),
            read => read?,
        };
        if length == 0 && self.framing != Framing::UntilClosed {
            return Err(io::Error::other(format!("the connection closed with {} bytes still to come", self.left)));
        }
        self.left -= length as u64;
        Ok(length)
    }
}
