//! An HTTP client that behaves as Python's does under Ansible.
//!
//! Libraries do the protocols: `ureq_proto` and `httparse` the messages, `rustls` and `webpki` TLS, and `cookie` the
//! cookies' attributes. What is written here is Ansible's policy: which redirects are followed and with which headers,
//! where a password goes, and which proxy and authorities the task's environment names.
//!
//! libcurl with OpenSSL would reach every server that Python reaches, but would make the agent, which every host is
//! sent, megabytes larger, and its build need Perl and `make` for each processor. `ureq` itself drops the reason phrase
//! that results show, stops at 128 headers and refuses sloppy replies, so only its protocol engine is used. A server
//! that only OpenSSL can reach shows itself in the handshake, before any request is sent, and ansible-core's own module
//! then does the task. Once a request has gone out it is never sent again, so such a server behind a redirect fails.

mod address;
mod auth;
mod connect;
mod cookies;
mod headers;
mod limits;
mod netrc;
mod proxy;
mod tls;
mod trust;
mod wire;

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use churten_params::{Choice, Params};
use churten_pystd::path::basename;
use churten_value::{Map, bytes};

use crate::{Context, Failure, OrFail};
pub use address::{Address, masked};
use auth::Credentials;
pub use cookies::Cookies;
pub use headers::{Headers, parameter};
use limits::Limits;
pub use wire::{Body, Piece};

/// The parameters that `uri` and `get_url` share.
#[derive(Params)]
pub struct Options {
    /// Send the password at once, not only when the server asks for it.
    pub force_basic_auth: bool,
    /// Look for a password in `~/.netrc`, or the file that `NETRC` names.
    #[param(default = true)]
    pub use_netrc: bool,
    /// Log in with Kerberos. This takes ansible-core's own module.
    pub use_gssapi: bool,
    /// Check the server's certificate.
    #[param(default = true)]
    pub validate_certs: bool,
    /// A PEM file with the certificate to identify with, and perhaps its key.
    #[param(empty_is_none)]
    pub client_cert: Option<PathBuf>,
    /// A PEM file with the key of `client_cert`.
    pub client_key: Option<PathBuf>,
    /// OpenSSL's names of the ciphers to offer. This takes ansible-core's own module.
    pub ciphers: Option<Vec<String>>,
    /// Use the proxy that `http_proxy` or `https_proxy` names, except for the hosts in `no_proxy`.
    #[param(default = true)]
    pub use_proxy: bool,
    /// The `User-Agent` header.
    #[param(default = "ansible-httpget")]
    pub http_agent: String,
    /// More headers to send.
    pub headers: Option<Map>,
    /// The headers to leave out after a redirect, such as `Authorization`.
    #[param(default = [])]
    pub unredirected_headers: Vec<String>,
    /// Unpack a response whose `Content-Encoding` is gzip.
    #[param(default = true)]
    pub decompress: bool,
}

impl Options {
    /// The declared defaults.
    pub fn standard() -> Result<Self, Failure> {
        Options::parse(&Map::new()).or_fail(|| "Invalid defaults")
    }
}

/// Which redirects are followed.
#[derive(Choice, Clone, Copy, PartialEq, Eq)]
pub enum Redirects {
    All,
    None,
    /// Those of GET and HEAD.
    Safe,
    /// Also those that turn a POST into a GET.
    Urllib2,
}

#[derive(Clone)]
pub struct Request<'a> {
    pub options: &'a Options,
    pub url: &'a str,
    pub method: String,
    /// Headers that those of `options` replace.
    pub default_headers: Headers,
    /// Headers that replace those of `options`.
    pub headers: Headers,
    pub body: Option<Body>,
    pub username: Option<&'a str>,
    pub password: Option<&'a str>,
    /// For connecting, and for each read and write.
    pub timeout: Duration,
    pub redirects: Redirects,
    pub ca_path: Option<&'a Path>,
    pub unix_socket: Option<&'a Path>,
    /// A server has had it, and answered with a redirect or a challenge.
    pub has_been_sent: bool,
}

pub struct Response {
    /// `None` for a `file:` URL.
    pub status: Option<u16>,
    pub reason: String,
    pub headers: Headers,
    pub body: Box<dyn Read>,
    /// Where the redirects led, if there were any.
    pub redirected_to: Option<String>,
    pub cookies: Cookies,
}

/// Why there is no response.
pub enum Error {
    /// The server could not be reached, or broke off. Results show this as status -1.
    Network(String),
    Other(Failure),
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        Error::Other(failure)
    }
}

