//! PNG encoding.

use crate::error::{Error, Result};

/// `samples` are in native byte order: 1, 2, 3 or 4 channels of 8 or 16 bits.
pub fn encode(samples: &[u8], [width, height]: [usize; 2], channels: usize) -> Result<Vec<u8>> {
    let deep = samples.len() == 2 * width * height * channels;
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, width as u32, height as u32);
    encoder.set_color(match channels {
        1 => png::ColorType::Grayscale,
        2 => png::ColorType::GrayscaleAlpha,
        3 => png::ColorType::Rgb,
        _ => png::ColorType::Rgba,
    });
    encoder.set_depth(if deep { png::BitDepth::Sixteen } else { png::BitDepth::Eight });
    encoder.set_compression(png::Compression::Fast);
    let big_endian = deep.then(|| {
        samples.as_chunks().0.iter().flat_map(|&pair| u16::from_ne_bytes(pair).to_be_bytes()).collect::<Vec<_>>()
    });
    let written = encoder.write_header().and_then(|mut writer| {
        writer.write_image_data(big_endian.as_deref().unwrap_or(samples))?;
        writer.finish()
    });
    written.map(|()| file).map_err(|error| Error::Value(format!("cannot write a PNG: {error}")))
}
