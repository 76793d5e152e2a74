//! Whether a collection's module is one that the agent has a twin of.

use churten_loader::{Loader, Plugin};
use churten_modules::files::Algorithm;

/// The version alone is not enough, since people patch the collections that they keep beside a playbook. The file is
/// read for each call, as it is for any module.
pub(super) fn stands_in_for(module: &Plugin, loader: &Loader) -> bool {
    if !churten_modules::has_twin(&module.name) {
        return false;
    }
    let (Some(path), Some(collection)) = (module.path(), module.collection()) else { return false };
    let Ok(Some(collection)) = loader.collection(collection) else { return false };
    let compared = collection.version().and_then(|version| churten_modules::compared_checksum(&module.name, version));
    compared.is_some_and(|checksum| Algorithm::Sha256.of_file(path).is_ok_and(|found| found == checksum))
}
