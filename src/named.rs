//! Enums that users choose by name.

/// Defines an enum whose names and summaries serve parsing, error messages and help alike.
macro_rules! named {
    ($(#[$meta:meta])* $type:ident, $option:literal { $($variant:ident = $name:literal: $summary:literal,)+ }) => {
        $(#[$meta])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
        #[serde(try_from = "String")]
        pub enum $type {
            $(#[doc = $summary] #[serde(rename = $name)] $variant,)+
        }

        impl $type {
            pub const ALL: &[Self] = &[$(Self::$variant),+];
            pub const NAMES: &[&str] = &[$($name),+];

            pub fn name(self) -> &'static str {
                Self::NAMES[self as usize]
            }

            pub fn summary(self) -> &'static str {
                [$($summary),+][self as usize]
            }
        }

        impl TryFrom<String> for $type {
            type Error = $crate::Error;

            fn try_from(name: String) -> $crate::Result<Self> {
                let found = Self::ALL.iter().find(|choice| choice.name().eq_ignore_ascii_case(&name));
                found.copied().ok_or_else(|| {
                    let choices = Self::NAMES.join(", ");
                    $crate::Error::Invalid(format!("unknown {} '{name}'; choose from {choices}", $option))
                })
            }
        }
    };
}
pub(crate) use named;
