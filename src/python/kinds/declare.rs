//! The macro that declares a kind of shape.

/// Declares a class and its method: the signature for `help()`, the one for pyo3, and how to build the shape.
///
/// A shape that follows its canvas's text axes names them after its arguments, with a note for the method.
macro_rules! shape {
    (
        $(#[doc = $doc:literal])+
        $class:ident, $method:ident as $python_name:literal, is_line: $is_line:literal, $shown:literal, ($($signature:tt)+),
        |$($name:ident: $type:ty),+ $(; $axes:ident: $note:literal)?| $build:expr
    ) => {
        #[doc = concat!(stringify!($class), "(", $shown, ")\n--\n")]
        $(#[doc = $doc])+
        #[pyclass(frozen, extends = PyShape, module = "sdfcanvas")]
        pub struct $class;

        #[pymethods]
        impl $class {
            #[new]
            #[pyo3(signature = ($($signature)+), text_signature = None)]
            #[allow(clippy::too_many_arguments, reason = "they are Python's")]
            fn new($($name: $type),+) -> PyResult<PyClassInitializer<Self>> {
                $(let $axes = [1.0; 2];)?
                Ok(PyClassInitializer::from(PyShape($build?)).add_subclass(Self))
            }
        }

        #[pymethods]
        impl Canvas {
            #[doc = concat!($python_name, "($self, ", $shown, ", **paint)\n--\n")]
            #[doc = concat!("Draws the shape `", stringify!($class), "` and returns the canvas.")]
            ///
            /// `paint` stands for the keyword arguments of `draw`, such as `fill` and `stroke`.
            $(#[doc = $note])?
            ///
            $(#[doc = $doc])+
            #[pyo3(signature = ($($signature)+, **paint), text_signature = None)]
            #[allow(clippy::too_many_arguments, reason = "they are Python's")]
            fn $method<'py>(this: Bound<'py, Self>, $($name: $type),+, paint: Option<&Keywords>) -> PyResult<Bound<'py, Self>> {
                $(let $axes = this.get().scene().sheet().text_axes();)?
                Self::queue(this, $build?, paint, $is_line)
            }
        }
    };
}

pub(super) use shape;
