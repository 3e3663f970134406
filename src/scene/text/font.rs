//! A font file, checked when it is opened. skrifa reads its outlines, and harfrust shapes text with it.

use std::fmt::Display;
use std::sync::{Arc, OnceLock};

use harfrust::{Direction, Script, ShapePlan};
use kurbo::{BezPath, Point};
use skrifa::instance::{Location, Size};
use skrifa::outline::pen::PathStyle;
use skrifa::outline::{DrawSettings, OutlinePen};
use skrifa::raw::{FileRef, TableProvider};
use skrifa::string::StringId;
use skrifa::{FontRef, GlyphId, MetadataProvider, Tag};

use crate::base::error::{Error, Result, refuse};
use crate::base::rule::number;
use crate::geometry::Glyph;

/// Plans for further scripts are made anew for each use.
const KEPT_PLANS: usize = 16;

pub type FontData = Arc<dyn AsRef<[u8]> + Send + Sync>;

pub struct Font {
    /// What messages call it.
    pub name: String,
    pub data: FontData,
    pub index: u32,
    pub variations: Vec<(String, f64)>,
    /// The font's units in one em.
    pub(super) em: f64,
    /// How far a line reaches above its baseline, and below it, in ems.
    pub(super) ascent: f64,
    pub(super) descent: f64,
    pub(super) shaper: harfrust::Font,
    location: Location,
    glyphs: Box<[OnceLock<Arc<Glyph>>]>,
    plans: [OnceLock<Arc<ShapePlan>>; KEPT_PLANS],
}

impl Font {
    /// DejaVu Sans.
    pub fn bundled() -> Arc<Self> {
        static FONT: OnceLock<Arc<Font>> = OnceLock::new();
        let open =
            || Self::new(None, Arc::new(dejavu::sans::regular()), 0, Vec::new()).expect("the bundled font is sound");
        FONT.get_or_init(|| Arc::new(open())).clone()
    }

    /// Without a `name`, such as its path, it goes by the one in its file.
    pub fn new(name: Option<String>, data: FontData, index: u32, variations: Vec<(String, f64)>) -> Result<Self> {
        let bytes = (*data).as_ref();
        let called = name.as_ref().map_or_else(|| format!("of {} bytes", bytes.len()), |name| format!("{name:?}"));
        let face = face(&called, bytes, index)?;
        let own_name = || Some(face.localized_strings(StringId::FULL_NAME).english_or_first()?.to_string());
        let name = name.or_else(own_name).unwrap_or_else(|| "unnamed".into());
        let settings: Vec<_> =
            variations.iter().map(|setting| variation(&name, &face, setting)).collect::<Result<_>>()?;
        let location = face.axes().location(settings);
        let metrics = face.metrics(Size::unscaled(), &location);
        let shaper = harfrust::Font::new(data.clone(), index).ok_or_else(|| damaged(&name, "it cannot shape text"))?;
        let shaper = shaper.instance_builder().normalized_coords(location.coords().iter().copied()).build();
        let em = f64::from(metrics.units_per_em);
        let (ascent, descent) = (f64::from(metrics.ascent) / em, -f64::from(metrics.descent) / em);
        let glyphs = (0..metrics.glyph_count).map(|_| OnceLock::new()).collect();
        Ok(Self {
            name,
            data,
            index,
            variations,
            em,
            ascent,
            descent,
            shaper,
            location,
            glyphs,
            plans: Default::default(),
        })
    }

    /// Each is read once. No lock is held meanwhile, which a fork could leave held.
    #[inline]
    pub(super) fn glyph(&self, id: u32) -> Result<&Arc<Glyph>> {
        let kept = self.glyphs.get(id as usize).ok_or_else(|| damaged(&self.name, format!("it has no glyph {id}")))?;
        kept.get().map_or_else(|| self.read_glyph(id).map(|glyph| kept.get_or_init(|| Arc::new(glyph))), Ok)
    }

