//! The stand-ins for a macOS controller do what Linux's own calls do.

#[expect(dead_code, reason = "those that only refuse are not tested")]
#[path = "../src/portable.rs"]
mod portable;

use std::io::{ErrorKind, Read, Result, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use portable::PrivateListener;
use rustix::process::{Pid, getpid};

#[test]
fn a_private_socket_is_closed_to_others_and_leaves_nothing() -> Result<()> {
    let listener = PrivateListener::bind("test")?;
    let path = PathBuf::from(listener.address());
    let directory = path.with_file_name("");
    assert_eq!(directory.metadata()?.permissions().mode() & 0o777, 0o700);
    assert_eq!(listener.accept().err().map(|error| error.kind()), Some(ErrorKind::WouldBlock));

    PrivateListener::connect(path.as_os_str())?.write_all(b"question")?;
    let mut heard = String::new();
    listener.accept()?.read_to_string(&mut heard)?;
    assert_eq!(heard, "question");

    drop(listener);
    assert!(!directory.exists());
    Ok(())
}

#[test]
fn a_child_is_found() -> Result<()> {
    let mut child = Command::new("cat").stdin(Stdio::piped()).spawn()?;
    let found = portable::children_of(getpid());
    child.wait()?;
    assert!(found.contains(&Pid::from_child(&child)));
    Ok(())
}

#[test]
fn the_umask_is_that_of_the_process() {
    rustix::process::umask(rustix::fs::Mode::from_raw_mode(0o027));
    assert_eq!((portable::umask(), churten_os::umask()), (Some(0o027), Some(0o027)));
}
