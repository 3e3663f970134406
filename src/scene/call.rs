//! One call of `draw`: a shape and its paint, broadcast together and checked.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use kurbo::Affine;

use super::paint::{Ink, Paint};
use super::shape::{Arguments, Kind, Shape};
use crate::base::array::{Array, Dims};
use crate::base::error::{Error, Result, refuse};
use crate::base::runtime::once_made;
use crate::geometry::{Band, Boolean, Copies, Corners, Geometry, Tiling};

/// Which images a call's elements are drawn on.
pub(super) enum Placement {
    /// Each element on every image.
    Everywhere,
    /// This many elements on each image in turn.
    Rows(u32),
    /// See [`Call::listed`].
    Listed(OnceLock<Vec<(u32, u32)>>),
}

pub struct Call {
    pub shape: Shape,
    pub paint: Paint,
    pub dims: Dims,
    /// How many draws the call makes, on all images together.
    pub draws: u64,
    /// About what one draw costs to encode, where a lone disc is 1.
    pub work: u64,
    /// See [`Call::repeated`].
    pub copies: Option<Box<Copies>>,
    pub(super) colors_in_range: bool,
    pub(super) placement: Placement,
}

impl Call {
    /// Elements with a masked value join those that `where` skips.
    #[inline]
    pub fn new(shape: Shape, paint: Paint, batch: Option<usize>) -> Result<Arc<Self>> {
        Self::checked(shape, paint, batch, true)
    }

    /// A call that was made before, so that its `where` already skips them.
    pub(super) fn again(shape: Shape, paint: Paint, batch: Option<usize>) -> Result<Arc<Self>> {
        Self::checked(shape, paint, batch, false)
    }

    fn checked(shape: Shape, paint: Paint, batch: Option<usize>, may_be_masked: bool) -> Result<Arc<Self>> {
        let named = || [("the shape's arguments", shape.dims())].into_iter().chain(paint.dims());
        // Where one image is named for all, no axis is the image's.
        if batch.is_some() && !matches!(paint.image, Some(Array::Scalar(_))) {
            let of_clip = paint.clip.iter().flat_map(Shape::uneven_arguments);
            check_ranks(shape.uneven_arguments().chain(of_clip).chain(paint.shorter_argument()).chain(named()))?;
        } else if batch.is_none() && paint.image.is_some() {
            refuse!("image= needs a batch; create the canvas with batch=N");
        }
        let dims = Dims::broadcast(named())?;
        let closed_form = matches!(shape.kind(), Kind::Circle | Kind::Box | Kind::BoxFromCorners | Kind::Line(_));
        let work = shape.work() + if paint.needs_distances() && !closed_form { 2048 } else { 0 };
        let work = work + paint.clip.as_ref().map_or(0, |clip| clip.work().clamp(8, 128));
        let work = work + blur_work(&shape, &paint);
        let placement = Placement::Everywhere;
        // It is finished in place, since each move of it adds a twentieth to the cost of a scalar call.
        let mut shared =
            Arc::new(Self { shape, paint, dims, draws: 0, work, copies: None, colors_in_range: true, placement });
        let call = Arc::get_mut(&mut shared).expect("it is new");
        let images = batch.unwrap_or(1);
        // A masked value is a NaN, so only a call that fails its check can have one.
        call.colors_in_range = match call.check_values(images) {
            Err(_) if may_be_masked => {
                call.paint.mask = call.without_masked(images)?;
                call.check_values(images)?
            }
            outcome => outcome?,
        };
        call.placement = call.place(batch)?;
        let used = call.paint.mask.count_in(&call.dims);
        let copies = if let Placement::Everywhere = call.placement { images } else { 1 };
        call.draws = used as u64 * copies as u64;
        Ok(shared)
    }

    #[inline]
    pub fn is_used(&self, element: usize) -> bool {
        self.paint.mask.at(&self.dims, element)
    }

    /// Whether annotations and distances see a draw.
    #[inline]
    pub fn is_annotated(&self, element: usize) -> bool {
        self.paint.label.is_some() && self.is_used(element) && self.paint.opacity.at(&self.dims, element) > 0.0
    }

    /// Whether a draw has no gradient, texture or feather.
    pub fn is_flat(&self, element: usize) -> bool {
        self.paint.inks().all(|(_, ink)| matches!(ink, Ink::Colors(_)))
            && self.paint.feather.at(&self.dims, element) == 0.0
    }

    /// Which element of the shape a draw has.
    #[inline]
    pub fn shape_element(&self, element: usize) -> usize {
        self.shape.dims().source(&self.dims, element)
    }

