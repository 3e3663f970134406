//! The values that stand for masked elements.
//!
//! Each is a NaN with bits of its own, like R's NA. So it passes through broadcasting, indexing and pickles as any
//! number does, and is looked for only once a check has found a NaN.

pub const MISSING: f64 = f64::from_bits(0x7ff8_0000_4d41_534b);

pub fn is_missing(value: f64) -> bool {
    value.to_bits() == MISSING.to_bits()
}
