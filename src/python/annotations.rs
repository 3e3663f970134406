//! The `Annotations` class.

use std::sync::OnceLock;

use numpy::{Element, PyArray1, PyArrayDyn, PyArrayMethods};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList};

use super::numbers::Any;
use super::results::axes;
use super::{jobs, results};
use crate::base::choice::Choice;
use crate::base::error::refuse;
use crate::base::format::Format;
use crate::base::runtime::threads;
use crate::output::labels::coco::Record;
use crate::output::labels::{Annotator, Measures, rle};
use crate::output::render;
use crate::scene::Object;

type Map<'py> = Bound<'py, PyArrayDyn<i32>>;

/// Labels for a canvas, from `Canvas.annotate`, in pixels.
///
/// Each draw is an object unless its `label` is -1 or None. Geometry decides, stroke included;
/// colour and opacity do not. Apart from the two maps, fields have one row for each object, hidden
/// ones too, image by image. Each is worked out when first asked for.
#[pyclass(frozen, module = "sdfcanvas")]
pub struct Annotations {
    annotator: Annotator,
    instances: OnceLock<Py<PyArrayDyn<i32>>>,
    classes: OnceLock<Py<PyArrayDyn<i32>>>,
    measures: OnceLock<Vec<Measures>>,
}

impl From<Annotator> for Annotations {
    fn from(annotator: Annotator) -> Self {
        Self { annotator, instances: OnceLock::new(), classes: OnceLock::new(), measures: OnceLock::new() }
    }
}

/// Two threads may both do the work. Waiting instead, with the GIL, could deadlock.
fn once<T>(slot: &OnceLock<T>, make: impl FnOnce() -> PyResult<T>) -> PyResult<&T> {
    slot.get().map_or_else(|| make().map(|made| slot.get_or_init(|| made)), Ok)
}

impl Annotations {
    fn map_axes(&self) -> Vec<usize> {
        axes(&self.annotator.scene, &self.annotator.view, Format::NUMBERS)
    }

    fn outline_work(&self) -> u64 {
        self.annotator.scene.work().saturating_add(self.annotator.scene.draw_count() * 128)
    }

    fn measures(&self, py: Python) -> PyResult<&[Measures]> {
        Ok(once(&self.measures, || jobs::run(py, self.outline_work(), |stop| self.annotator.measures(stop)))?)
    }

    fn column<'py, T: Element>(&self, py: Python<'py>, field: impl Fn(&Object) -> T) -> Bound<'py, PyArray1<T>> {
        PyArray1::from_iter(py, self.annotator.objects.rows.iter().map(field))
    }

    fn measured<'py, const N: usize>(
        &self,
        py: Python<'py>,
        field: impl Fn(&Measures) -> [f64; N],
    ) -> PyResult<Any<'py>> {
        let measures = self.measures(py)?;
        let values = PyArray1::from_iter(py, measures.iter().flat_map(field));
        Ok(if N == 1 { values.into_any() } else { values.reshape([measures.len(), N])?.into_any() })
    }

    /// Each object's compressed run lengths, if it has any pixel.
    fn run_lengths(&self, py: Python) -> PyResult<Vec<Option<String>>> {
        let (instances, Annotator { view, objects, .. }) = (self.instances(py)?.try_readonly()?, &self.annotator);
        let images = instances.as_slice()?.chunks(view.pixels().max(1)).zip(0..).collect();
        let encode = |(ids, image)| rle::encode(ids, view.columns.len(), objects.of_image(image).len());
        jobs::run(py, instances.as_slice()?.len() as u64 / 256, |_| Ok(threads::map(images, encode).concat()))
    }

    fn coco_records(&self, py: Python) -> PyResult<Vec<Record>> {
        let rows = self.annotator.objects.rows.iter().zip(self.measures(py)?).zip(self.run_lengths(py)?);
        Ok(rows.filter_map(|((object, measures), counts)| Record::new(object, measures, counts)).collect())
    }
}

