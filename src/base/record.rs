//! Types that shaders share with Rust. Their WGSL is generated from what these macros note about them.

use bytemuck::Pod;

/// Sixteen bytes. Records of any type lie end to end in a list of these.
pub type Word = [f32; 4];

pub trait Record: Pod {
    const NAME: &str;
    /// The name, the type and the offset of each field.
    const FIELDS: &[(&str, &str, usize)];
    const WORDS: usize = size_of::<Self>() / size_of::<Word>();
}

/// Declares structs that are [`Record`]s.
macro_rules! records {
    ($($(#[$doc:meta])* pub struct $name:ident { $($(#[$note:meta])* pub $field:ident: $type:ty,)+ })+) => {$(
        $(#[$doc])*
        #[repr(C)]
        #[derive(Debug, Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
        pub struct $name { $($(#[$note])* pub $field: $type,)+ }

        impl $crate::base::record::Record for $name {
            const NAME: &str = stringify!($name);
            const FIELDS: &[(&str, &str, usize)] =
                &[$((stringify!($field), stringify!($type), std::mem::offset_of!(Self, $field))),+];
        }
    )+};
}
pub(crate) use records;

/// Declares enums that records hold as numbers. `ALL` has the variants in the order of those.
macro_rules! codes {
    ($($(#[$doc:meta])* pub enum $name:ident { $($(#[$note:meta])* $variant:ident,)+ })+) => {$(
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, PartialOrd)]
        pub enum $name { $($(#[$note])* $variant,)+ }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$variant),+];
        }
    )+};
}
pub(crate) use codes;

/// Adds a record, and returns its place.
#[inline(always)]
pub fn put<T: Pod>(words: &mut Vec<Word>, record: T) -> usize {
    let place = words.len();
    words.extend_from_slice(bytemuck::cast_slice(std::slice::from_ref(&record)));
    place
}

/// The record at the start of `words`.
#[inline(always)]
pub fn read<T: Record>(words: &[Word]) -> &T {
    &read_all(words, 1)[0]
}

/// So many records from the start of `words`.
#[inline(always)]
pub fn read_all<T: Record>(words: &[Word], count: u32) -> &[T] {
    bytemuck::cast_slice(&words[..count as usize * T::WORDS])
}

#[inline(always)]
pub fn edit<T: Record>(words: &mut [Word]) -> &mut T {
    &mut bytemuck::cast_slice_mut(&mut words[..T::WORDS])[0]
}
