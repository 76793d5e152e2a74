//! One HTTP/1.1 request and its response on a stream.
//!
//! `ureq_proto` checks and writes the request, and frames both bodies. It is strict about what it reads, as a client
//! that reuses connections must be, while Python takes the replies of `nc` and of small devices. A connection here
//! carries one request, so nothing can be smuggled into a next one: the head is read with `httparse`'s lenient
//! settings, and `ureq_proto` is shown a tidy one that says only how the body ends.

use std::fs::File;
use std::io::{self, BufRead, ErrorKind, Read, Write};
use std::path::PathBuf;

use ureq_proto::client::state::{RecvBody, RecvResponse, SendBody, SendRequest};
use ureq_proto::client::{Call, RecvResponseResult, SendRequestResult, header_raw};
use ureq_proto::http::{HeaderName, HeaderValue};
use ureq_proto::{BodyMode, http};

use super::headers::{self, Headers};
use super::{Cookies, Limits, Response};
use crate::{Failure, OrFail};

const BUFFER_SIZE: usize = 1 << 16;
const MAX_CHUNK_LINE: u64 = 1 << 16;

/// What a request sends. Files are streamed, and read again after a redirect.
#[derive(Clone)]
pub struct Body(pub Vec<Piece>);

#[derive(Clone)]
pub enum Piece {
    Bytes(Vec<u8>),
    File(PathBuf),
}

/// A request that has been checked, and whose files are open, so that only the network can still fail it.
pub(super) struct Message<'a> {
    call: Call<SendRequest>,
    head: Vec<u8>,
    body: Box<dyn Read + 'a>,
}

impl<'a> Message<'a> {
    pub fn new(method: &str, target: &str, mut headers: Headers, body: Option<&'a Body>) -> Result<Self, Failure> {
        let (reader, length) = open(body)?;
        let needs_length = body.is_some()
            || headers.contains("Content-Length")
            || matches!(method, "POST" | "PUT" | "PATCH" | "QUERY");
        headers.remove("Content-Length");
        if needs_length && !headers.has("Transfer-Encoding", "chunked") {
            headers.set("Content-Length", length.to_string());
        }
        if body.is_some() {
            headers.set_default("Content-Type", "application/x-www-form-urlencoded");
        }
        // It would make `ureq_proto` wait for a go-ahead. Python sends the body at once, as a client may.
        headers.remove("Expect");

        // The `http` crate refuses signs that Python sends as they are, such as the quotes in a query. So it gets a
        // stand-in for the target, and the first line is written here.
        let mut request = http::Request::builder().method(method).uri("http://host/");
        let mut size = method.len() + 64;
        for (name, value) in &headers.0 {
            let value = headers::encode(value);
            if value.contains(&b'\n') || value.contains(&b'\r') {
                return Err(Failure::new(format!("Invalid header value: that of {name} holds a line break")));
            }
            if HeaderName::try_from(name).is_err() || HeaderValue::from_bytes(&value).is_err() {
                return Err(Failure::unsupported(format!("the header {name:?} has signs that HTTP does not allow")));
            }
            size += name.len() + value.len() + 4;
            request = header_raw(request, &title_case(name), &value);
        }
        let invalid = || "Invalid request";
        let mut call = Call::new(request.body(()).or_fail(invalid)?).or_fail(invalid)?;
        call.allow_non_standard_methods(true);
        if needs_length {
            call.force_send_body();
        }
        let mut call = call.proceed();
        let mut written = vec![0; size];
        let length = call.write(&mut written).or_fail(invalid)?;
        let mut head = format!("{method} {target} HTTP/1.1\r\n").into_bytes();
        head.extend(written[..length].split_inclusive(|byte| *byte == b'\n').skip(1).flatten());
        Ok(Message { call, head, body: reader })
    }

    pub fn send(mut self, stream: &mut dyn Write) -> io::Result<Sent> {
        stream.write_all(&self.head)?;
        let call = match self.call.proceed().map_err(io::Error::other)? {
            Some(SendRequestResult::RecvResponse(call)) => call,
            Some(SendRequestResult::SendBody(call)) => send_body(call, &mut self.body, stream)?,
            _ => return Err(io::Error::other("the request's head is incomplete")),
        };
        match stream.flush() {
            Err(error) if !is_refusal(&error) => Err(error),
            _ => Ok(Sent(call)),
        }
    }
}

