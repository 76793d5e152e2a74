//! The `uri` module.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use churten_params::{Params, Returned, returns};
use churten_pystd::codec::Codec;
use churten_pystd::path::basename;
use churten_pystd::urllib;
use churten_value::{Map, Value, bytes, json};

use super::body::Format;
use super::http::{self, Address, Body, Options, Piece, Redirects, Request, Response, masked, parameter};
use crate::files::{Algorithm, Content, FileAttributes, Replacement};
use crate::{CheckMode, Context, Failure, Module, OrFail, Success};

/// Make an HTTP request.
#[derive(Params)]
#[params(mutually_exclusive(body, src))]
pub struct Uri {
    /// The URL, with `http` or `https`.
    url: String,
    /// The HTTP method.
    #[param(default = "GET")]
    method: String,
    /// What to send.
    body: Option<Value>,
    /// How `body` is encoded.
    #[param(default = "raw")]
    body_format: Format,
    /// A file to send, in place of `body`.
    #[param(empty_is_none)]
    src: Option<PathBuf>,
    /// The files to send are on the host, not on the controller.
    #[expect(dead_code, reason = "the controller acts on it")]
    remote_src: bool,
    /// The statuses that count as success. -1 stands for no response.
    #[param(default = [200])]
    status_code: Vec<i64>,
    /// Put the response's body in the result. JSON is always there, as `json`.
    return_content: bool,
    /// A file, or a directory, to save the response in.
    dest: Option<PathBuf>,
    /// Ask for a fresh response, even if `dest` is up to date.
    force: bool,
    /// Which redirects to follow. `safe` is those of GET and HEAD.
    #[param(default = "safe")]
    follow_redirects: Redirects,
    /// The user to log in as.
    #[param(alias = "user")]
    url_username: Option<String>,
    /// That user's password.
    #[param(alias = "password", no_log)]
    url_password: Option<String>,
    /// The seconds to wait for the connection, and for each read.
    #[param(default = 30)]
    timeout: u64,
    /// A PEM file with the only authorities to trust.
    #[param(empty_is_none)]
    ca_path: Option<PathBuf>,
    /// A Unix socket to connect to, in place of the URL's host.
    #[param(empty_is_none)]
    unix_socket: Option<PathBuf>,
    /// Do nothing if this file exists.
    creates: Option<PathBuf>,
    /// Do nothing unless this file exists.
    removes: Option<PathBuf>,
    #[param(flatten)]
    options: Options,
    #[param(flatten)]
    attributes: FileAttributes,
}

impl Module for Uri {
    const CHECK_MODE: CheckMode = CheckMode::None;
    const RETURNS: &'static [Returned] = returns! {
        /// The HTTP status, or -1. Each header is a key too, in lower case and with `_` for `-`.
        status: int,
        url: str, redirected: bool, elapsed: int, content: str, json: any, cookies: (map str), cookies_string: str,
        content_type: str, content_length: str, location: str, path: str,
    };

    fn run(self, context: &Context) -> Result<Success, Failure> {
        let created = self.creates.as_ref().filter(|path| path.exists()).map(|path| (path, "exists"));
        if let Some((path, fact)) =
            created.or(self.removes.as_ref().filter(|path| !path.exists()).map(|path| (path, "does not exist")))
        {
            return Ok(Success::unchanged().with("stdout", format!("skipped, since '{}' {fact}", path.display())));
        }
        let request = self.request()?;
        let started = Instant::now();
        let outcome =
            Success::unchanged().with("url", masked(self.url.as_str())).with("redirected", false).with("status", -1);
        let response = request.send(context);
        let outcome = outcome.with("elapsed", started.elapsed().as_secs());
        let outcome = match response {
            Ok(response) => self.report(context, response, outcome)?,
            Err(http::Error::Network(reason)) if self.return_content => outcome.with("msg", reason).with("content", ""),
            Err(http::Error::Network(reason)) => outcome.with("msg", reason),
            Err(http::Error::Other(failure)) => return Err(failure.with("url", masked(&self.url)).with("status", -1)),
        };
        let status = outcome.get("status").and_then(Value::as_int).unwrap_or(-1);
        if self.status_code.contains(&status) {
            return Ok(outcome);
        }
        let summary = outcome.get("msg").map(Value::to_text).unwrap_or_default();
        Err(outcome.fail(format!("Status code was {status} and not {:?}: {summary}", self.status_code)))
    }
}

