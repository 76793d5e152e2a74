//! The results of the most used modules of other collections.
//!
//! A machine that checks a project often lacks its collections, and their documentation says little about types.

use churten_value::{Text, Type};

use super::interface::{Interface, More};

const NAMESPACES: [&str; 6] = ["amazon", "ansible", "community", "containers", "kubernetes", "redhat"];

/// Gives the `interface` its result, if the module is one of those. `name` is short or full.
pub(super) fn complete(name: &str, interface: Interface) -> Interface {
    let is_familiar = name.split_once('.').is_none_or(|(namespace, _)| NAMESPACES.contains(&namespace));
    match name.rsplit('.').next().filter(|_| is_familiar).and_then(result_of) {
        Some(result) => Interface { result, more: More::Unusual, may_set_facts: false, ..interface },
        None => interface,
    }
}

fn result_of(module: &str) -> Option<Vec<(Text, Type)>> {
    let (record, records) = (Type::map(Type::Any), Type::list(Type::map(Type::Any)));
    let members = match module {
        "docker_container_exec" | "k8s_exec" | "podman_container_exec" | "win_command" | "win_shell" => {
            vec![("cmd", Type::Any), ("rc", Type::Int), ("stderr", Type::Str), ("stdout", Type::Str)]
        }
        "docker_container_info" => vec![("container", Type::Any), ("exists", Type::Bool)],
        "docker_image_info" | "podman_image_info" => vec![("images", records)],
        "ec2_instance_info" => vec![("instances", records)],
        "k8s" => vec![("result", record)],
        "k8s_info" => vec![("api_found", Type::Bool), ("resources", records)],
        "mysql_query" => vec![("query_result", Type::list(records)), ("rowcount", Type::list(Type::Int))],
        "podman_container_info" => vec![("containers", records), ("stderr", Type::Str)],
        "win_find" => vec![("files", records), ("matched", Type::Int)],
        "win_stat" => vec![("stat", record)],
        _ => return None,
    };
    Some(members.into_iter().map(|(name, of)| (name.into(), of)).collect())
}
