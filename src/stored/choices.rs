//! Converts options between their stored and live enums, by name, so that the live ones may be reordered.

use super::v1;
use crate::geometry::{Align, Boolean, Cap, FillRule, Join};
use crate::scene::{Blend, GradientKind};

macro_rules! convert {
    ($name:ident: $($variant:ident),+) => {
        impl From<$name> for v1::$name {
            fn from(live: $name) -> Self {
                match live { $($name::$variant => Self::$variant),+ }
            }
        }

        impl From<v1::$name> for $name {
            fn from(stored: v1::$name) -> Self {
                match stored { $(v1::$name::$variant => Self::$variant),+ }
            }
        }
    };
}

convert!(Align: Inside, Center, Outside);
convert!(Blend: Normal, Add, Multiply, Screen, Darken, Lighten, Erase);
convert!(Boolean: Union, Intersect, Subtract, Xor);
convert!(Cap: Butt, Round, Square);
convert!(FillRule: NonZero, EvenOdd);
convert!(GradientKind: Linear, Radial, Distance);
convert!(Join: Round, Miter, Bevel);
