//! Which numbers an argument accepts.

use crate::base::array::{Array, Dims};
use crate::base::error::{Result, refuse};
use crate::base::missing::is_missing;

#[derive(Debug, Clone, Copy)]
pub enum Rule {
    Finite,
    AtLeast(f64),
    /// From 0 to 1.
    Share,
    /// A whole number in this closed range.
    Whole(i64, i64),
}

impl Rule {
    pub const SIZE: Self = Self::AtLeast(0.0);

    #[inline]
    pub fn allows(self, value: f64) -> bool {
        match self {
            Self::Finite => value.is_finite(),
            Self::AtLeast(least) => (value >= least) & value.is_finite(),
            Self::Share => (0.0..=1.0).contains(&value),
            Self::Whole(least, most) => (least as f64..=most as f64).contains(&value) && value.fract() == 0.0,
        }
    }

    pub fn allows_all(self, array: &Array<f64>) -> bool {
        // No early exit, so that the loop is vectorised.
        array.values().iter().fold(true, |all, &value| all & self.allows(value))
    }

    /// Checks the value that `array` has at `element` of `whole`.
    pub fn check(self, name: &str, array: &Array<f64>, whole: &Dims, element: usize) -> Result<()> {
        let value = array.at(whole, element);
        if self.allows(value) {
            return Ok(());
        }
        let wanted = match self {
            Self::Finite => "finite".to_owned(),
            Self::AtLeast(0.0) => "finite and not negative".to_owned(),
            Self::AtLeast(least) => format!("finite and at least {least}"),
            Self::Share => "from 0 to 1".to_owned(),
            Self::Whole(least, most) => format!("a whole number from {least} to {most}"),
        };
        let label = array.dims().label(name, array.dims().source(whole, element));
        refuse!("{label} must be {wanted}, not {}", number(value))
    }

    pub fn check_all(self, name: &str, array: &Array<f64>) -> Result<()> {
        (0..array.values().len()).try_for_each(|element| self.check(name, array, array.dims(), element))
    }
}

/// A number as Python writes it.
pub fn number(value: f64) -> String {
    if is_missing(value) { "masked".into() } else { format!("{value:?}").to_lowercase() }
}
