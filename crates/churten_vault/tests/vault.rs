use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use churten_source::{Result, notices};
use churten_vault::replacement::{Access, Replacement};
use churten_vault::{Keyring, Options, Secret, editor, encrypt};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// Both were made by ansible-core, with the password `sesame` and the salt `salty`.
const PLAIN: &str = include_str!("plain.vault");
const LABELLED: &str = include_str!("labelled.vault");
const CONTENTS: &[u8] = "café: 1\n".as_bytes();

type TestResult = std::result::Result<(), Box<dyn std::error::Error>>;

fn secret(id: &str) -> Secret {
    Secret { id: id.into(), password: b"sesame".into() }
}

fn open(keyring: &Keyring, vault: &str) -> Result<Vec<u8>> {
    Ok(keyring.decrypt(vault.as_bytes())?.0)
}

fn write(directory: &Path, name: &str, contents: &str, mode: u32) -> std::io::Result<String> {
    let path = directory.join(name);
    fs::write(&path, contents)?;
    fs::set_permissions(&path, fs::Permissions::from_mode(mode))?;
    Ok(path.display().to_string())
}

#[test]
fn the_format_is_ansibles_in_both_directions() -> TestResult {
    for (id, vault) in [("default", PLAIN), ("prod", LABELLED)] {
        assert_eq!(encrypt(CONTENTS, &secret(id), Some(b"salty"))?, vault);
        for saved in [vault.to_owned(), vault.replace('\n', "\r\n"), format!("\u{feff}{vault}\n\n")] {
            assert_eq!(open(&secret("other").into(), &saved)?, CONTENTS);
        }
    }
    Ok(())
}

#[test]
fn passwords_come_from_files_and_scripts() -> TestResult {
    let directory = tempfile::tempdir()?;
    for (name, contents, mode) in [
        ("file", "  sesame\r\n", 0o600),
        ("script.sh", "#!/bin/sh\ntest $# = 0 && echo sesame", 0o700),
        ("keys-client.sh", "#!/bin/sh\ntest \"$*\" = '--vault-id prod' && echo sesame", 0o700),
    ] {
        let vault_ids = vec![format!("prod@{}", write(directory.path(), name, contents, mode)?)];
        let keyring = Keyring::load(&Options { vault_ids, must_match_id: true, ..Options::default() })?;
        assert_eq!(open(&keyring, LABELLED)?, CONTENTS, "{name}");
        assert!(open(&keyring, PLAIN).is_err(), "the ids differ");
    }
    Ok(())
}

#[test]
fn a_source_that_fails_is_fatal_only_if_no_other_gives_a_password() -> TestResult {
    let directory = tempfile::tempdir()?;
    let (empty, good) =
        (write(directory.path(), "empty", "\n", 0o600)?, write(directory.path(), "good", "sesame", 0o600)?);
    let load = |password_files| notices::capture(|| Keyring::load(&Options { password_files, ..Options::default() }));
    assert!(load(vec![empty.clone()]).0.is_err_and(|error| error.to_string().contains("Invalid vault password")));
    let (keyring, warnings) = load(vec![empty, good]);
    assert_eq!((open(&keyring?, PLAIN)?.as_slice(), warnings.len()), (CONTENTS, 1));
    Ok(())
}

#[test]
fn editing_leaves_nothing_behind_however_it_ends() -> TestResult {
    let scratch = tempfile::tempdir()?;
    let edit = |script| editor::edit(b"old\n", Path::new("a.yml"), &format!("sh -c '{script}' sh"), scratch.path());
    assert_eq!(edit("cp $1 $1~; echo new >> $1")?, b"old\nnew\n");
    assert!(edit("cp $1 $1~; exit 3").is_err());
    assert_eq!(fs::read_dir(scratch.path())?.count(), 0);
    Ok(())
}

#[test]
fn a_replaced_file_keeps_its_mode_and_the_links_to_it() -> TestResult {
    let directory = tempfile::tempdir()?;
    let (file, link) = (write(directory.path(), "file", "old", 0o640)?, directory.path().join("link"));
    std::os::unix::fs::symlink(&file, &link)?;
    Replacement::prepare(&link, Access::AsBefore)?.commit_and_wipe(b"new")?;
    assert_eq!((fs::read(&file)?, fs::metadata(&file)?.permissions().mode() & 0o777), (b"new".into(), 0o640));
    assert!(link.is_symlink());
    Ok(())
}

proptest! {
    // Each key derivation is slow by design.
    #![proptest_config(ProptestConfig { cases: 6, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_bytes_come_back_and_any_damage_is_noticed(plaintext: Vec<u8>, at: prop::sample::Index) {
        let (keyring, mut vault) = (Keyring::from(secret("default")), encrypt(&plaintext, &secret("default"), None)?);
        prop_assert_eq!(open(&keyring, &vault)?, plaintext);
        vault.truncate(at.index(vault.len() - 1));
        prop_assert!(open(&keyring, &vault).is_err());
    }
}
