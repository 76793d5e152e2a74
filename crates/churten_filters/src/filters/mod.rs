//! The filters.

mod combinations;
mod combine;
mod conversions;
mod dates;
mod defaults;
mod encoding;
mod json;
mod layout;
mod mappings;
mod markup;
mod math;
mod ordering;
mod paths;
mod random;
pub(crate) mod regex;
mod secrets;
mod selection;
mod sequences;
pub(crate) mod sets;
mod sizes;
mod text;
mod urls;
mod yaml;

pub const FAMILIES: &[crate::Family] = &[
    combinations::family,
    combine::family,
    conversions::family,
    dates::family,
    defaults::family,
    encoding::family,
    json::family,
    layout::family,
    mappings::family,
    markup::family,
    math::family,
    ordering::family,
    paths::family,
    random::family,
    regex::family,
    secrets::family,
    selection::family,
    sequences::family,
    sets::family,
    sizes::family,
    text::family,
    urls::family,
    yaml::family,
];