impl Uri {
    fn request(&self) -> Result<Request<'_>, Failure> {
        if self.method.is_empty() || !self.method.bytes().all(|letter| letter.is_ascii_alphabetic()) {
            return Err(Failure::new("`method` takes one word of capital letters, such as GET"));
        }
        let encoded = self.body_format.encode(self.body.as_ref().unwrap_or(&Value::None));
        // Upstream's `uri` target matches on these words, and on this spelling.
        let format = self.body_format.as_str().replace("-urlencoded", "_urlencoded");
        let (mut body, content_type) = encoded.or_fail(|| format!("failed to parse body as {format}"))?;
        if let Some(source) = &self.src {
            std::fs::File::open(source).or_fail(|| format!("cannot open {}", source.display()))?;
            body = Some(Body(vec![Piece::File(source.clone())]));
        }
        let mut request = Request {
            method: self.method.to_uppercase(),
            body,
            username: self.url_username.as_deref(),
            password: self.url_password.as_deref(),
            timeout: Duration::from_secs(self.timeout),
            redirects: self.follow_redirects,
            ca_path: self.ca_path.as_deref(),
            unix_socket: self.unix_socket.as_deref(),
            ..Request::get(&self.options, &self.url)
        };
        match content_type {
            Some(kind) if self.body_format == Format::FormMultipart => request.headers.set("Content-Type", kind),
            Some(kind) => request.default_headers.set("Content-Type", kind),
            None => {}
        }
        request.set_freshness(self.force, self.dest.as_deref());
        Ok(request)
    }

    fn report(&self, context: &Context, mut response: Response, mut outcome: Success) -> Result<Success, Failure> {
        let status = i64::from(response.status.unwrap_or(200));
        self.describe(&response, &mut outcome);
        outcome.set("status", status);
        let content_type = response.headers.first("Content-Type").unwrap_or_default().to_lowercase();
        let subtype = content_type.split([';', ',']).next().and_then(|kind| kind.trim().rsplit(['/', '+']).next());
        let is_json = matches!(subtype, Some("json" | "javascript"));
        let is_wanted = self.status_code.contains(&status);

        let mut content = Vec::new();
        if let Some(dest) = &self.dest {
            let path =
                if dest.is_dir() { dest.join(bytes::to_path(&self.file_name(&response)?)) } else { dest.clone() };
            if is_wanted && status != 304 {
                let file = response.save_in(context, context.temp_dir()?)?;
                self.install(context, file.path(), &path)?;
                response.body = Box::new(file.reopen().or_fail(|| "Cannot read the response again")?);
                outcome.note_change(true);
            }
            outcome.set("path", path);
        }
        if is_json || self.return_content || !response.is_success() {
            response.read_into(context, &mut content)?;
        }
        let codec = parameter(&content_type, "charset").and_then(|names| Codec::named(names.split(',').next()?).ok());
        let text =
            codec.and_then(|codec| codec.decode(&content).ok()).unwrap_or_else(|| bytes::decode(&content).into_owned());
        if let Some(value) = is_json.then(|| json::parse(&text).ok()).flatten() {
            outcome.set("json", value);
        }
        if self.return_content {
            outcome.set("content", text);
        } else if is_wanted && !is_json && !response.is_success() {
            outcome.set("body", text);
        }
        Ok(outcome)
    }

    fn describe(&self, response: &Response, outcome: &mut Success) {
        for (name, _) in &response.headers.0 {
            let key = name.to_lowercase().replace('-', "_");
            // These keys steer the run, and the server has no say in that.
            let is_reserved =
                ["failed", "skipped", "unreachable", "rc", "dest", "path", "warnings", "deprecations"].contains(&&*key);
            if !is_reserved && outcome.get(&key).is_none() && !key.trim_start_matches('_').starts_with("ansible_") {
                // Ansible joins a repeated header only on success. A login's 302 has its last `Set-Cookie` alone, which
                // playbooks send back as it is.
                let values: Vec<_> = response.headers.all(name).collect();
                let values = if response.is_success() { &values } else { &values[values.len() - 1..] };
                outcome.set(&key, values.join(", "));
            }
        }
        let location = outcome.get("location").map(Value::to_text);
        if let Some(location) = location.and_then(|location| urllib::join(&masked(&self.url), &location).ok()) {
            outcome.set("location", location);
        }
        outcome.set("msg", response.summary());
        if response.is_success() || !response.cookies.is_empty() {
            outcome.set("cookies", response.cookies.pairs().collect::<Map>());
            outcome.set("cookies_string", response.cookies.text());
        }
        if let Some(url) = response.redirected_to.as_ref().filter(|_| response.is_success()) {
            outcome.set("url", url);
            outcome.set("redirected", *url != self.url);
        }
    }

    fn file_name(&self, response: &Response) -> Result<String, Failure> {
        let path = Address::parse(response.redirected_to.as_deref().unwrap_or(&self.url))?.local_path();
        let from_url = basename(bytes::from_path(&path).trim_end_matches('/')).to_owned();
        let from_url = Some(from_url).filter(|name| !matches!(name.as_str(), "" | "." | ".."));
        Ok(response.file_name().or(from_url).unwrap_or_else(|| "index.html".into()))
    }

    fn install(&self, context: &Context, download: &Path, path: &Path) -> Result<(), Failure> {
        if path.is_file() && Algorithm::Sha1.of_file(path)? == Algorithm::Sha1.of_file(download)? {
            return self.attributes.ensure(context, path).map(drop);
        }
        let Some(change) = context.change()? else { return Ok(()) };
        Replacement::new(path, &self.attributes)
            .inheriting_through_link()
            .install(change, Content::File(download))
            .map(drop)
    }
}
