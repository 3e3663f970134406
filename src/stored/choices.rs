//! Converts options between their stored and live enums, by name, so that the live ones may be reordered.

use super::{v1, v2};
use crate::geometry::{Align, Boolean, Cap, FillRule, Join};
use crate::scene::{Blend, Filter, GradientKind, Wrap};

macro_rules! convert {
    ($version:ident::$name:ident: $($variant:ident),+) => {
        impl From<$name> for $version::$name {
            fn from(live: $name) -> Self {
                match live { $($name::$variant => Self::$variant),+ }
            }
        }

        impl From<$version::$name> for $name {
            fn from(stored: $version::$name) -> Self {
                match stored { $($version::$name::$variant => Self::$variant),+ }
            }
        }
    };
}

convert!(v1::Align: Inside, Center, Outside);
convert!(v1::Blend: Normal, Add, Multiply, Screen, Darken, Lighten, Erase);
convert!(v1::Boolean: Union, Intersect, Subtract, Xor);
convert!(v1::Cap: Butt, Round, Square);
convert!(v1::FillRule: NonZero, EvenOdd);
convert!(v1::GradientKind: Linear, Radial, Distance);
convert!(v1::Join: Round, Miter, Bevel);
convert!(v2::Filter: Linear, Nearest);
convert!(v2::Wrap: Repeat, Mirror, Clamp, None);
