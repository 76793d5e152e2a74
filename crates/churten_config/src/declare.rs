//! The two macros with which settings are declared.

/// Declares a struct of settings, one a field. The field's type decides how its text is converted, and its doc
/// comment is the description that `churten config` shows.
///
/// After the setting's name come any of `default("text")`, `env(..)`, `ini("section.key", ..)`, `vars(..)`,
/// `keyword(..)`, `flag(..)`, `aliases(..)`, `choices(..)`, `kind(PathList)`, `required()` and `secret()`. Within one
/// list the last name that is set wins, as in Ansible.
///
/// ```
/// use churten_config::{Config, Overrides, settings};
///
/// settings! {
///     /// Options of some connection.
///     pub struct Options {
///         /// The port to connect to.
///         port: u64 = "port", default("22"), env("ANSIBLE_REMOTE_PORT"), vars("ansible_port"), keyword("port");
///     }
/// }
///
/// let config = Config::default();
/// assert_eq!(Options::resolve(&config, &Overrides::NONE)?.port, 22);
/// assert_eq!(Options::port(&config, &Overrides::NONE)?, 22); // One setting alone.
/// # Ok::<(), churten_source::Diagnostic>(())
/// ```
#[macro_export]
macro_rules! settings {
    (
        $(#[$attribute:meta])*
        $visibility:vis struct $group:ident {
            $(
                $(#[doc = $about:literal])*
                $field:ident: $type:ty = $name:literal $(, $part:ident $arguments:tt)*;
            )*
        }
    ) => {
        $(#[$attribute])*
        #[derive(Clone, Debug, Default)]
        $visibility struct $group {
            $($(#[doc = $about])* pub $field: $type,)*
        }

        #[allow(dead_code, unused_mut)]
        impl $group {
            /// The declarations, in the order of the fields.
            pub const DECLARED: &[$crate::Setting] =
                &[$($crate::settings!(@one $type, $name, [$($about)*] $($part $arguments)*)),*];

            /// Looks every setting up, in Ansible's order of precedence.
            pub fn resolve(config: &$crate::Config, overrides: &$crate::Overrides) -> $crate::Result<Self> {
                Ok(Self { $($field: Self::$field(config, overrides)?,)* })
            }

            $(
                $(#[doc = $about])*
                pub fn $field(config: &$crate::Config, overrides: &$crate::Overrides) -> $crate::Result<$type> {
                    config.get(const { &$crate::settings!(@one $type, $name, [] $($part $arguments)*) }, overrides)
                }
            )*
        }
    };
    (@one $type:ty, $name:literal, [$($about:literal)*] $($part:ident $arguments:tt)*) => {{
        let mut setting = $crate::Setting::of::<$type>($name, concat!($($about),*));
        $($crate::settings!(@set setting $part $arguments);)*
        setting
    }};
    (@set $setting:ident default($text:expr)) => { $setting.default = Some($text) };
    (@set $setting:ident kind($kind:ident)) => { $setting.kind = $crate::Kind::$kind };
    (@set $setting:ident $switch:ident()) => { $setting.$switch = true };
    (@set $setting:ident $list:ident($($name:expr),+ $(,)?)) => { $setting.$list = &[$($name),+] };
}

/// Declares an enum that a setting can have as its type, with the word for each variant.
#[macro_export]
macro_rules! choices {
    (
        $(#[$attribute:meta])*
        $visibility:vis enum $name:ident { $($(#[$about:meta])* $variant:ident = $word:literal,)+ }
    ) => {
        $(#[$attribute])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        $visibility enum $name { $($(#[$about])* $variant,)+ }

        impl Default for $name {
            fn default() -> Self {
                [$(Self::$variant),+][0]
            }
        }

        impl $crate::FromSetting for $name {
            const KIND: $crate::Kind = $crate::Kind::String;
            const CHOICES: &[&str] = &[$($word),+];

            fn from_setting(value: &$crate::Value) -> Option<Self> {
                match value.as_str()? {
                    $($word => Some(Self::$variant),)+
                    _ => None,
                }
            }
        }
    };
}
