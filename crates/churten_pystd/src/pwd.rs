//! Python's `pwd`, for the controller's own accounts. The agent must not use it, as it goes through NSS.

use std::ffi::{CStr, CString, c_char, c_int};

use churten_value::bytes;

/// The home folder of `user`. For an empty name, it is that of the user who runs this process.
pub fn home_of(user: &str) -> Option<String> {
    if user.is_empty() {
        return Some(bytes::from_path(&std::env::home_dir()?).into_owned());
    }
    let name = CString::new(user).ok()?;
    // SAFETY: the name is a C string, and `field` passes valid pointers and the buffer's length.
    field(
        |entry| entry.pw_dir,
        |entry, buffer, size, found| unsafe { libc::getpwnam_r(name.as_ptr(), entry, buffer, size, found) },
    )
}

pub fn name_of(uid: u32) -> Option<String> {
    // SAFETY: `field` passes valid pointers and the buffer's length.
    field(
        |entry| entry.pw_name,
        |entry, buffer, size, found| unsafe { libc::getpwuid_r(uid, entry, buffer, size, found) },
    )
}

fn field(
    pick: fn(&libc::passwd) -> *mut c_char,
    look_up: impl FnOnce(*mut libc::passwd, *mut c_char, usize, *mut *mut libc::passwd) -> c_int,
) -> Option<String> {
    // SAFETY: an entry holds only integers and pointers, which may be null.
    let mut entry: libc::passwd = unsafe { std::mem::zeroed() };
    let (mut buffer, mut found) = (vec![0; 16 << 10], std::ptr::null_mut());
    look_up(&raw mut entry, buffer.as_mut_ptr(), buffer.len(), &raw mut found);
    let text = Some(pick(&entry)).filter(|text| !found.is_null() && !text.is_null())?;
    // SAFETY: the fields of an entry that was found are C strings in `buffer`.
    Some(bytes::decode(unsafe { CStr::from_ptr(text) }.to_bytes()).into_owned())
}
