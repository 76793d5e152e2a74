//! Each entry of `distributions.json` is a system's release files, and the facts that ansible-core 2.22 makes of them.

use churten_modules::Distribution;
use churten_value::{Value, json};

#[test]
fn distributions_are_named_as_ansible_names_them() {
    let systems = json::parse(include_str!("distributions.json")).unwrap();
    for (name, system) in systems.as_map().unwrap().iter() {
        let root = tempfile::tempdir().unwrap();
        std::fs::create_dir(root.path().join("etc")).unwrap();
        for (path, text) in system.get("files").and_then(Value::as_map).unwrap().iter() {
            std::fs::write(root.path().join(path.to_string()), text.to_string()).unwrap();
        }
        assert_eq!(Some(&Distribution::detect(root.path()).facts().into()), system.get("facts"), "{name}");
    }
}
