use std::path::{Path, PathBuf};

use churten_params::{Params, Returned, returns};
use churten_value::bytes;

use super::openpgp::{self, Key};
use super::rpm;
use crate::network::download;
use crate::{CheckMode, Context, Failure, Module, OrFail, Presence, Program, Reach, Success};

/// Add or remove a key that rpm trusts.
#[derive(Params)]
pub struct RpmKey {
    /// The path or URL of the key. Its id or fingerprint will do for a key that is there already.
    key: String,
    /// Whether the key should be trusted.
    #[param(default = "present")]
    state: Presence,
    /// Fingerprints that the key or its subkeys must have, or it is not added.
    fingerprint: Option<Vec<String>>,
    /// Whether to check the certificate of a URL.
    #[param(default = true)]
    validate_certs: bool,
}

/// A file, and the keys of its first block.
struct KeyFile {
    path: PathBuf,
    keys: Vec<Key>,
}

impl Module for RpmKey {
    const CHECK_MODE: CheckMode = CheckMode::Full;
    const REACH: Reach = Reach::Host;
    const RETURNS: &'static [Returned] = returns! {};

    fn run(self, context: &Context) -> Result<Success, Failure> {
        let rpm = rpm::tool(context)?;
        let is_unknown = |path: &Path| context.is_planning() && !context.at(path).is_real();
        if !self.key.contains("://") && !self.is_id() && is_unknown(self.key.as_ref()) {
            context.cannot_foresee(format!("an earlier task would change {}", self.key));
            return Ok(Success::changed());
        }
        let file = self.file(context)?;
        let id = match &file {
            Some(file) => file.keys[0].id.clone(),
            None => self.key.trim().to_uppercase().trim_start_matches("0X").to_owned(),
        };
        let trusted = trusted(&rpm)?;
        let matching: Vec<&Key> = trusted.iter().filter(|key| key.id.ends_with(&id) || key.fingerprint == id).collect();
        let subject = format!("rpm key {}", short(matching.first().map_or(&id, |key| &key.id)));
        let is_there = context.foreseen_state(&subject).map_or(!matching.is_empty(), |state| state == "present");
        if is_there == (self.state == Presence::Present) {
            return Ok(Success::unchanged());
        }
        let step = match (self.state, file) {
            (Presence::Absent, _) => removal(context, rpm, &id, &matching)?,
            (Presence::Present, Some(file)) => {
                self.check_fingerprints(&file)?;
                rpm.args(["--import", "--"]).arg(file.path)
            }
            (Presence::Present, None) => {
                return Err(Failure::new(format!("rpm does not have the key {id}: give its file or URL to add it")));
            }
        };
        context.change_with_checked(&step)?;
        context.foresee_state(&subject, self.state.as_str());
        Ok(Success::changed())
    }
}

impl RpmKey {
    /// As in Ansible, only the start counts.
    fn is_id(&self) -> bool {
        let text = self.key.replace(' ', "").to_lowercase();
        text.strip_prefix("0x").unwrap_or(&text).bytes().take_while(u8::is_ascii_hexdigit).count() >= 8
    }

    fn file(&self, context: &Context) -> Result<Option<KeyFile>, Failure> {
        let path = if self.key.contains("://") {
            context.wait_for_turn()?;
            download(context, &self.key, self.validate_certs)?
        } else if self.is_id() {
            return Ok(None);
        } else {
            bytes::to_path(&self.key)
        };
        if !path.is_file() {
            return Err(Failure::new(format!("`key` is not a URL, a key's id or a file: {}", path.display())));
        }
        let content = std::fs::read(&path).or_fail(|| format!("Cannot read {}", path.display()))?;
        let first = openpgp::blocks(&bytes::decode(&content)).and_then(|blocks| blocks.into_iter().next());
        match first.filter(|keys| !keys.is_empty()) {
            Some(keys) => Ok(Some(KeyFile { path, keys })),
            None => Err(Failure::new("`key` holds no public key in the form that `gpg --export --armor` writes")),
        }
    }

    fn check_fingerprints(&self, file: &KeyFile) -> Result<(), Failure> {
        let present: Vec<&str> = file.keys.iter().map(|key| key.fingerprint.as_str()).collect();
        let mut wanted = self.fingerprint.iter().flatten().map(|text| text.replace(' ', "").to_uppercase());
        match wanted.find(|fingerprint| !present.contains(&fingerprint.as_str())) {
            Some(missing) => Err(Failure::new(format!(
                "The fingerprint {missing} does not match the key, which has {}",
                present.join(", ")
            ))),
            None => Ok(()),
        }
    }
}

fn short(id: &str) -> &str {
    id.get(id.len().saturating_sub(8)..).unwrap_or(id)
}

fn trusted(rpm: &Program) -> Result<Vec<Key>, Failure> {
    // rpm fails if there is none.
    let listing = rpm.clone().args(["--query", rpm::KEY_PACKAGE, "--queryformat", "%{DESCRIPTION}\n"]).query()?;
    let blocks = openpgp::blocks(&listing.stdout_text());
    let blocks =
        blocks.ok_or_else(|| Failure::new("rpm trusts a key that cannot be read: see `rpm -qi gpg-pubkey`"))?;
    Ok(blocks.into_iter().flatten().collect())
}

/// rpm 6 knows a key by its fingerprint, and earlier versions by the end of its id.
fn removal<'a>(context: &'a Context, rpm: Program<'a>, id: &str, matching: &[&Key]) -> Result<Program<'a>, Failure> {
    let version = rpm.clone().arg("--version").query_checked()?;
    let major = version.stdout_text().split([' ', '.']).find_map(|word| word.parse::<u32>().ok());
    if major < Some(6) {
        let short_id = short(matching.first().map_or(id, |key| &key.id)).to_lowercase();
        return Ok(rpm.args(["--erase", "--allmatches", &format!("{}-{short_id}", rpm::KEY_PACKAGE)]));
    }
    if matching.len() > 1 {
        return Err(Failure::new(format!("Several keys have the id {id}: give the fingerprint of one")));
    }
    Ok(context.tool("rpmkeys")?.arg("--delete").arg(matching.first().map_or(id, |key| &key.fingerprint)))
}
