//! The `Annotations` class. `fields` adds the methods that weight values by coverage, and `exports` those for trainers.

use std::sync::OnceLock;

use bytemuck::Pod;
use kurbo::Point;
use numpy::{Element, PyArrayDyn, PyArrayMethods};
use pyo3::prelude::*;

use crate::base::error::Result;
use crate::base::format::{Dtype, Format};
use crate::base::runtime::{Stop, filled_vec, once};
use crate::output::labels::{Annotator, Keypoint, Measures, corners};
use crate::output::render::{self, Sink};
use crate::python::convert::{Any, Flag};
use crate::python::results::Destination;
use crate::python::results::allocation::{self, axes};
use crate::python::runtime::jobs;
use crate::scene::Object;

type IdMap<'py> = Bound<'py, PyArrayDyn<i32>>;

/// The masks, boxes and other labels of a canvas, as returned by `Canvas.annotate`.
///
/// An object is one draw, or one `group` of draws, whose `label` is not -1 or None. It covers the region of its
/// fill and its stroke, whatever their colour, so a draw with only a stroke is hollow. With a texture, it covers only
/// where alpha is at least half its largest. A draw with `opacity=0` is ignored, and one with `blend="erase"` only
/// occludes. An object's visible part is what is inside the image and not occluded by a draw above it. Coordinates and
/// areas are in pixels.
///
/// `instances` and `classes` have one value per pixel. The other attributes have one row per object, ordered by
/// image, and include fully occluded objects. `len` returns the number of objects. Results are computed on first use.
#[pyclass(frozen, module = "sdfcanvas")]
pub struct Annotations {
    pub(super) annotator: Annotator,
    destination: Destination,
    made: Made,
}

/// What has been asked for so far.
#[derive(Default)]
struct Made {
    instances: OnceLock<Py<PyArrayDyn<i32>>>,
    device_instances: OnceLock<Py<PyAny>>,
    classes: OnceLock<Py<PyAny>>,
    measures: OnceLock<Vec<Measures>>,
    centroids: OnceLock<Vec<Option<Point>>>,
    truncations: OnceLock<Vec<f64>>,
    keypoints: OnceLock<Vec<Keypoint>>,
}

/// An array with a row of `N` values for each of `rows`, and no second axis if `N` is 1.
fn table<'py, R: Sync, T: Element + Pod, const N: usize>(
    py: Python<'py>,
    rows: &[R],
    field: impl Fn(&R) -> [T; N] + Sync,
) -> PyResult<Any<'py>> {
    let fill = |_: &Stop, out: &mut [T]| {
        out.as_chunks_mut().0.iter_mut().zip(rows).for_each(|(values, row)| *values = field(row));
        Ok(())
    };
    allocation::filled(py, &[rows.len(), N][..N.min(2)], None, 0, fill).map(Bound::into_any)
}

impl Annotations {
    pub fn new(annotator: Annotator, destination: Destination) -> Self {
        Self { annotator, destination, made: Made::default() }
    }

    fn map<'py>(
        &self,
        py: Python<'py>,
        to: Destination,
        job: impl FnOnce(&Stop, Sink) -> Result<()> + Send,
    ) -> PyResult<Any<'py>> {
        to.render(
            py,
            (self.map_axes(), Dtype::I32),
            None,
            render::work(&self.annotator.scene, &self.annotator.view),
            job,
        )
    }

    pub(super) fn host_instances<'py>(&self, py: Python<'py>) -> PyResult<&IdMap<'py>> {
        let make = || {
            let map = self.map(py, Destination::Host(self.destination.engine()), |stop, sink| {
                self.annotator.instances(stop, sink)
            })?;
            PyResult::Ok(map.cast_into()?.unbind())
        };
        Ok(once(&self.made.instances, make)?.bind(py))
    }

    pub(super) fn origin(&self) -> Point {
        self.annotator.frame().origin()
    }

    pub(super) fn map_axes(&self) -> Vec<usize> {
        axes(&self.annotator.scene, &self.annotator.view, Format::NUMBERS)
    }

    pub(super) fn outline_work(&self) -> u64 {
        self.annotator.scene.work().saturating_add(self.annotator.scene.draw_count() * 8)
    }

    pub(super) fn measures(&self, py: Python) -> PyResult<&[Measures]> {
        Ok(once(&self.made.measures, || jobs::run(py, self.outline_work(), |stop| self.annotator.measures(stop)))?)
    }

    /// The scene's number of them for each object.
    pub(super) fn all_keypoints(&self, py: Python) -> PyResult<&[Keypoint]> {
        let job = |stop: &Stop| {
            let count = self.__len__() * self.annotator.scene.keypoint_count;
            let mut found = filled_vec("the keypoints", count, Keypoint::default())?;
            self.annotator.keypoints(stop, &mut found).and(Ok(found))
        };
        let work = if self.annotator.scene.keypoint_count == 0 { 0 } else { self.outline_work() };
        Ok(once(&self.made.keypoints, || jobs::run(py, work, job))?)
    }

    fn column<'py, T: Element + Pod>(
        &self,
        py: Python<'py>,
        field: impl Fn(&Object) -> T + Sync,
    ) -> PyResult<Any<'py>> {
        table(py, &self.annotator.objects.rows, |object| [field(object)])
    }
}

