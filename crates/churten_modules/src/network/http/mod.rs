//! An HTTP client that behaves as Python's does under Ansible: its redirects, cookies, proxies and authentication.

mod address;
mod auth;
mod connect;
mod cookies;
mod limits;
mod message;
mod tls;

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use churten_params::{Choice, Params};
use churten_pystd::path::basename;
use churten_value::{Map, bytes};

use crate::{Context, Failure, OrFail};
pub use address::{Address, masked};
use auth::Credentials;
pub use cookies::Cookies;
use limits::Limits;
pub use message::{Body, Headers, Piece, parameter};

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
    /// In addition to those of `options`, which they replace.
    pub headers: Headers,
    pub body: Option<Body>,
    pub username: Option<&'a str>,
    pub password: Option<&'a str>,
    /// For connecting, and for each read and write.
    pub timeout: Duration,
    pub redirects: Redirects,
    pub ca_path: Option<&'a Path>,
    pub unix_socket: Option<&'a Path>,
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
            headers: Headers::default(),
            body: None,
            username: None,
            password: None,
            timeout: Duration::from_secs(10),
            redirects: Redirects::Urllib2,
            ca_path: None,
            unix_socket: None,
        }
    }

    /// Asks for a fresh copy if `force`, and otherwise for none unless it is newer than the file at `path`.
    pub fn set_freshness(&mut self, force: bool, path: Option<&Path>) {
        if force {
            self.headers.set("Cache-Control", "no-cache");
        } else if let Some(modified) =
            path.filter(|path| path.is_file()).and_then(|path| path.metadata().ok()?.modified().ok())
        {
            self.headers.set("If-Modified-Since", http_date(modified));
        }
    }

    pub fn send(mut self, context: &Context) -> Result<Response, Error> {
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
        let (mut headers, mut cookies) = (self.first_headers(credentials.as_ref()), Cookies::default());
        let (origin, limits) = (address.clone(), Limits::of(context)?);
        let mut redirects = 0;
        let response = loop {
            let mut response = self.exchange(context, limits, &address, &headers, &mut cookies)?;
            let answer = |credentials: &Credentials| credentials.answer(&response, &self.method, &address);
            if let Some(answer) = credentials.as_ref().filter(|_| address.is_on(&origin)).and_then(answer) {
                let mut headers = headers.clone();
                headers.set("Authorization", answer);
                response = self.exchange(context, limits, &address, &headers, &mut cookies)?;
            }
            let Some(next) = self.redirect(&response, &address, &mut headers) else { break response };
            if redirects == limits.redirects.most {
                // As in Ansible, the last redirect is the answer, and its status fails the task.
                break Response { reason: limits.redirects.to_string(), ..response };
            }
            (address, redirects) = (next, redirects + 1);
        };
        Ok(Response { redirected_to: (redirects > 0).then(|| address.to_string()), cookies, ..response })
    }

    fn first_headers(&self, credentials: Option<&Credentials>) -> Headers {
        let mut headers = Headers::default();
        headers.set("Accept-Encoding", "identity");
        headers.set("User-Agent", &self.options.http_agent);
        let given =
            self.options.headers.iter().flat_map(Map::iter).map(|(name, value)| (name.to_string(), value.to_string()));
        let unasked = credentials.and_then(Credentials::unasked).map(|value| ("Authorization".to_owned(), value));
        given.chain(self.headers.0.clone()).chain(unasked).for_each(|(name, value)| headers.set(&name, value));
        headers
    }

    fn exchange(
        &self,
        context: &Context,
        limits: Limits,
        address: &Address,
        headers: &Headers,
        cookies: &mut Cookies,
    ) -> Result<Response, Error> {
        context.cancel().check()?;
        let mut headers = headers.clone();
        if let Some(cookie) = cookies.header_for(address).filter(|_| headers.get("Cookie").is_none()) {
            headers.set("Cookie", cookie);
        }
        let mut response = connect::open(context, limits, self, address)?.exchange(self, address, headers)?;
        cookies.take_from(&response.headers, address);
        if self.options.decompress
            && self.method != "HEAD"
            && response.is_success()
            && response.headers.has("Content-Encoding", "gzip")
        {
            response.body = Box::new(flate2::read::MultiGzDecoder::new(response.body));
        }
        Ok(response)
    }

    /// Where a response leads, if that is to be followed. The method, body and headers change to suit.
    fn redirect(&mut self, response: &Response, from: &Address, headers: &mut Headers) -> Option<Address> {
        let status = response.status.filter(|status| matches!(status, 301..=303 | 307 | 308))?;
        let next =
            from.join(&response.headers.get("Location")?).filter(|next| matches!(next.scheme(), "http" | "https"))?;
        let (is_safe, is_post, keeps_body) =
            (matches!(&*self.method, "GET" | "HEAD"), self.method == "POST", status >= 307);
        match self.redirects {
            Redirects::All => {}
            Redirects::Safe | Redirects::Urllib2 if is_safe => {}
            Redirects::Urllib2 if is_post && !keeps_body => {}
            _ => return None,
        }
        self.options
            .unredirected_headers
            .iter()
            .map(String::as_str)
            .chain(["Host"])
            .for_each(|name| headers.remove(name));
        if !keeps_body {
            self.body = None;
            headers.remove("Content-Type");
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
            _ => format!("OK ({} bytes)", self.headers.get("Content-Length").as_deref().unwrap_or("unknown")),
        }
    }

    /// The name that the server suggests for the file. It never holds a slash.
    pub fn file_name(&self) -> Option<String> {
        let name = parameter(&self.headers.get("Content-Disposition")?, "filename")?;
        Some(basename(&name).to_owned()).filter(|name| !matches!(name.as_str(), "" | "." | ".."))
    }

    /// Streams the body. One that ends early is a failure.
    pub fn read_into(&mut self, context: &Context, output: &mut dyn Write) -> Result<(), Failure> {
        let mut copy_some = || io::copy(&mut self.body.by_ref().take(1 << 20), output);
        while copy_some().or_fail(|| "Incomplete read of the response")? > 0 {
            context.cancel().check()?;
        }
        Ok(())
    }

    /// Streams the body to a new private file in `folder`.
    pub fn save_in(&mut self, context: &Context, folder: &Path) -> Result<tempfile::NamedTempFile, Failure> {
        let mut file = tempfile::NamedTempFile::new_in(folder).or_fail(|| "failed to create temporary content file")?;
        self.read_into(context, file.as_file_mut()).map(|()| file)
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
    let folder = tempfile::tempdir_in(context.temp_dir()?).or_fail(|| "Cannot make a temporary folder")?.keep();
    let path = folder.join(bytes::to_path(&Address::parse(url)?.file_name()));
    response.save_in(context, &folder)?.persist(&path).or_fail(|| format!("Cannot write {}", path.display()))?;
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