impl<'a> Request<'a> {
    pub fn get(options: &'a Options, url: &'a str) -> Self {
        Request {
            options,
            url,
            method: "GET".into(),
            default_headers: Headers::default(),
            headers: Headers::default(),
            body: None,
            username: None,
            password: None,
            timeout: Duration::from_secs(10),
            redirects: Redirects::Urllib2,
            ca_path: None,
            unix_socket: None,
            has_been_sent: false,
        }
    }

    /// Asks for a fresh copy if `force`, and otherwise for none unless it is newer than the file at `path`.
    pub fn set_freshness(&mut self, force: bool, path: Option<&Path>) {
        if force {
            self.default_headers.set("Cache-Control", "no-cache");
        } else if let Some(modified) =
            path.filter(|path| path.is_file()).and_then(|path| path.metadata().ok()?.modified().ok())
        {
            self.default_headers.set("If-Modified-Since", http_date(modified));
        }
    }

    pub fn send(mut self, context: &Context) -> Result<Response, Error> {
        context.wait_for_turn()?;
        let mut address = Address::parse(self.url)?;
        if self.options.use_gssapi || self.options.ciphers.as_ref().is_some_and(|ciphers| !ciphers.is_empty()) {
            return Err(Failure::unsupported("`use_gssapi` and `ciphers` need Python's libraries").into());
        }
        match address.scheme() {
            "file" => return open_file(&address),
            "ftp" => return Err(Failure::unsupported("FTP is not built in").into()),
            _ => {}
        }
        let credentials = Credentials::find(context, &self, &address);
        let mut headers = self.first_headers(credentials.as_ref());
        let mut cookies = Cookies::default();
        let limits = Limits::of(context)?;
        let mut redirects = 0;
        let mut response = loop {
            let mut response = self.exchange(context, limits, &address, headers.clone(), &mut cookies)?;
            if let Some(answer) = credentials.as_ref().and_then(|login| login.answer(&response, &self.method, &address))
            {
                let mut headers = headers.clone();
                headers.set("Authorization", answer);
                response = self.exchange(context, limits, &address, headers, &mut cookies)?;
            }
            let Some(next) = self.redirect(&response, &address, &mut headers) else { break response };
            if redirects == limits.redirects.max {
                // As in Ansible, the last redirect is the answer, and its status fails the task.
                break Response { reason: limits.redirects.to_string(), ..response };
            }
            if credentials.as_ref().is_some_and(|login| login.must_stay_from(&next)) {
                headers.remove("Authorization");
            }
            address = next;
            redirects += 1;
        };
        if self.options.decompress && response.is_success() && response.headers.has("Content-Encoding", "gzip") {
            response.body = Box::new(Gunzip::Unread(Some(BufReader::new(response.body))));
        }
        Ok(Response { redirected_to: (redirects > 0).then(|| address.to_string()), cookies, ..response })
    }

    fn first_headers(&self, credentials: Option<&Credentials>) -> Headers {
        let mut headers = self.default_headers.clone();
        headers.set("Accept-Encoding", "identity");
        headers.set("User-Agent", &self.options.http_agent);
        for (name, value) in self.options.headers.iter().flat_map(Map::iter) {
            headers.set(&name.to_string(), value.to_string());
        }
        for (name, value) in &self.headers.0 {
            headers.set(name, value);
        }
        if let Some(authorization) = credentials.and_then(Credentials::unasked) {
            headers.set("Authorization", authorization);
        }
        headers
    }

    fn exchange(
        &mut self,
        context: &Context,
        limits: Limits,
        address: &Address,
        mut headers: Headers,
        cookies: &mut Cookies,
    ) -> Result<Response, Error> {
        context.cancel().check()?;
        if let Some(cookie) = cookies.header_for(address) {
            headers.set_default("Cookie", cookie);
        }
        let response = match connect::exchange(context, limits, self, address, headers) {
            Err(Error::Other(failure)) if failure.is_unsupported() && self.has_been_sent => {
                return Err(Error::Network(format!(
                    "Request failed at {}, where a redirect led: {}. Name that URL in the task.",
                    address.authority,
                    failure.message()
                )));
            }
            response => response?,
        };
        self.has_been_sent = true;
        cookies.take_from(&response.headers, address);
        Ok(response)
    }

    /// Where a response leads, if that is to be followed. The method, body and headers change to suit.
    fn redirect(&mut self, response: &Response, from: &Address, headers: &mut Headers) -> Option<Address> {
        let status = response.status.filter(|status| matches!(status, 301..=303 | 307 | 308))?;
        let location = response.headers.first("Location").or(response.headers.first("URI"))?;
        let next = from.follow(location).filter(|next| matches!(next.scheme(), "http" | "https"))?;
        let is_safe = matches!(&*self.method, "GET" | "HEAD");
        let is_post = self.method == "POST";
        let keeps_body = status >= 307;
        match self.redirects {
            Redirects::All => {}
            Redirects::Safe | Redirects::Urllib2 if is_safe => {}
            Redirects::Urllib2 if is_post && !keeps_body => {}
            _ => return None,
        }
        for name in &self.options.unredirected_headers {
            headers.remove(name);
        }
        if !keeps_body {
            self.body = None;
            for name in ["Content-Length", "Content-Type", "Transfer-Encoding"] {
                headers.remove(name);
            }
            if !is_safe && (status != 301 || is_post) {
                self.method = "GET".into();
            }
        }
        Some(next)
    }
}