/// The body as one reader, and its length.
fn open(body: Option<&Body>) -> Result<(Box<dyn Read + '_>, u64), Failure> {
    let mut whole: Box<dyn Read> = Box::new(io::empty());
    let mut length = 0;
    for piece in body.iter().flat_map(|body| &body.0) {
        match piece {
            Piece::Bytes(bytes) => {
                length += bytes.len() as u64;
                whole = Box::new(whole.chain(bytes.as_slice()));
            }
            Piece::File(path) => {
                let unreadable = || format!("Cannot read {}", path.display());
                let file = File::open(path).or_fail(unreadable)?;
                let size = file.metadata().or_fail(unreadable)?.len();
                length += size;
                // A log that grows meanwhile is sent as it was.
                whole = Box::new(whole.chain(file.take(size)));
            }
        }
    }
    Ok((whole, length))
}

/// `x-api-key` goes out as `X-Api-Key`, as from Python.
fn title_case(name: &str) -> String {
    let mut title = String::new();
    for letter in name.chars() {
        let is_inside_word = title.ends_with(|last: char| last.is_ascii_alphabetic());
        title.push(if is_inside_word { letter.to_ascii_lowercase() } else { letter.to_ascii_uppercase() });
    }
    title
}

fn send_body(mut call: Call<SendBody>, body: &mut dyn Read, stream: &mut dyn Write) -> io::Result<Call<RecvResponse>> {
    let mut output = vec![0; BUFFER_SIZE];
    let mut input = vec![0; call.calculate_max_input(BUFFER_SIZE)];
    let mut is_refused = false;
    while !call.can_proceed() {
        let length = body.read(&mut input)?;
        let (_, written) = call.write(&input[..length], &mut output).map_err(io::Error::other)?;
        if length == 0 && !call.can_proceed() {
            return Err(io::Error::other("a file shrank while it was being sent"));
        }
        if is_refused {
            continue;
        }
        match stream.write_all(&output[..written]) {
            Err(error) if is_refusal(&error) => is_refused = true,
            sent => sent?,
        }
    }
    call.proceed().ok_or_else(|| io::Error::other("the request's body is incomplete"))
}

/// A server that refuses an upload may close before it has read it, and still have said why.
fn is_refusal(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::BrokenPipe | ErrorKind::ConnectionReset)
}

/// A request that waits for its response.
pub(super) struct Sent(Call<RecvResponse>);

impl Sent {
    pub fn receive(self, mut stream: impl BufRead + 'static, limits: Limits) -> io::Result<Response> {
        let Head { status, reason, headers } = read_head(&mut stream, limits)?;
        let length = headers.first("Content-Length").and_then(|length| length.trim().parse::<u64>().ok());
        let framing = match length {
            _ if status < 200 || matches!(status, 204 | 304) => "Content-Length: 0\r\n".to_owned(),
            _ if headers.has("Transfer-Encoding", "chunked") => "Transfer-Encoding: chunked\r\n".to_owned(),
            Some(length) => format!("Content-Length: {length}\r\n"),
            None => String::new(),
        };
        let mut call = self.0;
        call.try_response(format!("HTTP/1.1 200 OK\r\n{framing}\r\n").as_bytes(), false).map_err(io::Error::other)?;
        let body: Box<dyn Read> = match call.proceed() {
            Some(RecvResponseResult::RecvBody(mut call)) => {
                call.stop_on_chunk_boundary(true);
                Box::new(BodyReader { stream, call, is_inside_chunk: false })
            }
            _ => Box::new(io::empty()),
        };
        Ok(Response { status: Some(status), reason, headers, body, redirected_to: None, cookies: Cookies::default() })
    }
}

pub(super) struct Head {
    pub status: u16,
    pub reason: String,
    pub headers: Headers,
}

