//! Reads the numbers of an array where they lie, as f64, whatever their type, byte order and strides.
//!
//! Nothing is copied ahead, so the array may be a mapped file that is larger than memory.

use half::f16;

/// Where the values of an array lie. Its last axes are channels, and up to three axes before them are indexed.
pub struct Strides<'a> {
    pub bytes: &'a [u8],
    /// Where the first value is. This and the rest count bytes.
    pub origin: isize,
    pub strides: [isize; 3],
    /// From a pixel to each of its values. A complex number is two.
    pub channels: Vec<isize>,
}

/// Fills a slice with pixels that lie along the last indexed axis, from a place in the bytes on.
type Loader = fn(&Strides, isize, &mut [f64]);

pub struct Strided<'a> {
    values: Strides<'a>,
    load: Loader,
    is_complex: bool,
    /// Bytes that are not 0 where a value is masked.
    mask: Option<Strides<'a>>,
}

impl Strides<'_> {
    #[inline]
    fn start(&self, index: [usize; 3]) -> isize {
        index.iter().zip(self.strides).fold(self.origin, |at, (&index, stride)| at + index as isize * stride)
    }

    #[inline(always)]
    fn for_each<const N: usize>(&self, start: isize, out: &mut [f64], visit: impl Fn([u8; N], &mut f64)) {
        let bytes = |at: isize| *self.bytes[at as usize..].first_chunk().expect("it is within the array");
        let pixel = |index: usize| start + index as isize * self.strides[2];
        match self.channels[..] {
            [_] => out.iter_mut().enumerate().for_each(|(index, out)| visit(bytes(pixel(index)), out)),
            _ => out.chunks_exact_mut(self.channels.len()).enumerate().for_each(|(index, out)| {
                out.iter_mut().zip(&self.channels).for_each(|(out, offset)| visit(bytes(pixel(index) + offset), out));
            }),
        }
    }
}

impl<'a> Strided<'a> {
    /// `kind` and `size` are those of a NumPy dtype. `None` if that is no number of up to 64 bits, or pair of them.
    pub fn new(
        values: Strides<'a>,
        (kind, size, is_big_endian): (u8, usize, bool),
        mask: Option<Strides<'a>>,
    ) -> Option<Self> {
        macro_rules! loader {
            ($type:ty, $convert:expr) => {
                match is_big_endian {
                    true => |own: &Strides, at, out: &mut [f64]| {
                        own.for_each(at, out, |raw, out| *out = $convert(<$type>::from_be_bytes(raw)))
                    },
                    false => |own: &Strides, at, out: &mut [f64]| {
                        own.for_each(at, out, |raw, out| *out = $convert(<$type>::from_le_bytes(raw)))
                    },
                }
            };
        }
        let load: Loader = match (kind, size) {
            (b'b' | b'u', 1) => loader!(u8, f64::from),
            (b'u', 2) => loader!(u16, f64::from),
            (b'u', 4) => loader!(u32, f64::from),
            (b'u', 8) => loader!(u64, |value| value as f64),
            (b'i', 1) => loader!(i8, f64::from),
            (b'i', 2) => loader!(i16, f64::from),
            (b'i', 4) => loader!(i32, f64::from),
            (b'i', 8) => loader!(i64, |value| value as f64),
            (b'f', 2) => loader!(f16, f64::from),
            (b'f', 4) | (b'c', 8) => loader!(f32, f64::from),
            (b'f', 8) | (b'c', 16) => loader!(f64, f64::from),
            _ => return None,
        };
        Some(Self { values, load, is_complex: kind == b'c', mask })
    }

    /// The values in a pixel.
    pub fn channels(&self) -> usize {
        self.values.channels.len()
    }

    /// Fills `out` with the pixels from `index` on. A masked value is NaN, and so are both parts of a complex NaN.
    #[inline]
    pub fn read(&self, index: [usize; 3], out: &mut [f64]) {
        (self.load)(&self.values, self.values.start(index), out);
        if let Some(mask) = &self.mask {
            mask.for_each(mask.start(index), out, |[flag], out| *out = if flag == 0 { *out } else { f64::NAN });
        }
        if self.is_complex {
            let pairs = out.as_chunks_mut::<2>().0.iter_mut();
            pairs.filter(|[real, imaginary]| real.is_nan() | imaginary.is_nan()).for_each(|pair| *pair = [f64::NAN; 2]);
        }
    }
}
