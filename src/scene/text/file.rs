//! A font file, checked when it is opened.

use std::fmt::Display;
use std::io::Read;
use std::sync::Arc;

use skrifa::instance::Location;
use skrifa::raw::{FileRef, TableProvider};
use skrifa::{FontRef, MetadataProvider, Tag};

use super::outlines;
use crate::base::error::{Error, Result, refuse};
use crate::base::limits;

pub type FontData = Arc<dyn AsRef<[u8]> + Send + Sync>;

/// The font in a WOFF or WOFF2 file. Any other file stays as it is.
pub fn unpacked(called: &str, data: FontData) -> Result<FontData> {
    let (bytes, mut room) = ((*data).as_ref(), limits::FONT_BYTES);
    let mut inflate = |table: &[u8], length: usize| {
        room = room.checked_sub(length).ok_or("it is too large")?;
        let mut inflated = Vec::new();
        flate2::read::ZlibDecoder::new(table).take(length as u64).read_to_end(&mut inflated)?;
        Ok(inflated)
    };
    let font = match bytes.first_chunk() {
        Some(b"wOFF") => wuff::decompress_woff1_with_custom_z(bytes, &mut inflate),
        Some(b"wOF2") => wuff::decompress_woff2(bytes),
        _ => return Ok(data),
    };
    let Ok(font) = font else { refuse!("the font {called} is a WOFF file that is damaged, or too large to unpack") };
    Ok(Arc::new(font))
}

/// One font of a file, if it has all that text needs.
pub fn face<'a>(called: &str, bytes: &'a [u8], index: u32) -> Result<FontRef<'a>> {
    let count = match FileRef::new(bytes) {
        Ok(FileRef::Font(_)) => 1,
        Ok(FileRef::Collection(collection)) => collection.len(),
        Err(_) => refuse!("the font {called} is not a TTF, OTF, TTC, WOFF or WOFF2 file, or is damaged"),
    };
    if index >= count {
        refuse!("index must be below {count}, the number of fonts in the file {called}, not {index}");
    }
    let damaged = |cause: &dyn Display| Error::Value(format!("the font {called} is damaged: {cause}"));
    let face = FontRef::from_index(bytes, index).map_err(|error| damaged(&error))?;
    let is_cut = |start: u32, length: u32| start as usize + length as usize > bytes.len();
    if let Some(record) =
        face.table_directory().table_records().iter().find(|table| is_cut(table.offset(), table.length()))
    {
        return Err(damaged(&format!("the file ends before its {} table does", record.tag())));
    }
    if has_only_bitmaps(&face) {
        refuse!("the font {called} is a bitmap font, and has no outlines to draw; pass a vector font");
    }
    let tables = [
        ("head", face.head().is_ok_and(|head| (16..=16384).contains(&head.units_per_em()))),
        ("maxp", face.maxp().is_ok()),
        ("hhea", face.hhea().is_ok()),
        ("hmtx", face.hmtx().is_ok()),
        ("cmap", face.cmap().is_ok()),
    ];
    if let Some((table, _)) = tables.iter().find(|(_, is_sound)| !is_sound) {
        return Err(damaged(&format!("its {table} table is missing or cannot be read")));
    }
    if face.outline_glyphs().format().is_none() {
        return Err(damaged(&"it has no outlines"));
    }
    Ok(face)
}

/// Such a font may have a table of outlines, with none in it but that for missing characters.
fn has_only_bitmaps(face: &FontRef) -> bool {
    let has_outline = |id: u16| outlines::read(face, id.into(), &Location::default()).is_ok_and(|own| !own.is_empty());
    [b"EBLC", b"CBLC", b"bloc", b"sbix"].iter().any(|tag| face.table_data(Tag::new(tag)).is_some())
        && !(1..face.maxp().map_or(0, |maxp| maxp.num_glyphs())).any(has_outline)
}
