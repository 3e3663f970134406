//! Options that users give by name.

/// An enum whose variants have names.
pub trait Choice: Copy + PartialEq + 'static {
    const NAMES: &'static [(&'static str, Self)];

    /// Finds the variant, whatever the letter case and separators.
    fn parse(argument: &str, text: &str) -> Result<Self> {
        let letters = |name: &str| -> String {
            let kept = name.chars().filter(|c| !matches!(c, '-' | '_' | ' '));
            kept.map(|c| c.to_ascii_lowercase()).collect()
        };
        let named = |matches: &dyn Fn(&str) -> bool| Self::NAMES.iter().find(|(name, _)| matches(name));
        match named(&|name| name == text).or_else(|| named(&|name| letters(name) == letters(text))) {
            Some(&(_, choice)) => Ok(choice),
            None => refuse!("{argument} must be one of {}, not {text:?}", Self::listed()),
        }
    }

    /// All the names, for a message.
    fn listed() -> String {
        Self::NAMES.iter().map(|(name, _)| format!("{name:?}")).collect::<Vec<_>>().join(", ")
    }

    fn name(self) -> &'static str {
        Self::NAMES.iter().find(|(_, choice)| *choice == self).map_or("", |(name, _)| name)
    }
}

/// Declares an enum and its names.
macro_rules! choices {
    ($(#[$doc:meta])* $name:ident { $($variant:ident = $text:literal),+ $(,)? }) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
        pub enum $name { $($variant),+ }

        impl $crate::base::choice::Choice for $name {
            const NAMES: &'static [(&'static str, Self)] = &[$(($text, Self::$variant)),+];
        }
    };
}
pub(crate) use choices;

use crate::base::error::{Result, refuse};