/// Passes over interim responses, which count towards the size. The end of the stream also ends a head.
pub(super) fn read_head(stream: &mut dyn BufRead, limits: Limits) -> io::Result<Head> {
    let mut stream = stream.take(limits.head_size.max as u64);
    let mut head = Vec::new();
    loop {
        let start = head.len();
        let length = until_closed(stream.read_until(b'\n', &mut head))?;
        let is_first = start == 0;
        let is_blank = matches!(&head[start..], b"\n" | b"\r\n");
        if length == 0 && stream.limit() == 0 {
            return Err(io::Error::other(limits.head_size.to_string()));
        } else if length == 0 && head.is_empty() {
            return Err(io::Error::other("Remote end closed connection without response"));
        } else if length == 0 {
            head.extend(b"\n\n");
        } else if is_first && is_blank {
            head.clear();
            continue;
        } else if !is_first && !is_blank {
            continue;
        }
        // The first line alone shows whether this is HTTP at all.
        match parse_head(&head, limits)? {
            Some(Head { status: 100 | 102 | 103, .. }) => head.clear(),
            Some(parsed) => return Ok(parsed),
            None if length == 0 => return Err(io::Error::other("the response's head is incomplete")),
            None => {}
        }
    }
}

/// `None` if there is more to come.
fn parse_head(head: &[u8], limits: Limits) -> io::Result<Option<Head>> {
    let mut parser = httparse::ParserConfig::default();
    parser
        .allow_multiple_spaces_in_response_status_delimiters(true)
        .allow_obsolete_multiline_headers_in_responses(true)
        .ignore_invalid_headers_in_responses(true);
    let mut slots = vec![httparse::EMPTY_HEADER; memchr::memchr_iter(b'\n', head).count().min(limits.headers.max)];
    let mut response = httparse::Response::new(&mut slots);
    match parser.parse_response(&mut response, head) {
        Ok(httparse::Status::Complete(_)) => {}
        Ok(httparse::Status::Partial) => return Ok(None),
        Err(httparse::Error::TooManyHeaders) => return Err(io::Error::other(limits.headers.to_string())),
        Err(error) => return Err(io::Error::other(format!("the reply is not HTTP: {error}"))),
    }
    let headers = response.headers.iter().map(|header| (header.name.to_owned(), headers::decode(header.value)));
    Ok(Some(Head {
        status: response.code.unwrap_or_default(),
        reason: response.reason.unwrap_or_default().trim().to_owned(),
        headers: Headers(headers.collect()),
    }))
}

/// Many servers close without ending TLS first.
fn until_closed(read: io::Result<usize>) -> io::Result<usize> {
    match read {
        Err(error) if error.kind() == ErrorKind::UnexpectedEof => Ok(0),
        Err(error) if error.kind() == ErrorKind::WouldBlock => Err(ErrorKind::TimedOut.into()),
        read => read,
    }
}

struct BodyReader<R> {
    stream: R,
    call: Call<RecvBody>,
    is_inside_chunk: bool,
}

impl<R: BufRead> BodyReader<R> {
    /// Reads the line that ends a chunk, or gives the size of the next, and passes it on without extensions and with
    /// the line end that the standard asks for.
    fn pass_chunk_line(&mut self) -> io::Result<()> {
        let mut line = Vec::new();
        if until_closed(self.stream.by_ref().take(MAX_CHUNK_LINE).read_until(b'\n', &mut line))? == 0 {
            return Err(cut_short());
        }
        let size = line.split(|byte| *byte == b';').next().unwrap_or_default().trim_ascii();
        self.call.read(&[size, b"\r\n"].concat(), &mut []).map_err(io::Error::other)?;
        self.is_inside_chunk = !size.is_empty();
        Ok(())
    }
}

impl<R: BufRead> Read for BodyReader<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mode = self.call.body_mode();
        let ends_with_connection = matches!(mode, BodyMode::CloseDelimited);
        loop {
            if buffer.is_empty() || self.call.is_ended_chunked() || self.call.can_proceed() && !ends_with_connection {
                return Ok(0);
            }
            if matches!(mode, BodyMode::Chunked) && (!self.is_inside_chunk || self.call.is_on_chunk_boundary()) {
                self.pass_chunk_line()?;
                continue;
            }
            if until_closed(self.stream.fill_buf().map(<[u8]>::len))? == 0 {
                return if ends_with_connection { Ok(0) } else { Err(cut_short()) };
            }
            let (used, length) = self.call.read(self.stream.fill_buf()?, buffer).map_err(io::Error::other)?;
            self.stream.consume(used);
            if length > 0 {
                return Ok(length);
            }
            self.is_inside_chunk = false;
        }
    }
}

fn cut_short() -> io::Error {
    io::Error::other("the connection closed before the end of the body")
}
