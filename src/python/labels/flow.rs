//! The method of `Annotations` behind `FlyingShapes`.

use kurbo::Affine;
use numpy::{PyArrayDyn, PyArrayMethods, PyReadonlyArray5, PyUntypedArrayMethods};
use pyo3::prelude::*;

use super::annotations::Annotations;
use crate::base::error::refuse;
use crate::output::labels::Sequences;
use crate::python::results::allocation;

type FlowMap<'py, T> = Bound<'py, PyArrayDyn<T>>;

#[pymethods]
impl Annotations {
    /// The flow, (clips, steps, H, W, 2), and where it is occluded, for a batch of the frames of each clip in turn.
    ///
    /// `motions` has the shape (clips, steps, 1 + objects, 2, 3). The background's come first.
    fn _flow<'py>(
        &self,
        py: Python<'py>,
        motions: PyReadonlyArray5<f64>,
    ) -> PyResult<(FlowMap<'py, f32>, FlowMap<'py, u8>)> {
        let &[clips, steps, layers, 2, 3] = motions.shape() else { refuse!("motions must end in the shape (2, 3)") };
        let matrices = motions.as_slice()?.as_chunks().0.iter();
        let motions: Vec<_> = matrices.map(|&[a, b, x, c, d, y]| Affine::new([a, c, b, d, x, y])).collect();
        let (instances, view) = (self.host_instances(py)?.try_readonly()?, &self.annotator.view);
        let all = Sequences::new(&self.annotator, instances.as_slice()?, &motions, [steps + 1, layers])?;
        let axes = [clips, steps, view.rows.len(), view.columns.len(), 2];
        Ok((
            allocation::filled(py, &axes, None, 0, |stop, out: &mut [f32]| all.flow(stop, out.as_chunks_mut().0))?,
            allocation::filled(py, &axes[..4], None, self.outline_work(), |stop, out| all.occluded(stop, out))?,
        ))
    }
}
