//! The methods that move a shape or a texture.

/// Adds them to a class, given how it applies an operation.
macro_rules! transforms {
    ($class:ident, |$this:ident, $kind:ident, $arguments:ident| $applied:expr) => {
        impl $class {
            fn apply<const N: usize>(
                $this: &Bound<Self>,
                $kind: Kind,
                given: [Number; N],
                more: impl IntoIterator<Item = Array<f64>>,
            ) -> PyResult<Self> {
                let mut $arguments = $crate::python::convert::arguments(&$kind, given)?;
                $arguments.extend(more);
                $applied
            }
        }

        #[pymethods]
        impl $class {
            /// Returns a copy that is moved by (dx, dy).
            fn translate<'py>(this: &Bound<Self>, dx: Number<'py>, dy: Number<'py>) -> PyResult<Self> {
                Self::apply(this, Kind::Translate, [dx, dy], [])
            }

            /// Returns a copy that is rotated about a point.
            ///
            /// Args:
            ///     angle: The angle in radians, from +x toward +y.
            ///     about: The centre of rotation: a tuple (x, y) of numbers or arrays, or an array of shape (..., 2).
            #[pyo3(signature = (angle, about=None), text_signature = "($self, angle, about=(0, 0))")]
            fn rotate(this: &Bound<Self>, angle: Number, about: Option<Any>) -> PyResult<Self> {
                Self::apply(this, Kind::Rotate, [angle], points::about(about)?)
            }

            /// Returns a copy that is scaled about a point. A shape's line widths and offsets scale with it.
            ///
            /// Args:
            ///     sx: The factor along x.
            ///     sy: The factor along y. The default is `sx`.
            ///     about: The point that stays fixed, in the same forms as for `rotate`.
            #[pyo3(signature = (sx, sy=None, about=None), text_signature = "($self, sx, sy=None, about=(0, 0))")]
            fn scale<'py>(
                this: &Bound<Self>,
                sx: Any<'py>,
                sy: Option<Any<'py>>,
                about: Option<Any>,
            ) -> PyResult<Self> {
                let sy = sy.unwrap_or_else(|| sx.clone());
                Self::apply(this, Kind::Scale, [Number::Other(sx), Number::Other(sy)], points::about(about)?)
            }

            /// Returns a copy after an affine transform.
            ///
            /// Args:
            ///     matrix: An array of shape (..., 2, 3) or (..., 3, 3), which multiplies the column vector (x, y, 1).
            ///         An `Affine` from rasterio or the affine package, or a list of them, is also accepted.
            fn transform(this: &Bound<Self>, matrix: &Any) -> PyResult<Self> {
                Self::apply(this, Kind::Matrix(Box::new(matrices("matrix", matrix)?)), [], [])
            }
        }
    };
}

pub(super) use transforms;
