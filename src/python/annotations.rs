//! The `Annotations` class. `fields` adds the methods that weight values by coverage, and `exports` those for trainers.

use std::sync::OnceLock;

use bytemuck::Pod;
use kurbo::Point;
use numpy::{Element, PyArrayDyn, PyArrayMethods};
use pyo3::prelude::*;

use super::arrays::Any;
use super::destination::Destination;
use super::options::Flag;
use super::results::axes;
use super::{jobs, results};
use crate::base::error::Result;
use crate::base::format::{Dtype, Format};
use crate::base::runtime::Stop;
use crate::base::runtime::memory::filled_vec;
use crate::output::labels::{Annotator, Keypoint, Measures, corners};
use crate::output::render::{self, Sink};
use crate::scene::Object;

type Map<'py> = Bound<'py, PyArrayDyn<i32>>;

/// Labels for a canvas, from `Canvas.annotate`, in pixels.
///
/// Each draw, or each `group` of draws, is an object unless its `label` is -1 or None. It covers
/// its fill and its stroke, whatever their colour and opacity. Apart from the two maps, fields have one row for each object, hidden
/// ones too, image by image. Each is worked out when first asked for.
#[pyclass(frozen, module = "sdfcanvas")]
pub struct Annotations {
    pub(super) annotator: Annotator,
    destination: Destination,
    instances: OnceLock<Py<PyArrayDyn<i32>>>,
    device_instances: OnceLock<Py<PyAny>>,
    classes: OnceLock<Py<PyAny>>,
    measures: OnceLock<Vec<Measures>>,
    truncations: OnceLock<Vec<f64>>,
    keypoints: OnceLock<Vec<Keypoint>>,
}

/// Two threads may both do the work. Waiting instead, with the GIL, could deadlock.
fn once<T>(slot: &OnceLock<T>, make: impl FnOnce() -> PyResult<T>) -> PyResult<&T> {
    slot.get().map_or_else(|| make().map(|made| slot.get_or_init(|| made)), Ok)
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
    results::filled(py, &[rows.len(), N][..N.min(2)], None, 0, fill).map(Bound::into_any)
}

