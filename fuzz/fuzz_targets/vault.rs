//! Takes any bytes apart as a vault. The header is given, since it is the rest that has structure.
#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    for header in [&b"$ANSIBLE_VAULT"[..], b"$ANSIBLE_VAULT;1.2;AES256;label\n"] {
        churten_vault::vault_id_of(&[header, data].concat());
    }
});
