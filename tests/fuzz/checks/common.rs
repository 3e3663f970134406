//! The checks that both targets make.

use kurbo::{PathEl, Point};
use sdfcanvas::base::color::Colors;
use sdfcanvas::base::error::{Error, Result};
use sdfcanvas::base::format::{Dtype, Format};
use sdfcanvas::base::limits;
use sdfcanvas::base::runtime::Stop;
use sdfcanvas::encoding::View;
use sdfcanvas::engine::Engine;
use sdfcanvas::geometry::{Centerline, Figure, Geometry};
use sdfcanvas::output::render::{self, Options, Sink};
use sdfcanvas::scene::shape::Shape;
use sdfcanvas::scene::{Paint, Scene, Sheet};

/// The bound on the error of coverage.
const ACCURACY: f32 = 1e-4;

/// The value, or `None` for a `ValueError`. Any other error is a finding.
pub fn accepted<T>(result: Result<T>) -> Option<T> {
    match result {
        Ok(value) => Some(value),
        Err(Error::Value(_)) => None,
        Err(other) => panic!("not a ValueError: {other:?}"),
    }
}

/// A transparent canvas of four tiles, with one call.
pub fn canvas(shape: Shape, paint: Paint) -> Result<Scene> {
    let mut scene = Scene::new(Sheet {
        width: 24,
        height: 24,
        batch: None,
        extent: [0.0, 24.0, 24.0, 0.0],
        background: Colors::TRANSPARENT,
        picture: None,
        linear_light: false,
        wrap: [false; 2],
    })?;
    scene.draw(shape, paint).map(|()| scene)
}

/// Renders on the CPU, checks the pixels, and returns their alphas.
pub fn render(scene: &Scene, options: Options) -> Result<Vec<f32>> {
    let view = View::new(scene.sheet(), 1.0, None)?;
    let mut bytes = vec![0; scene.sheet().images() * view.pixels() * 16];
    let options = &Options { format: Format { dtype: Dtype::F32, ..Format::RGBA8 }, ..options };
    render::picture(scene, &view, options, &Stop::for_new_job(), Sink::Host(Engine::Cpu, &mut bytes))?;
    let values: Vec<_> = bytes.as_chunks().0.iter().map(|&value| f32::from_ne_bytes(value)).collect();
    // Colours past 1 may be as large as float32 goes, and then overflow.
    assert!(!scene.colors_in_range() || values.iter().all(|value| value.is_finite()), "a pixel is not finite");
    let alphas: Vec<_> = values.into_iter().skip(3).step_by(4).collect();
    alphas.iter().for_each(|alpha| assert!((-ACCURACY..=1.0 + ACCURACY).contains(alpha), "alpha is {alpha}"));
    Ok(alphas)
}

/// Whether a part is too much work for one run: very many dashes, or pairs of them under one pen, but too few to be
/// refused.
pub fn has_slow_part(geometry: &Geometry) -> bool {
    match geometry {
        Geometry::Leaf(Figure::Stroke(line, style), _) => {
            let length = match line {
                Centerline::Points(points) => polygon_length(points.iter().map(|&[x, y]| Point::new(x, y))),
                Centerline::Curve(curve) => {
                    let elements = curve.elements();
                    let subpaths = elements.chunk_by(|_, next| !matches!(next, PathEl::MoveTo(_)));
                    let curves = subpaths.flat_map(|subpath| kurbo::segments(subpath.iter().copied()));
                    curves
                        .map(|curve| curve.to_cubic())
                        .map(|c| polygon_length([c.p0, c.p1, c.p2, c.p3].into_iter()))
                        .sum()
                }
            };
            // A control polygon is longer than its curve, but not by a factor of 20.
            let dashes = length / style.dash.iter().sum::<f64>() * style.dash.len() as f64 / 2.0;
            let overlaps = (style.width * dashes / length).min(dashes);
            dashes * (20.0 + overlaps) > 1e6 && dashes < 20.0 * limits::REPEATS as f64
        }
        Geometry::Empty | Geometry::Leaf(..) => false,
        Geometry::Boolean(_, operands) => operands.iter().any(has_slow_part),
        Geometry::Offset { base, .. } => has_slow_part(base),
        Geometry::Smooth { operands, .. } => operands.iter().any(has_slow_part),
    }
}

fn polygon_length(points: impl Iterator<Item = Point> + Clone) -> f64 {
    points.clone().zip(points.skip(1)).map(|(a, b)| (b.x - a.x).hypot(b.y - a.y)).sum()
}