impl Annotations {
    pub fn new(annotator: Annotator, destination: Destination) -> Self {
        let (instances, device_instances, classes, measures, truncations, keypoints) = Default::default();
        Self { annotator, destination, instances, device_instances, classes, measures, truncations, keypoints }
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

    pub(super) fn host_instances<'py>(&self, py: Python<'py>) -> PyResult<&Map<'py>> {
        let make = || {
            let map = self.map(py, Destination::Host(self.destination.engine()), |stop, sink| {
                self.annotator.instances(stop, sink)
            })?;
            Ok(map.cast_into()?.unbind())
        };
        Ok(once(&self.instances, make)?.bind(py))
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
        Ok(once(&self.measures, || jobs::run(py, self.outline_work(), |stop| self.annotator.measures(stop)))?)
    }

    /// The scene's number of them for each object.
    pub(super) fn all_keypoints(&self, py: Python) -> PyResult<&[Keypoint]> {
        let job = |stop: &Stop| {
            let count = self.__len__() * self.annotator.scene.keypoint_count;
            let mut found = filled_vec("the keypoints", count, Keypoint::default())?;
            self.annotator.keypoints(stop, &mut found).and(Ok(found))
        };
        let work = if self.annotator.scene.keypoint_count == 0 { 0 } else { self.outline_work() };
        Ok(once(&self.keypoints, || jobs::run(py, work, job))?)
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
    /// int32 (H, W) or (N, H, W): the `id` of the object on top at each pixel's centre, or 0.
    #[getter]
    fn instances<'py>(&self, py: Python<'py>) -> PyResult<Any<'py>> {
        if let Destination::Host(_) = self.destination {
            return Ok(self.host_instances(py)?.clone().into_any());
        }
        let make =
            || self.map(py, self.destination, |stop, sink| self.annotator.instances(stop, sink)).map(Bound::unbind);
        Ok(once(&self.device_instances, make)?.bind(py).clone())
    }

    /// int32 (H, W) or (N, H, W): the `label` of the object on top at each pixel's centre, or -1.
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
            results::filled(py, &self.map_axes(), None, 0, job).map(Bound::into_any)
        };
        Ok(once(&self.classes, || make().map(Bound::unbind))?.bind(py).clone())
    }

    /// The index of each object's image.
    #[getter]
    fn image<'py>(&self, py: Python<'py>) -> PyResult<Any<'py>> {
        self.column(py, |object| i64::from(object.image))
    }

    /// Each object's number in its image: from 1, in the order of queueing.
    #[getter]
    fn id<'py>(&self, py: Python<'py>) -> PyResult<Any<'py>> {
        self.column(py, |object| object.id as i32)
    }

    /// The `label` that each object was drawn with.
    #[getter]
    fn label<'py>(&self, py: Python<'py>) -> PyResult<Any<'py>> {
        self.column(py, |object| object.label)
    }

    /// The `key` that each object was drawn with.
    #[getter]
    fn key<'py>(&self, py: Python<'py>) -> PyResult<Any<'py>> {
        self.column(py, |object| object.key)
    }

    /// The area of the visible part.
    #[getter]
    fn area<'py>(&self, py: Python<'py>) -> PyResult<Any<'py>> {
        table(py, self.measures(py)?, |measures| [measures.visible().area()])
    }

    /// x0, y0, x1 and y1 of the visible part; NaN where nothing is visible.
    #[getter]
    fn r#box<'py>(&self, py: Python<'py>) -> PyResult<Any<'py>> {
        table(py, self.measures(py)?, |measures| corners(measures.visible(), self.origin()))
    }

    /// x and y of the visible part's centre of area; NaN where nothing is visible.
    #[getter]
    fn centroid<'py>(&self, py: Python<'py>) -> PyResult<Any<'py>> {
        table(py, self.measures(py)?, |measures| {
            measures
                .visible()
                .centroid()
                .map(|centre| centre - self.origin())
                .map_or([f64::NAN; 2], |centre| [centre.x, centre.y])
        })
    }

    /// The area within the canvas, if nothing hid the object.
    #[getter]
    fn full_area<'py>(&self, py: Python<'py>) -> PyResult<Any<'py>> {
        table(py, self.measures(py)?, |measures| [measures.full.area()])
    }

    /// The box within the canvas, if nothing hid the object.
    #[getter]
    fn full_box<'py>(&self, py: Python<'py>) -> PyResult<Any<'py>> {
        table(py, self.measures(py)?, |measures| corners(&measures.full, self.origin()))
    }

    /// `1 - area / full_area`; NaN for an object that is not on the canvas.
    #[getter]
    fn occlusion<'py>(&self, py: Python<'py>) -> PyResult<Any<'py>> {
        table(py, self.measures(py)?, |measures| [1.0 - measures.visible().area() / measures.full.area()])
    }

    /// The share of the whole object that lies outside the canvas.
    #[getter]
    fn truncation<'py>(&self, py: Python<'py>) -> PyResult<Any<'py>> {
        let measures = self.measures(py)?;
        let job = |stop: &Stop| self.annotator.truncations(measures, stop);
        table(py, once(&self.truncations, || jobs::run(py, self.outline_work(), job))?, |&share| [share])
    }

    /// (objects, K, 3): x, y and COCO's flag for each of the `keypoints` that the objects were drawn with.
    ///
    /// The flag is 2 if the point shows, and 1 if a higher object or a draw with `label=-1` covers it.
    /// All three numbers are 0 if it is NaN, not given or off the canvas. K is the most that any draw has.
    #[getter]
    fn keypoints<'py>(&self, py: Python<'py>) -> PyResult<Any<'py>> {
        let (found, axes) = (self.all_keypoints(py)?, [self.__len__(), self.annotator.scene.keypoint_count, 3]);
        let fill = |_: &Stop, out: &mut [f64]| {
            out.copy_from_slice(found.as_flattened());
            Ok(())
        };
        results::filled(py, &axes, None, 0, fill).map(Bound::into_any)
    }

    /// float32 (objects, H, W): the share of each pixel that each object covers.
    ///
    /// With `visible`, only where nothing hides it, so that an image's masks sum to at most 1.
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
