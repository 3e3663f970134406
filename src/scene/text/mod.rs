//! Arrays of strings, set in a font. Once they are set they hold their glyphs, and need the font no more.

mod characters;
mod file;
mod font;
mod outlines;
mod page;
mod runs;
mod shaping;
mod typeset;

pub use font::Font;
pub use page::Strings;
pub use typeset::Typeset;