    fn read_glyph(&self, id: u32) -> Result<Glyph> {
        let unreadable = |cause: &dyn Display| damaged(&self.name, format!("glyph {id} cannot be read ({cause})"));
        let face = FontRef::from_index((*self.data).as_ref(), self.index).map_err(|error| unreadable(&error))?;
        let glyph = face.outline_glyphs().get(GlyphId::new(id)).ok_or_else(|| unreadable(&"it has no outline"))?;
        // FreeType's style would round the points of a variable font to whole units.
        let settings = DrawSettings::unhinted(Size::unscaled(), &self.location).with_path_style(PathStyle::HarfBuzz);
        let mut pen = Tracer { path: BezPath::new(), em: self.em };
        glyph.draw(settings, &mut pen).map_err(|error| unreadable(&error))?;
        if !pen.path.is_finite() {
            return Err(unreadable(&"a point is not finite"));
        }
        Ok(Glyph::new(pen.path))
    }

    pub(super) fn plan(&self, direction: Direction, script: Option<Script>) -> Arc<ShapePlan> {
        let mut kept = self.plans.iter().map_while(OnceLock::get);
        if let Some(plan) = kept.find(|plan| (plan.direction(), plan.script()) == (direction, script)) {
            return plan.clone();
        }
        let plan = Arc::new(ShapePlan::new(&self.shaper, direction, script, None, &[]));
        self.plans.iter().any(|slot| slot.set(plan.clone()).is_ok());
        plan
    }
}

pub(super) fn damaged(name: &str, cause: impl Display) -> Error {
    Error::Value(format!("the font {name:?} is damaged: {cause}"))
}

/// One font of a file, if it has all that text needs.
fn face<'a>(called: &str, bytes: &'a [u8], index: u32) -> Result<FontRef<'a>> {
    let count = match FileRef::new(bytes) {
        Ok(FileRef::Font(_)) => 1,
        Ok(FileRef::Collection(collection)) => collection.len(),
        Err(_) if bytes.starts_with(b"wOF") => refuse!("the font {called} is a WOFF file; convert it to TTF or OTF"),
        Err(_) => refuse!("the font {called} is not a TTF, OTF or TTC file, or is damaged"),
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
        refuse!("the font {called} has no outlines: it is damaged, or holds only bitmaps");
    }
    Ok(face)
}

fn variation(name: &str, face: &FontRef, (tag, value): &(String, f64)) -> Result<(Tag, f32)> {
    let axes = face.axes();
    let own = axes.iter().find(|axis| axis.tag().to_string().trim_end() == tag);
    let Some(axis) = own.or_else(|| axes.iter().find(|axis| axis.tag().to_string().eq_ignore_ascii_case(tag))) else {
        let tags: Vec<_> = axes.iter().map(|axis| axis.tag().to_string()).collect();
        let has = if tags.is_empty() { "is not variable".into() } else { format!("has the axes {}", tags.join(", ")) };
        refuse!("variations names the axis {tag:?}, but the font {name:?} {has}");
    };
    let (least, most) = (axis.min_value(), axis.max_value());
    if !(least..=most).contains(&(*value as f32)) {
        refuse!("variations[{tag:?}] must be from {least} to {most} in the font {name:?}, not {}", number(*value));
    }
    Ok((axis.tag(), *value as f32))
}

/// Takes an outline in the font's units, where y grows upward.
struct Tracer {
    path: BezPath,
    em: f64,
}

impl Tracer {
    fn point(&self, x: f32, y: f32) -> Point {
        Point::new(f64::from(x) / self.em, -f64::from(y) / self.em)
    }
}

impl OutlinePen for Tracer {
    fn move_to(&mut self, x: f32, y: f32) {
        self.path.move_to(self.point(x, y));
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.path.line_to(self.point(x, y));
    }

    fn quad_to(&mut self, x1: f32, y1: f32, x: f32, y: f32) {
        self.path.quad_to(self.point(x1, y1), self.point(x, y));
    }

    fn curve_to(&mut self, x1: f32, y1: f32, x2: f32, y2: f32, x: f32, y: f32) {
        self.path.curve_to(self.point(x1, y1), self.point(x2, y2), self.point(x, y));
    }

    fn close(&mut self) {
        self.path.close_path();
    }
}