    #[inline]
    pub fn geometry(&self, element: usize) -> Geometry<'_> {
        let element = self.shape_element(element);
        match &self.copies {
            Some(copies) => copies.of(self.shape.element(element)),
            None => self.shape.element(element),
        }
    }

    /// A stand-in for one draw, whose shape is the union of its copies.
    pub fn repeated(&self, copies: Copies) -> Self {
        let (shape, paint, dims) = (self.shape.clone(), self.paint.clone(), self.dims.clone());
        let (work, copies) = (self.work.saturating_mul(copies.count()), Some(Box::new(copies)));
        Self { shape, paint, dims, work, copies, placement: Placement::Everywhere, ..*self }
    }

    /// Whether some draws have the same element of its shape, as in every image of a batch.
    pub fn repeats_shape(&self) -> bool {
        self.draws > self.shape.dims().count() as u64
    }

    /// The distances that a draw's stroke covers, if it has one.
    #[inline]
    pub fn band(&self, element: usize) -> Option<Band> {
        let width = self.paint.stroke.as_ref().map(|_| self.paint.stroke_width.at(&self.dims, element));
        width.filter(|&width| width > 0.0).map(|width| self.paint.stroke_align.band(width))
    }

    /// A draw's [`Self::annotated_region`] within its clip.
    pub fn clipped_region(&self, element: usize, tiling: &Tiling) -> Result<Geometry<'_>> {
        let (region, clip) = (self.annotated_region(element, tiling)?, self.clip(element, tiling)?);
        Ok(Geometry::boolean(Boolean::Intersect, [region].into_iter().chain(clip)))
    }

    pub fn clip(&self, element: usize, tiling: &Tiling) -> Result<Option<Geometry<'_>>> {
        let own = self.paint.clip.as_ref().map(|clip| clip.element(clip.dims().source(&self.dims, element)));
        own.map(|own| tiling.repeated(own)).transpose()
    }

    /// All that a draw paints but for its clip, fill and band together, whatever their colours.
    pub fn painted_region(&self, element: usize) -> Geometry<'_> {
        self.painted(self.geometry(element), element)
    }

    /// The same with its copies, and without what its textures cut out. Where copies meet, a stroke follows their union.
    #[inline]
    pub fn annotated_region(&self, element: usize, tiling: &Tiling) -> Result<Geometry<'_>> {
        if let Some(region) = self.cut_out(element)? {
            return tiling.repeated(region);
        }
        if !tiling.wraps() {
            return Ok(self.painted_region(element));
        }
        let tiling = tiling.widened(self.band(element).map_or(0.0, Band::reach));
        Ok(self.painted(tiling.repeated(self.geometry(element))?, element))
    }

    /// [`Self::painted_region`] for another form of the draw's shape.
    #[inline]
    pub fn painted<'a>(&self, geometry: Geometry<'a>, element: usize) -> Geometry<'a> {
        match (self.paint.fill.is_some(), self.band(element)) {
            (false, None) => Geometry::Empty,
            (true, None | Some(Band { outer: 0.0, .. })) => geometry,
            (filled, Some(band)) => {
                geometry.offset((!filled).then_some(band.inner), band.outer, Corners::ROUND, Affine::IDENTITY)
            }
        }
    }

    fn used_elements(&self) -> impl Iterator<Item = usize> {
        (0..self.dims.count()).filter(|&element| self.is_used(element))
    }

    /// Returns whether all colours in use are in range. Only suspect arrays are gone through.
    fn check_values(&self, images: usize) -> Result<bool> {
        let (mask, whole) = (&self.paint.mask, &self.dims);
        if let Some(part) = self.shape.suspect_dims() {
            mask.for_each_kept(part, whole, |element| self.shape.check(self.shape_element(element)))?;
        }
        if let Some((clip, part)) = self.paint.clip.as_ref().and_then(|clip| Some((clip, clip.suspect_dims()?))) {
            let checked = mask.for_each_kept(part, whole, |element| clip.check(clip.dims().source(whole, element)));
            checked.map_err(|error| Error::Value(format!("in clip, {error}")))?;
        }
        for (name, rule, array) in self.paint.numbers(images).filter(|(_, rule, array)| !rule.allows_all(array)) {
            mask.for_each_kept(array.dims(), whole, |element| rule.check(name, array, whole, element))?;
        }
        let mut in_range = true;
        for (name, ink) in self.paint.inks() {
            let Some(part) = ink.suspect_dims() else { continue };
            mask.for_each_kept(&part, whole, |element| ink.check(name, whole, element).map(|own| in_range &= own))?;
        }
        Ok(in_range)
    }

    /// `where`, less the masked elements. It varies only along the axes of suspect arrays.
    fn without_masked(&self, images: usize) -> Result<Array<bool>> {
        let Self { shape, paint, dims: whole, .. } = self;
        let numbers = paint.numbers(images).filter(|(_, rule, array)| !rule.allows_all(array));
        let inks: Vec<_> = paint.inks().filter_map(|(_, ink)| ink.suspect_dims()).collect();
        let parts = numbers.map(|(_, _, array)| array.dims()).chain(&inks).chain(shape.suspect_dims());
        let parts = parts.chain(paint.clip.as_ref().and_then(Shape::suspect_dims));
        // All axes are there, as a batch asks.
        let all_axes = Dims::new(&vec![1; whole.rank()])?;
        let dims = Dims::broadcast(parts.chain([paint.mask.dims(), &all_axes]).map(|dims| ("", dims)))?;
        Array::from_fn(dims.clone(), |own| {
            let at = dims.first_in(whole, own);
            self.is_used(at) && !shape.is_masked(self.shape_element(at)) && !paint.is_masked(whole, at)
        })
    }

    fn place(&self, batch: Option<usize>) -> Result<Placement> {
        if self.paint.image.is_some() {
            return Ok(Placement::Listed(OnceLock::new()));
        }
        match (batch, self.dims.axes().first()) {
            (None, _) | (_, None | Some(1)) => Ok(Placement::Everywhere),
            (Some(images), Some(&rows)) if rows == images => {
                Ok(Placement::Rows((self.dims.count() / rows.max(1)) as u32))
            }
            (_, Some(0)) => Ok(Placement::Everywhere),
            (Some(images), _) => refuse!(
                "on a batch of {images} images, the first axis runs over the images and must have length {images} or \
                 1, but the arguments broadcast to {}; index them with [None] to draw them all on every image, or \
                 pass image= to choose an image per draw",
                self.dims
            ),
        }
    }

    /// Sorted pairs of an image and an element, if the call lists its images.
    ///
    /// They are made on first use, since a short pickle can stand for billions.
    pub(super) fn listed(&self) -> Option<&[(u32, u32)]> {
        let (Placement::Listed(kept), Some(image)) = (&self.placement, &self.paint.image) else { return None };
        let pairs = once_made(kept, || {
            let mut pairs: Vec<_> = self.used_elements().map(|e| (image.at(&self.dims, e) as u32, e as u32)).collect();
            pairs.sort_unstable();
            pairs
        });
        Some(pairs)
    }

    /// The elements on one image, skipped ones too, unless the call lists its images.
    pub(super) fn row(&self, image: u32) -> Option<Range<u32>> {
        match self.placement {
            Placement::Everywhere => Some(0..self.dims.count() as u32),
            Placement::Rows(length) => Some(image * length..(image + 1) * length),
            Placement::Listed(_) => None,
        }
    }

    /// A call of a single canvas, for one image of a batch.
    pub(super) fn on_image(&self, image: u32) -> Self {
        let paint = Paint { image: Some(Array::Scalar(image.into())), ..self.paint.clone() };
        let placement = Placement::Listed(OnceLock::new());
        Self { shape: self.shape.clone(), paint, dims: self.dims.clone(), copies: None, placement, ..*self }
    }

    /// The call as it would be made on a canvas of only these images, if it draws on any.
    pub(super) fn select(&self, images: &[u32], single: bool) -> Result<Option<(Shape, Paint)>> {
        let listed = match &self.placement {
            Placement::Everywhere => return Ok(Some((self.shape.clone(), self.paint.clone()))),
            _ => self.listed().unwrap_or_default(),
        };
        let (mut elements, mut targets) = (Vec::new(), Vec::new());
        for (target, &image) in images.iter().enumerate() {
            let pairs =
                listed[listed.partition_point(|pair| pair.0 < image)..].iter().take_while(|pair| pair.0 == image);
            elements.extend(pairs.map(|pair| pair.1));
            elements.extend(self.row(image).into_iter().flatten().filter(|&element| self.is_used(element as usize)));
            targets.resize(elements.len(), target as f64);
        }
        if elements.is_empty() {
            return Ok(None);
        }
        let dims = Dims::new(&[elements.len()])?;
        let picks = elements.iter().map(|&element| self.shape_element(element as usize) as u32).collect();
        let shape = self.shape.apply(Kind::Pick(Array::new(dims.clone(), picks)?), Arguments::new())?;
        let image = (!single).then(|| Array::new(dims, targets)).transpose()?;
        Ok(Some((shape, self.paint.gather(&self.dims, &elements, image)?)))
    }
}

/// About what a blur adds to the cost of a draw.
#[inline]
fn blur_work(shape: &Shape, paint: &Paint) -> u64 {
    match paint.has_blur() {
        false => 0,
        true if paint.inks().all(|(_, ink)| matches!(ink, Ink::Colors(_))) => 16 + 2 * shape.work(),
        true => 4096,
    }
}

/// On a batch, a value for each image must not line up with another axis by luck.
fn check_ranks<'a>(arguments: impl Iterator<Item = (&'static str, &'a Dims)>) -> Result<()> {
    let mut arrays = arguments.filter(|(_, dims)| dims.rank() > 0);
    let Some(first) = arrays.next() else { return Ok(()) };
    let Some(other) = arrays.find(|(_, dims)| dims.rank() != first.1.rank()) else { return Ok(()) };
    let (short, long) = if first.1.rank() < other.1.rank() { (first, other) } else { (other, first) };
    refuse!(
        "on a batch, arrays must have the same number of axes (not counting a colour's channels), but the shapes are \
         {} for {} and {} for {}; index with [:, None] for one value per image, or with [None] for the same values \
         on every image",
        short.1,
        short.0,
        long.1,
        long.0
    )
}