impl Response {
    pub fn is_success(&self) -> bool {
        self.status.is_none_or(|status| (200..300).contains(&status))
    }

    /// The `msg` of a result.
    pub fn summary(&self) -> String {
        match self.status {
            Some(status) if !self.is_success() => format!("HTTP Error {status}: {}", self.reason),
            _ => format!("OK ({} bytes)", self.headers.first("Content-Length").unwrap_or("unknown")),
        }
    }

    /// The name that the server suggests for the file. It never holds a slash.
    pub fn file_name(&self) -> Option<String> {
        let name = parameter(self.headers.first("Content-Disposition")?, "filename")?;
        Some(basename(&name).to_owned()).filter(|name| !matches!(name.as_str(), "" | "." | ".."))
    }

    /// Streams the body. One that ends early is a failure.
    pub fn read_into(&mut self, context: &Context, output: &mut dyn Write) -> Result<(), Failure> {
        let mut copy_some = || io::copy(&mut self.body.by_ref().take(1 << 20), output);
        // Upstream's `uri` and `get_url` targets each match on one half of these words.
        while copy_some().or_fail(|| "HTTP Error while fetching: Incomplete read")? > 0 {
            context.cancel().check()?;
        }
        Ok(())
    }

    /// Streams the body to a new private file in `directory`.
    pub fn save_in(&mut self, context: &Context, directory: &Path) -> Result<tempfile::NamedTempFile, Failure> {
        let mut file =
            tempfile::NamedTempFile::new_in(directory).or_fail(|| "cannot make a temporary file for the content")?;
        self.read_into(context, file.as_file_mut()).map(|()| file)
    }
}

/// Unpacks a body, unless it turns out to be empty: servers also name the encoding of a body that they do not send.
enum Gunzip {
    Unread(Option<BufReader<Box<dyn Read>>>),
    Reading(Box<flate2::bufread::MultiGzDecoder<BufReader<Box<dyn Read>>>>),
}

impl Read for Gunzip {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self {
            Gunzip::Reading(decoder) => decoder.read(buffer),
            Gunzip::Unread(body) => {
                let Some(mut body) = body.take() else { return Ok(0) };
                if !body.fill_buf()?.is_empty() {
                    *self = Gunzip::Reading(Box::new(flate2::bufread::MultiGzDecoder::new(body)));
                }
                self.read(buffer)
            }
        }
    }
}

/// Fetches `url` to a file that lasts as long as the request, and has the name that the URL ends in.
pub fn download(context: &Context, url: &str, validate_certs: bool) -> Result<PathBuf, Failure> {
    let options = Options { validate_certs, ..Options::standard()? };
    let failed = |reason: String| Failure::new(format!("Failure downloading {}, {reason}", masked(url)));
    let mut response = match Request::get(&options, url).send(context) {
        Ok(response) if response.is_success() => response,
        Ok(response) => return Err(failed(response.summary())),
        Err(Error::Network(reason)) => return Err(failed(reason)),
        Err(Error::Other(failure)) => return Err(failure),
    };
    let directory = tempfile::tempdir_in(context.temp_dir()?).or_fail(|| "Cannot make a temporary directory")?.keep();
    let path = directory.join(bytes::to_path(&Address::parse(url)?.file_name()));
    response.save_in(context, &directory)?.persist(&path).or_fail(|| format!("Cannot write {}", path.display()))?;
    Ok(path)
}

fn open_file(address: &Address) -> Result<Response, Error> {
    let opened = File::open(address.local_path()).and_then(|file| Ok((file.metadata()?.len(), file)));
    let (length, file) = opened.map_err(|error| connect::unreachable(&error))?;
    let headers = Headers(vec![("Content-Length".into(), length.to_string())]);
    Ok(Response {
        status: None,
        reason: String::new(),
        headers,
        body: Box::new(file),
        redirected_to: None,
        cookies: Cookies::default(),
    })
}

fn http_date(time: SystemTime) -> String {
    let time = jiff::tz::Offset::UTC.to_datetime(jiff::Timestamp::try_from(time).unwrap_or_default());
    churten_pystd::time::strftime_naive("%a, %d %b %Y %H:%M:%S GMT", time)
}
