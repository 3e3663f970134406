//! Reads the outline of a glyph, in ems and with y down. No point is rounded to the font's units.

use std::error::Error;

use kurbo::{Affine, BezPath, Point};
use skrifa::instance::{Location, Size};
use skrifa::outline::pen::PathStyle;
use skrifa::outline::{DrawSettings, OutlineGlyphFormat, OutlinePen};
use skrifa::raw::TableProvider;
use skrifa::raw::ps::cff::CffFontRef;
use skrifa::raw::ps::charstring::{CommandSink, NopFilterSink};
use skrifa::raw::types::Fixed;
use skrifa::{FontRef, GlyphId, MetadataProvider, Tag};

pub fn read(face: &FontRef, id: u32, location: &Location) -> Result<BezPath, Box<dyn Error>> {
    let (em, id, outlines) = (face.head()?.units_per_em(), GlyphId::new(id), face.outline_glyphs());
    let mut tracer = GlyphPen { path: BezPath::new(), transform: Affine::IDENTITY, em: em.into() };
    match outlines.format() {
        Some(format @ (OutlineGlyphFormat::Cff | OutlineGlyphFormat::Cff2)) => {
            let tag = Tag::new(if format == OutlineGlyphFormat::Cff { b"CFF " } else { b"CFF2" });
            let table = face.table_data(tag).ok_or("it has no outline")?;
            tracer.run_charstring(&CffFontRef::new(table.as_bytes(), 0, Some(em.into()))?, id, location)?;
        }
        _ => {
            // FreeType's style would round the points of a variable font.
            let settings = DrawSettings::unhinted(Size::unscaled(), location).with_path_style(PathStyle::HarfBuzz);
            outlines.get(id).ok_or("it has no outline")?.draw(settings, &mut tracer)?;
        }
    }
    if tracer.path.is_finite() { Ok(tracer.path) } else { Err("a point is not finite".into()) }
}

/// Takes an outline in the font's units, where y grows upward.
struct GlyphPen {
    path: BezPath,
    /// A CFF font's own matrix.
    transform: Affine,
    em: f64,
}

impl GlyphPen {
    /// skrifa would cut the points to whole units at any size, as FreeType does.
    fn run_charstring(&mut self, font: &CffFontRef, id: GlyphId, location: &Location) -> Result<(), Box<dyn Error>> {
        let subfont = font.subfont(font.subfont_index(id).ok_or("it is in no subfont")?, location.coords())?;
        let own = font.transform(&subfont, None);
        // The scale is to 64ths of a unit.
        let (scale, matrix) = (own.scale.map_or(1.0, |scale| scale.to_f64() / 64.0), own.matrix);
        let [xx, yx, xy, yy] = [matrix.xx, matrix.yx, matrix.xy, matrix.yy].map(Fixed::to_f64);
        let [dx, dy] = [matrix.dx, matrix.dy].map(|units| f64::from(units.to_bits()));
        self.transform = Affine::new([xx, yx, xy, yy, dx, dy]).then_scale(scale);
        font.evaluate_charstring(&subfont, id, location.coords(), &mut NopFilterSink::new(&mut ExactSink(self)))?;
        Ok(())
    }

    fn point(&self, x: f64, y: f64) -> Point {
        let Point { x, y } = self.transform * Point::new(x, y);
        Point::new(x / self.em, -y / self.em)
    }

    fn float(&self, x: f32, y: f32) -> Point {
        self.point(x.into(), y.into())
    }

    fn fixed(&self, x: Fixed, y: Fixed) -> Point {
        self.point(x.to_f64(), y.to_f64())
    }
}

impl OutlinePen for GlyphPen {
    fn move_to(&mut self, x: f32, y: f32) {
        self.path.move_to(self.float(x, y));
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.path.line_to(self.float(x, y));
    }

    fn quad_to(&mut self, x1: f32, y1: f32, x: f32, y: f32) {
        self.path.quad_to(self.float(x1, y1), self.float(x, y));
    }

    fn curve_to(&mut self, x1: f32, y1: f32, x2: f32, y2: f32, x: f32, y: f32) {
        self.path.curve_to(self.float(x1, y1), self.float(x2, y2), self.float(x, y));
    }

    fn close(&mut self) {
        self.path.close_path();
    }
}

/// A pen is a sink already, but by way of f32.
struct ExactSink<'a>(&'a mut GlyphPen);

impl CommandSink for ExactSink<'_> {
    fn move_to(&mut self, x: Fixed, y: Fixed) {
        self.0.path.move_to(self.0.fixed(x, y));
    }

    fn line_to(&mut self, x: Fixed, y: Fixed) {
        self.0.path.line_to(self.0.fixed(x, y));
    }

    fn curve_to(&mut self, x1: Fixed, y1: Fixed, x2: Fixed, y2: Fixed, x: Fixed, y: Fixed) {
        self.0.path.curve_to(self.0.fixed(x1, y1), self.0.fixed(x2, y2), self.0.fixed(x, y));
    }

    fn close(&mut self) {
        self.0.path.close_path();
    }
}
