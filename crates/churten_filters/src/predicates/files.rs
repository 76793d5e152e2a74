//! What a path names on the controller.

use std::fs::Metadata;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use churten_template::{Effect, Error, Function, Result};
use churten_value::Text;

pub fn family() -> Vec<Function> {
    let path = |declaration, doc, is: fn(&Path) -> bool| {
        Function::new(declaration, doc, move |path: Text| is(&path.to_path()))
    };
    let functions = [
        path("abs(s)", "It is an absolute path.", Path::is_absolute).alias(&["is_abs"]),
        path("directory(s)", "It names a directory.", Path::is_dir).alias(&["is_dir"]),
        path("file(path)", "It names a regular file.", Path::is_file).alias(&["is_file"]),
        path("link(path)", "It names a symbolic link.", Path::is_symlink).alias(&["is_link"]),
        path("exists(path)", "It names something that exists.", Path::exists),
        path("link_exists(path)", "It names something, if only a broken link.", |path| path.symlink_metadata().is_ok()),
        path("mount(path)", "It names a mount point.", is_mount).alias(&["is_mount"]),
        Function::new("same_file(f1, f2)", "Both paths name one file.", is_same_file).alias(&["is_same_file"]),
        Function::new("vaulted_file(value)", "It names a file that is a vault.", is_vault),
    ];
    functions.into_iter().map(|function| function.with_effect(Effect::ReadsFile)).collect()
}

fn is_mount(path: &Path) -> bool {
    let differ = |here: Metadata, above: Metadata| here.dev() != above.dev() || here.ino() == above.ino();
    match (path.symlink_metadata(), churten_pystd::path::realpath(path.join("..")).metadata()) {
        (Ok(here), Ok(above)) => !here.is_symlink() && differ(here, above),
        _ => false,
    }
}

fn is_same_file(first: Text, second: Text) -> Result<bool> {
    let identity = |path: &Text| match path.to_path().metadata() {
        Ok(found) => Ok((found.dev(), found.ino())),
        Err(error) => Err(Error::new(format!("cannot look at the path: {error}"))),
    };
    Ok(identity(&first)? == identity(&second)?)
}

fn is_vault(path: Text) -> Result<bool> {
    churten_vault::is_encrypted_file(&path.to_path())
        .map_err(|error| Error::new(format!("cannot read the file to see whether it is a vault: {error}")))
}
