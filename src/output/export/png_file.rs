//! PNG encoding and decoding.

use crate::base::error::{Error, Result};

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
    // Trying every filter on each row would take half of the time, for files that are little smaller.
    encoder.set_filter(png::Filter::Paeth);
    let big_endian = deep.then(|| {
        samples.as_chunks().0.iter().flat_map(|&pair| u16::from_ne_bytes(pair).to_be_bytes()).collect::<Vec<_>>()
    });
    let written = encoder.write_header().and_then(|mut writer| {
        writer.write_image_data(big_endian.as_deref().unwrap_or(samples))?;
        writer.finish()
    });
    written.map(|()| file).map_err(|error| Error::Value(format!("cannot write a PNG: {error}")))
}

/// The samples of a file that [`encode`] made, which must fill `length` bytes.
pub fn decode(file: &[u8], length: usize) -> Result<Vec<u8>> {
    let mut samples = vec![0; length];
    let frame =
        png::Decoder::new(std::io::Cursor::new(file)).read_info().and_then(|mut png| png.next_frame(&mut samples));
    match frame.map_err(|error| Error::Value(format!("cannot read a PNG: {error}")))?.buffer_size() {
        found if found == length => Ok(samples),
        found => Err(Error::Value(format!("a PNG has {found} bytes of samples, not {length}"))),
    }
}
