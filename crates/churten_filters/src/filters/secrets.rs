//! Passwords, vaults, and what is masked in output.

use std::fmt::Display;
use std::sync::Arc;

use churten_source::{Diagnostic, notices, secrets};
use churten_template::{Argument, Effect, Error, Function, Result, Val};
use churten_value::{Encrypted, Text, Type, Value};
use churten_vault::{Keyring, Secret};

use super::encoding::Data;
use crate::crypt::{Scheme, Settings};
use crate::types;

pub fn family() -> Vec<Function> {
    vec![
        Function::new(
            "password_hash(password, hashtype='sha512', salt, salt_size, rounds, ident)",
            "A hash for `/etc/shadow`, by `sha512`, `sha256`, `blowfish`, `yescrypt` or `md5`.",
            password_hash,
        )
        .with_effect(Effect::Varies),
        Function::new(
            "vault(data, secret, salt, vault_id='filter_default', wrap_object=false)",
            "The text as a vault. With `wrap_object`, as a `!vault` value that still reads as the text.",
            vault,
        )
        .with_effect(Effect::Varies)
        .returns(types::string),
        Function::new("unvault(vault, secret, vault_id='filter_default')", "The text in a vault.", unvault)
            .accepting_undefined()
            .input(|| Type::Str),
        Function::new(
            "register_secret(secret, *, validation_action='error')",
            "The text, which is masked in all output from now on.",
            register_secret,
        )
        .with_effect(Effect::Unknown)
        .returns(types::same),
        Function::new(
            "mask_secrets(value, mask_placeholder='$REDACTED$')",
            "The text with known secrets masked.",
            mask,
        )
        // Any result may bring more secrets.
        .with_effect(Effect::Unknown),
    ]
}

fn password_hash(
    password: Data,
    kind: Text,
    salt: Option<Text>,
    salt_size: Option<Val>,
    rounds: Option<i64>,
    ident: Option<Text>,
) -> Result<String> {
    let scheme = Scheme::named(&kind).or_else(|| Scheme::named(&format!("{kind}_crypt")));
    let scheme = scheme.or((kind == "blowfish").then_some(Scheme::Bcrypt)).ok_or_else(|| {
        // Upstream's `filter_core` target matches on the words before the comma.
        discreet(format!(
            "{kind} is not in the list of supported passlib algorithms, which are md5, blowfish, sha256, sha512 \
             and yescrypt"
        ))
    })?;
    let salt_size =
        salt_size.as_ref().map(i64::from_val).transpose().map_err(|_| discreet("salt_size must be an integer"))?;
    let settings = Settings {
        salt: salt.as_deref(),
        salt_size: salt_size.map(usize::try_from).transpose().map_err(discreet)?,
        rounds: rounds.map(u32::try_from).transpose().map_err(discreet)?,
        ident: ident.as_deref(),
    };
    scheme.hash(&password.bytes(), &settings).map_err(discreet)
}

/// An error that shows neither the template nor its input.
fn discreet(cause: impl Display) -> Error {
    Diagnostic::error(cause.to_string()).sensitive().into()
}

fn secret_text(value: &Val, what: &str) -> Result<Text> {
    match value.check()? {
        Val::Str(_) | Val::Bytes(_) => Data::from_val(value).map(|data| data.0).inspect(|text| secrets::register(text)),
        other => Err(discreet(format!("{what} must be a string, not {}", other.kind()))),
    }
}

fn vault(data: Val, password: Val, salt: Option<Data>, id: Option<Text>, wrap: bool) -> Result<Val> {
    let password = secret_text(&password, "Secret")?.to_bytes().into_owned();
    let (secret, data) = (Secret { id: id.unwrap_or_default().to_string(), password }, secret_text(&data, "The data")?);
    let salt = salt.as_ref().map(Data::bytes);
    let vault =
        churten_vault::encrypt(&data.to_bytes(), &secret, salt.as_deref().or(Keyring::installed().fixed_salt()))
            .map_err(|error| error.context("Unable to encrypt"))?;
    // The plain text is copied, so that only this value is known to be the vault's.
    Ok(match wrap {
        true => Value::Vault(Arc::new(Encrypted::with_plaintext(vault.into(), data.as_str().into()))).into(),
        false => vault.into(),
    })
}

fn unvault(vault: Val, password: Val, id: Text) -> Result<Text> {
    let password = secret_text(&password, "Secret")?.to_bytes().into_owned();
    let text = match vault.encrypted() {
        Some(encrypted) => encrypted.ciphertext().clone(),
        None => Text::from_val(&vault)?,
    };
    let text = if churten_vault::is_encrypted(text.as_bytes()) {
        let keyring = Keyring::from(Secret { id: id.to_string(), password });
        Text::from_bytes(&keyring.decrypt(text.as_bytes()).map_err(|error| error.context("Unable to decrypt"))?.0)
    } else {
        text
    };
    secrets::register(&text);
    Ok(text)
}

fn register_secret(secret: Val, on_invalid: Text) -> Result<Val> {
    let problem = match &secret {
        Val::Str(text) if text.trim_ascii().is_empty() => {
            "a secret needs at least one character that is not white space"
        }
        Val::Str(text) => {
            secrets::register(text);
            return Ok(secret);
        }
        _ => "Secret must be a string",
    };
    match on_invalid.as_str() {
        "ignore" => {}
        "warn" => notices::warn(Diagnostic::warning(problem)),
        _ => return Err(discreet(problem)),
    }
    Ok(secret)
}

fn mask(text: Text, placeholder: Text) -> String {
    secrets::mask_with(&text, &placeholder).into_owned()
}
