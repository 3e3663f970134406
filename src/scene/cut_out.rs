//! What is left of a draw where its texture is transparent: the part in which alpha is at least half its largest.

use std::sync::OnceLock;

use kurbo::{Affine, BezPath, Rect};

use super::call::Call;
use super::paint::Ink;
use super::texture::{Filter, Texture, Wrap};
use crate::base::error::{Result, refuse};
use crate::base::limits;
use crate::base::runtime::once;
use crate::base::tolerance::ROUNDING;
use crate::geometry::{Boolean, Corners, Curve, Figure, FillRule, Geometry, level_set};

/// How many texels far a clamped texture's border is drawn out.
const FAR: f64 = 1e9;

impl Call {
    /// Whether a texture may cut something out of a draw.
    #[inline]
    pub fn may_be_cut_out(&self) -> bool {
        [&self.paint.fill, &self.paint.stroke]
            .iter()
            .any(|ink| matches!(ink, Some(ink @ Ink::Texture(_)) if !ink.is_opaque()))
    }

    /// What a draw's textures leave of it, unless that is all.
    #[inline]
    pub fn cut_out(&self, element: usize) -> Result<Option<Geometry<'_>>> {
        if self.may_be_cut_out() { self.left_by_textures(element) } else { Ok(None) }
    }

    fn left_by_textures<'a>(&'a self, element: usize) -> Result<Option<Geometry<'a>>> {
        let (whole, band) = (self.painted_region(element), self.band(element));
        let solid = |ink: &'a Option<Ink>| match ink {
            Some(Ink::Texture(texture)) => texture.solid_part(texture.at(&self.dims, element), &whole),
            _ => Ok(None),
        };
        let (fill, stroke) = (solid(&self.paint.fill)?, solid(band.map_or(&None, |_| &self.paint.stroke))?);
        let within = |region, solid| Geometry::boolean(Boolean::Intersect, [region, solid].into_iter());
        let Some(band) = band.filter(|_| self.paint.fill.is_some()) else {
            return Ok(fill.or(stroke).map(|solid| within(whole, solid)));
        };
        let grown = |inner, outer| self.geometry(element).offset(inner, outer, Corners::ROUND, Affine::IDENTITY);
        let (inside, border) = (grown(None, band.inner), grown(Some(band.inner), band.outer));
        // Where it can, one part reaches under the other, so that rounding leaves no crack between them.
        let parts = match (fill, stroke) {
            (None, None) => return Ok(None),
            (Some(fill), None) => [within(whole, fill), border],
            (None, Some(stroke)) => [inside, within(whole, stroke)],
            (Some(fill), Some(stroke)) => [within(inside, fill), within(border, stroke)],
        };
        Ok(Some(Geometry::boolean(Boolean::Union, parts.into_iter())))
    }
}

impl Texture {
    /// Where a placed image is solid, as far as `region` reaches, or `None` if it is so everywhere.
    fn solid_part(&self, (image, placed): (usize, Affine), region: &Geometry) -> Result<Option<Geometry<'_>>> {
        let Some(outline) = self.silhouette(image)? else { return Ok(None) };
        let tile = |own| Geometry::leaf(Figure::Curve(Curve::Path(outline), FillRule::NonZero, None), placed * own);
        let size = Affine::scale_non_uniform(self.stack.width as f64, self.stack.height as f64);
        let repeats = matches!(self.wrap, Wrap::Repeat | Wrap::Mirror);
        let Some(tiles) = region.rough_bounds((placed * size).inverse()).filter(|tiles| repeats && tiles.is_finite())
        else {
            return Ok(Some(tile(Affine::IDENTITY)));
        };
        let Rect { x0, y0, x1, y1 } = tiles.inflate(-ROUNDING, -ROUNDING);
        let (columns, rows) = (x1.ceil() - x0.floor(), y1.ceil() - y0.floor());
        if columns * rows > limits::REPEATS as f64 {
            refuse!(
                "a texture with transparent parts repeats {columns} x {rows} times in one draw, and annotations and \
                 distances follow it up to the limit of {}; draw it with label=None, and again with fill=\"transparent\"",
                limits::REPEATS
            );
        }
        // Every other tile of a mirrored texture is flipped.
        let along =
            |tile: f64| if self.wrap == Wrap::Mirror && tile % 2.0 != 0.0 { (-1.0, tile + 1.0) } else { (1.0, tile) };
        let places = (0..rows as usize).flat_map(|row| (0..columns as usize).map(move |column| (column, row)));
        let copies = places.map(|(column, row)| {
            let ((sx, x), (sy, y)) = (along(x0.floor() + column as f64), along(y0.floor() + row as f64));
            tile(Affine::new([sx, 0.0, 0.0, sy, x * self.stack.width as f64, y * self.stack.height as f64]))
        });
        Ok(Some(Geometry::boolean(Boolean::Union, copies)))
    }

    fn silhouette(&self, image: usize) -> Result<Option<&BezPath>> {
        if self.is_opaque(image) {
            return Ok(None);
        }
        let all = &self.stack.silhouettes.0[self.wrap as usize][self.filter as usize];
        let all = once(all, || Ok((0..self.stack.images).map(|_| OnceLock::new()).collect()))?;
        Ok(once(&all[image], || self.traced(image))?.as_deref())
    }

    fn traced(&self, image: usize) -> Result<Option<Box<BezPath>>> {
        let (width, height) = (self.stack.width, self.stack.height);
        let alpha = |texel: usize| f64::from(self.stack.color(image * width * height + texel)[3]);
        let (least, most) = (0..width * height).map(alpha).fold((1.0, 0.0), |(a, b), own| (own.min(a), own.max(b)));
        if most == 0.0 || (least >= most / 2.0 && self.wrap != Wrap::None) {
            return Ok(None);
        }
        let (columns, rows) = (self.knots(width), self.knots(height));
        let value = |column: usize, row: usize| {
            let (across, down) = (columns[column].1, rows[row].1);
            let row = |y: usize| across.iter().flatten().map(|x| alpha(y * width + x)).sum::<f64>();
            down.into_iter().flatten().map(row).sum::<f64>() / 4.0 - most / 2.0
        };
        let [xs, ys] = [&columns, &rows].map(|knots| knots.iter().map(|knot| knot.0).collect::<Vec<_>>());
        Ok(Some(level_set::outline(&xs, &ys, value)?.into()))
    }

    /// The places along one axis of a tile between which alpha is linear. It is the mean of two texels at each.
    fn knots(&self, length: usize) -> Vec<(f64, [Option<usize>; 2])> {
        let (end, last) = (length as f64, length - 1);
        let own: &[f64] = if self.filter == Filter::Nearest { &[0.0, 1.0] } else { &[0.5] };
        let within = (0..length).flat_map(|texel| own.iter().map(move |at| (texel as f64 + at, [Some(texel); 2])));
        let ([before, after], margin) = match (self.wrap, self.filter) {
            (Wrap::Clamp, _) => ([[Some(0); 2], [Some(last); 2]], FAR),
            (Wrap::Mirror, _) | (_, Filter::Nearest) => ([[Some(0); 2], [Some(last); 2]], 0.0),
            (Wrap::Repeat, _) => ([[Some(last), Some(0)]; 2], 0.0),
            (Wrap::None, _) => ([[None; 2]; 2], 0.5),
        };
        [(-margin, before)].into_iter().chain(within).chain([(end + margin, after)]).collect()
    }
}