#[pymethods]
impl Annotations {
    /// int32 (H, W) or (N, H, W): the `id` of the object on top at each pixel's centre, or 0.
    #[getter]
    fn instances<'py>(&self, py: Python<'py>) -> PyResult<Map<'py>> {
        let work = render::work(&self.annotator.scene, &self.annotator.view);
        let make =
            || results::filled(py, &self.map_axes(), None, work, |stop, out| self.annotator.instances(stop, out));
        Ok(once(&self.instances, || make().map(Bound::unbind))?.bind(py).clone())
    }

    /// int32 (H, W) or (N, H, W): the `label` of the object on top at each pixel's centre, or -1.
    #[getter]
    fn classes<'py>(&self, py: Python<'py>) -> PyResult<Map<'py>> {
        let make = || {
            let instances = self.instances(py)?.try_readonly()?;
            let ids = instances.as_slice()?;
            let job = |_: &_, out: &mut [i32]| {
                self.annotator.classes(ids, out);
                Ok(())
            };
            results::filled(py, &self.map_axes(), None, 0, job).map(Bound::unbind)
        };
        Ok(once(&self.classes, make)?.bind(py).clone())
    }

    /// The index of each object's image.
    #[getter]
    fn image<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<i64>> {
        self.column(py, |object| object.image.into())
    }

    /// Each object's number in its image: from 1, in the order of queueing.
    #[getter]
    fn id<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<i32>> {
        self.column(py, |object| object.id as i32)
    }

    /// The `label` that each object was drawn with.
    #[getter]
    fn label<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<i32>> {
        self.column(py, |object| object.label)
    }

    /// The `key` that each object was drawn with.
    #[getter]
    fn key<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<i64>> {
        self.column(py, |object| object.key)
    }

    /// The area of the visible part.
    #[getter]
    fn area<'py>(&self, py: Python<'py>) -> PyResult<Any<'py>> {
        self.measured(py, |measures| [measures.area])
    }

    /// x0, y0, x1 and y1 of the visible part; NaN where nothing is visible.
    #[getter]
    fn r#box<'py>(&self, py: Python<'py>) -> PyResult<Any<'py>> {
        self.measured(py, |measures| measures.bounds)
    }

    /// x and y of the visible part's centre of area; NaN where nothing is visible.
    #[getter]
    fn centroid<'py>(&self, py: Python<'py>) -> PyResult<Any<'py>> {
        self.measured(py, |measures| measures.centroid)
    }

    /// The area within the canvas, if nothing hid the object.
    #[getter]
    fn full_area<'py>(&self, py: Python<'py>) -> PyResult<Any<'py>> {
        self.measured(py, |measures| [measures.full_area])
    }

    /// The box within the canvas, if nothing hid the object.
    #[getter]
    fn full_box<'py>(&self, py: Python<'py>) -> PyResult<Any<'py>> {
        self.measured(py, |measures| measures.full_bounds)
    }

    /// `1 - area / full_area`; NaN for an object that is not on the canvas.
    #[getter]
    fn occlusion<'py>(&self, py: Python<'py>) -> PyResult<Any<'py>> {
        self.measured(py, |measures| [1.0 - measures.area / measures.full_area])
    }

    /// The share of the whole object that lies outside the canvas.
    #[getter]
    fn truncation<'py>(&self, py: Python<'py>) -> PyResult<Any<'py>> {
        self.measured(py, |measures| [measures.truncation])
    }

    /// float32 (objects, H, W): the share of each pixel that each object covers.
    ///
    /// With `visible`, only where nothing hides it, so that an image's masks sum to at most 1.
    #[pyo3(signature = (visible=true))]
    fn masks<'py>(&self, py: Python<'py>, visible: bool) -> PyResult<Any<'py>> {
        let axes = [self.__len__(), self.annotator.view.rows.len(), self.annotator.view.columns.len()];
        results::filled(py, &axes, None, self.outline_work(), |stop, out| self.annotator.masks(visible, stop, out))
            .map(Bound::into_any)
    }

    /// A COCO dictionary. Masks are `instances == id` as RLE; objects with no such pixel are left out.
    ///
    /// `category_id` is the label plus 1, and an image's `id` is its index. `area` and `bbox` are
    /// those of the visible part, finer than a pixel. `names` has a name for each label.
    #[pyo3(signature = (names=None))]
    fn to_coco<'py>(&self, py: Python<'py>, names: Option<Vec<String>>) -> PyResult<Bound<'py, PyDict>> {
        macro_rules! dict {
            ($($key:literal: $value:expr),*) => {{
                let dict = PyDict::new(py);
                $(dict.set_item(pyo3::intern!(py, $key), $value)?;)*
                dict
            }};
        }
        let Annotator { scene, view, objects, .. } = &self.annotator;
        let (width, height) = (view.columns.len(), view.rows.len());
        let [images, annotations, categories] = [(); 3].map(|()| PyList::empty(py));
        let mut labels: Vec<_> = objects
            .rows
            .iter()
            .map(|object| object.label as usize)
            .chain(0..names.as_ref().map_or(0, Vec::len))
            .collect();
        labels.sort_unstable();
        labels.dedup();
        for label in labels {
            let Some(name) = names.as_ref().map_or(Some(label.to_string()), |names| names.get(label).cloned()) else {
                refuse!("names has no name for label {label}");
            };
            categories.append(dict!("id": label + 1, "name": name))?;
        }
        for image in 0..scene.sheet().images() {
            images
                .append(dict!("id": image, "file_name": format!("{image:08}.png"), "width": width, "height": height))?;
        }
        for Record { image, category, bbox, area, counts } in self.coco_records(py)? {
            let mask = dict!("size": [height, width], "counts": counts);
            annotations.append(dict!(
                "id": annotations.len() + 1, "image_id": image, "category_id": category,
                "bbox": bbox, "area": area, "iscrowd": 0, "segmentation": mask
            ))?;
        }
        Ok(
            dict!("info": dict!("description": "Made with sdfcanvas"), "images": images, "annotations": annotations, "categories": categories),
        )
    }

    /// The objects of `to_coco` as text, without the cost of a dictionary for each.
    fn _coco_lines(&self, py: Python, image_ids: Vec<i64>) -> PyResult<String> {
        let Annotator { scene, view, .. } = &self.annotator;
        if image_ids.len() != scene.sheet().images() {
            refuse!("image_ids needs one id for each image");
        }
        let (records, size) = (self.coco_records(py)?, [view.rows.len(), view.columns.len()]);
        Ok(py.detach(|| records.iter().map(|record| record.line(image_ids[record.image as usize], size)).collect()))
    }

    /// The text of a YOLO label file for each image. The class is the label.
    ///
    /// `task` is "detect", "segment" (one polygon for each object, its pieces and holes joined by
    /// bridges of no width) or "obb" (the least rectangle round the visible part that lies in the
    /// image). Objects with no pixel in `instances` are left out.
    #[pyo3(signature = (task="detect"))]
    fn to_yolo(&self, py: Python, task: &str) -> PyResult<Vec<String>> {
        let (task, Annotator { scene, objects, .. }) = (Choice::parse("task", task)?, &self.annotator);
        let lines = jobs::run(py, self.outline_work(), |stop| self.annotator.yolo_lines(task, stop))?;
        let mut files = vec![String::new(); scene.sheet().images()];
        for ((object, line), counts) in objects.rows.iter().zip(lines).zip(self.run_lengths(py)?) {
            if let (Some(line), Some(_)) = (line, counts) {
                files[object.image as usize] += &format!("{}{line}\n", object.label);
            }
        }
        Ok(files)
    }

    fn __len__(&self) -> usize {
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