#[pymethods]
impl Annotations {
    /// The `id` of the topmost object at each pixel's centre, or 0 where there is none.
    ///
    /// An int32 array of shape (H, W), or (N, H, W) for a batch.
    #[getter]
    fn instances<'py>(&self, py: Python<'py>) -> PyResult<Any<'py>> {
        if let Destination::Host(_) = self.destination {
            return Ok(self.host_instances(py)?.clone().into_any());
        }
        let make =
            || self.map(py, self.destination, |stop, sink| self.annotator.instances(stop, sink)).map(Bound::unbind);
        Ok(once(&self.made.device_instances, make)?.bind(py).clone())
    }

    /// The `label` of the topmost object at each pixel's centre, or -1 where there is none.
    ///
    /// An int32 array of shape (H, W), or (N, H, W) for a batch.
    #[getter]
    fn classes<'py>(&self, py: Python<'py>) -> PyResult<Any<'py>> {
        let make = || {
            if let Destination::Cuda(_) = self.destination {
                return self.map(py, self.destination, |stop, sink| self.annotator.rendered_classes(stop, sink));
            }
            let instances = self.host_instances(py)?.try_readonly()?;
            let ids = instances.as_slice()?;
            let job = |_: &_, out: &mut [i32]| {
                self.annotator.classes(ids, out);
                Ok(())
            };
            allocation::filled(py, &self.map_axes(), None, 0, job).map(Bound::into_any)
        };
        Ok(once(&self.made.classes, || make().map(Bound::unbind))?.bind(py).clone())
    }

    /// The index in the batch of each object's image, as int64 of shape (objects,).
    #[getter]
    fn image<'py>(&self, py: Python<'py>) -> PyResult<Any<'py>> {
        self.column(py, |object| i64::from(object.image))
    }

    /// Each object's number in its image, counted from 1 in the order of the calls, as int32 of shape (objects,).
    #[getter]
    fn id<'py>(&self, py: Python<'py>) -> PyResult<Any<'py>> {
        self.column(py, |object| object.id as i32)
    }

    /// The `label` that each object was drawn with, as int32 of shape (objects,).
    #[getter]
    fn label<'py>(&self, py: Python<'py>) -> PyResult<Any<'py>> {
        self.column(py, |object| object.label)
    }

    /// The `key` that each object was drawn with, as int64 of shape (objects,).
    #[getter]
    fn key<'py>(&self, py: Python<'py>) -> PyResult<Any<'py>> {
        self.column(py, |object| object.key)
    }

    /// The area of each object's visible part, as float64 of shape (objects,).
    #[getter]
    fn area<'py>(&self, py: Python<'py>) -> PyResult<Any<'py>> {
        table(py, self.measures(py)?, |measures| [measures.visible().area()])
    }

    /// The bounding box (x0, y0, x1, y1) of each object's visible part, as float64 of shape (objects, 4).
    ///
    /// It is NaN for an object with no visible part.
    #[getter]
    fn r#box<'py>(&self, py: Python<'py>) -> PyResult<Any<'py>> {
        table(py, self.measures(py)?, |measures| corners(measures.visible(), self.origin()))
    }

    /// The centroid (x, y) of each object's visible part, as float64 of shape (objects, 2).
    ///
    /// It is NaN for an object with no visible part. On a periodic canvas it is that of the unbroken object, wrapped
    /// into the canvas.
    #[getter]
    fn centroid<'py>(&self, py: Python<'py>) -> PyResult<Any<'py>> {
        let (measures, wraps) = (self.measures(py)?, self.annotator.view.tiling().wraps());
        let job = |stop: &Stop| self.annotator.centroids(measures, stop);
        let centroids = once(&self.made.centroids, || jobs::run(py, if wraps { self.outline_work() } else { 0 }, job))?;
        table(py, centroids, |centre| centre.map(|own| own - self.origin()).map_or([f64::NAN; 2], |own| [own.x, own.y]))
    }

    /// Each object's area inside the image, ignoring occlusion (amodal), as float64 of shape (objects,).
    #[getter]
    fn full_area<'py>(&self, py: Python<'py>) -> PyResult<Any<'py>> {
        table(py, self.measures(py)?, |measures| [measures.full.area()])
    }

    /// Each object's bounding box inside the image, ignoring occlusion (amodal), as float64 of shape (objects, 4).
    ///
    /// A row is (x0, y0, x1, y1). It is NaN for an object with no area inside the image.
    #[getter]
    fn full_box<'py>(&self, py: Python<'py>) -> PyResult<Any<'py>> {
        table(py, self.measures(py)?, |measures| corners(&measures.full, self.origin()))
    }

    /// The occluded fraction of each object, `1 - area / full_area`, as float64 of shape (objects,).
    ///
    /// It is NaN for an object with no area inside the image.
    #[getter]
    fn occlusion<'py>(&self, py: Python<'py>) -> PyResult<Any<'py>> {
        table(py, self.measures(py)?, |measures| [1.0 - measures.visible().area() / measures.full.area()])
    }

    /// The fraction of each object's whole area that lies outside the image, as float64 of shape (objects,).
    #[getter]
    fn truncation<'py>(&self, py: Python<'py>) -> PyResult<Any<'py>> {
        let measures = self.measures(py)?;
        let job = |stop: &Stop| self.annotator.truncations(measures, stop);
        table(py, once(&self.made.truncations, || jobs::run(py, self.outline_work(), job))?, |&share| [share])
    }

    /// The x, y and COCO visibility flag of each object's keypoints, as float64 of shape (objects, K, 3).
    ///
    /// K is the largest number of `keypoints` that any draw has. The flag is 2 if the point is visible, and 1 if it
    /// is occluded by another object or by a draw with `label=-1`. All three values are 0 if the point is NaN,
    /// missing or outside the image.
    #[getter]
    fn keypoints<'py>(&self, py: Python<'py>) -> PyResult<Any<'py>> {
        let (found, axes) = (self.all_keypoints(py)?, [self.__len__(), self.annotator.scene.keypoint_count, 3]);
        let fill = |_: &Stop, out: &mut [f64]| {
            out.copy_from_slice(found.as_flattened());
            Ok(())
        };
        allocation::filled(py, &axes, None, 0, fill).map(Bound::into_any)
    }

    /// Computes a soft mask per object: the fraction of each pixel's area that the object covers.
    ///
    /// Args:
    ///     visible: If True, only the visible part counts, so the masks of one image sum to at most 1. If False,
    ///         occlusion is ignored.
    ///
    /// Returns:
    ///     A float32 array of shape (objects, H, W).
    #[pyo3(signature = (visible=Flag::Default(true)), text_signature = "($self, visible=True)")]
    fn masks<'py>(&self, py: Python<'py>, visible: Flag) -> PyResult<Any<'py>> {
        let visible = visible.get("visible")?;
        let axes = vec![self.__len__(), self.annotator.view.rows.len(), self.annotator.view.columns.len()];
        let job = |stop: &Stop, sink: Sink| self.annotator.masks(visible, stop, sink);
        self.destination.render(py, (axes, Dtype::F32), None, self.outline_work(), job)
    }

    pub(super) fn __len__(&self) -> usize {
        self.annotator.objects.rows.len()
    }

    fn __repr__(&self) -> String {
        format!(
            "<Annotations of {} objects, maps of shape {}>",
            self.__len__(),
            crate::base::array::tuple(&self.map_axes())
        )
    }
}
