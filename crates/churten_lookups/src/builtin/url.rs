use std::io::Read;
use std::path::PathBuf;
use std::time::Duration;

use churten_config::settings;
use churten_modules::network::http::{self, Redirects, Request};
use churten_pystd::text::splitlines_ascii;
use churten_template::limits::RENDER_SIZE;
use churten_template::{Error, Result, Val};
use churten_value::{Map, Text};

use crate::{Call, Declaration};

pub const LOOKUP: Declaration =
    Declaration::new("url", "The lines of the documents at URLs.", run).options(Options::DECLARED).of_strings();

settings! {
    struct Options {
        /// Whether each line is a result, rather than each document.
        split_lines: bool = "split_lines", default("true");
        /// Whether the server's certificate is checked.
        validate_certs: bool = "validate_certs", default("true");
        /// Whether the proxy that the environment names is used.
        use_proxy: bool = "use_proxy", default("true");
        /// The user to log in as.
        username: Option<String> = "username";
        /// That user's password.
        password: Option<String> = "password", secret();
        /// More headers to send.
        headers: Map = "headers";
        /// Whether caches are asked for a fresh copy.
        force: bool = "force", default("false"), vars("ansible_lookup_url_force"), env("ANSIBLE_LOOKUP_URL_FORCE"),
            ini("url_lookup.force");
        /// Seconds to wait for the server.
        timeout: f64 = "timeout", default("10"), vars("ansible_lookup_url_timeout"), env("ANSIBLE_LOOKUP_URL_TIMEOUT"),
            ini("url_lookup.timeout");
        /// The `User-Agent` header.
        http_agent: String = "http_agent", default("ansible-httpget"), vars("ansible_lookup_url_agent"),
            env("ANSIBLE_LOOKUP_URL_AGENT"), ini("url_lookup.agent");
        /// Whether the password is sent before the server asks for it.
        force_basic_auth: bool = "force_basic_auth", default("false"), vars("ansible_lookup_url_force_basic_auth"),
            env("ANSIBLE_LOOKUP_URL_FORCE_BASIC_AUTH"), ini("url_lookup.force_basic_auth");
        /// Which redirects are followed.
        follow_redirects: String = "follow_redirects", default("urllib2"), vars("ansible_lookup_url_follow_redirects"),
            env("ANSIBLE_LOOKUP_URL_FOLLOW_REDIRECTS"), ini("url_lookup.follow_redirects");
        /// Whether to log in with Kerberos, which takes ansible-core's own lookup.
        use_gssapi: bool = "use_gssapi", default("false"), vars("ansible_lookup_url_use_gssapi"),
            env("ANSIBLE_LOOKUP_URL_USE_GSSAPI"), ini("url_lookup.use_gssapi");
        /// Whether a password may come from `~/.netrc`.
        use_netrc: bool = "use_netrc", default("true"), vars("ansible_lookup_url_use_netrc"),
            env("ANSIBLE_LOOKUP_URL_USE_NETRC"), ini("url_lookup.use_netrc");
        /// A socket to connect to instead of the URL's host.
        unix_socket: Option<PathBuf> = "unix_socket", vars("ansible_lookup_url_unix_socket"),
            env("ANSIBLE_LOOKUP_URL_UNIX_SOCKET"), ini("url_lookup.unix_socket");
        /// A PEM file with the certificates to trust.
        ca_path: Option<PathBuf> = "ca_path", vars("ansible_lookup_url_ca_path"), env("ANSIBLE_LOOKUP_URL_CA_PATH"),
            ini("url_lookup.ca_path");
        /// The headers to leave out after a redirect.
        unredirected_headers: Vec<String> = "unredirected_headers", vars("ansible_lookup_url_unredir_headers"),
            env("ANSIBLE_LOOKUP_URL_UNREDIR_HEADERS"), ini("url_lookup.unredirected_headers");
        /// OpenSSL's names of the ciphers to offer, which takes ansible-core's own lookup.
        ciphers: Option<Vec<String>> = "ciphers", vars("ansible_lookup_url_ciphers"), env("ANSIBLE_LOOKUP_URL_CIPHERS"),
            ini("url_lookup.ciphers");
    }
}

fn run(call: &Call) -> Result<Vec<Val>> {
    let options = call.options(Options::resolve)?;
    let client = options.client();
    let mut results = Vec::new();
    for url in call.strings()? {
        let failed = |what: &str, cause: &str| Error::new(format!("{what} for {}: {cause}", http::masked(&url)));
        let response = match options.request(&client, &url).send(&churten_modules::Context::default()) {
            Ok(response) => response,
            Err(http::Error::Other(failure)) if failure.is_unsupported() => return call.ask_python(failure.message()),
            Err(http::Error::Other(failure)) => return Err(failed("Failed lookup url", failure.message())),
            Err(http::Error::Network(cause)) => return Err(failed("Failed lookup url", &cause)),
        };
        if let Some(status @ 300..) = response.status {
            return Err(failed("Received HTTP error", &format!("HTTP Error {status}: {}", response.reason)));
        }
        let mut body = Vec::new();
        let read = response.body.take(RENDER_SIZE.get() as u64 + 1).read_to_end(&mut body);
        RENDER_SIZE.check(read.map_err(|error| failed("Failed lookup url", &error.to_string()))?)?;
        match Text::from_bytes(&body) {
            text if options.split_lines => results.extend(splitlines_ascii(&text, false).map(Val::from)),
            text => results.push(text.into()),
        }
    }
    Ok(results)
}

impl Options {
    fn client(&self) -> http::Options {
        http::Options {
            force_basic_auth: self.force_basic_auth,
            use_netrc: self.use_netrc,
            use_gssapi: self.use_gssapi,
            validate_certs: self.validate_certs,
            client_cert: None,
            client_key: None,
            ciphers: self.ciphers.clone(),
            use_proxy: self.use_proxy,
            http_agent: self.http_agent.clone(),
            headers: Some(self.headers.clone()),
            unredirected_headers: self.unredirected_headers.clone(),
            decompress: true,
        }
    }

    fn request<'a>(&'a self, client: &'a http::Options, url: &'a str) -> Request<'a> {
        let mut request = Request {
            username: self.username.as_deref(),
            password: self.password.as_deref(),
            timeout: Duration::try_from_secs_f64(self.timeout).unwrap_or_default(),
            redirects: match self.follow_redirects.to_lowercase().as_str() {
                "all" | "yes" | "true" => Redirects::All,
                "safe" => Redirects::Safe,
                "urllib" | "urllib2" => Redirects::Urllib2,
                _ => Redirects::None,
            },
            ca_path: self.ca_path.as_deref(),
            unix_socket: self.unix_socket.as_deref(),
            ..Request::get(client, url)
        };
        request.set_freshness(self.force, None);
        request
    }
}
