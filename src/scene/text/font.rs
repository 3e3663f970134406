//! An open font, with the glyphs that have been read from it and the plans by which harfrust shapes text.

use std::fmt::Display;
use std::sync::{Arc, OnceLock};

use harfrust::{Direction, Script, ShapePlan};
use skrifa::instance::{Location, Size};
use skrifa::string::StringId;
use skrifa::{FontRef, GlyphId, MetadataProvider, Tag};

use super::file::{self, FontData};
use super::outlines;
use crate::base::error::{Error, Result, refuse};
use crate::base::rule::number;
use crate::geometry::Glyph;

/// Plans for further scripts are made anew for each use.
const KEPT_PLANS: usize = 16;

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
        let length = (*data).as_ref().len();
        let called = name.as_ref().map_or_else(|| format!("of {length} bytes"), |name| format!("{name:?}"));
        let data = file::unpacked(&called, data)?;
        let face = file::face(&called, (*data).as_ref(), index)?;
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
        outlines::read(&face, id, &self.location).map(Glyph::new).map_err(|cause| unreadable(&cause))
    }

    /// Whether a glyph has layers of colour.
    pub(super) fn is_colored(&self, id: u32) -> bool {
        let face = FontRef::from_index((*self.data).as_ref(), self.index);
        face.is_ok_and(|face| face.color_glyphs().get(GlyphId::new(id)).is_some())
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
