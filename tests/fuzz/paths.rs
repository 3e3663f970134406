//! Path data with extreme numbers.

use kurbo::{ParamCurve, Rect, Shape as _};
use sdfcanvas::base::array::Array;
use sdfcanvas::base::error::Result;
use sdfcanvas::geometry::{Cap, Join};
use sdfcanvas::output::render::Options;
use sdfcanvas::scene::Paint;
use sdfcanvas::scene::shape::{Kind, Shape, StrokeLine, parse_path_data};

use crate::assert_refused;
use crate::checks::common::{canvas, render};
use crate::checks::path::check;
use crate::memory::within_megabytes;

/// Makes the fuzzer's checks with both fills and a spread of strokes.
fn check_styles(data: &str) {
    for choices in [0u16, 1].into_iter().chain((2..3888).step_by(97)) {
        check(&[&choices.to_le_bytes(), data.as_bytes()].concat());
    }
}

#[test]
fn extreme_numbers_and_text_pass_the_checks() {
    for data in ["M0 0A5 5 0 1 1 1e-200 0", "M0 0A1e-320 1e-320 0 0 1 1e-320 0", "M0 0L1e308-1e308z", "M1 2\u{2212}3é"]
    {
        check_styles(data);
    }
}

fn bounds(data: &str) -> Rect {
    parse_path_data(data).unwrap().bounding_box()
}

fn dashed(data: &str, dash: &[f64]) -> Result<Vec<f32>> {
    let line = Box::new(StrokeLine::Path(parse_path_data(data)?));
    let kind = Kind::Stroke { line, cap: Cap::Butt, join: Join::Round, closed: false, dash: dash.to_vec() };
    let shape = Shape::new(kind, [0.0, 1.0, 4.0, 0.0].map(Array::Scalar).into_iter().collect(), Default::default())?;
    render(&canvas(shape, Paint::default())?, Options::DEFAULT)
}

#[test]
fn a_large_arc_on_a_tiny_chord_is_a_whole_circle() {
    for chord in ["1e-9", "1e-17", "1e-200"] {
        let found = bounds(&format!("M0 0A5 5 0 1 1 {chord} 0"));
        assert!((found.origin() - kurbo::Point::new(-5.0, -10.0)).hypot() < 1e-7, "{chord}: {found:?}");
    }
}

#[test]
fn radii_that_are_too_small_grow_to_half_an_ellipse() {
    for radii in ["1 2", "1e-100 2e-100", "1e-200 2e-200", "1e-308 2e-308"] {
        let found = bounds(&format!("M0 0A{radii} 0 0 1 10 0"));
        assert!((found.y0 + 10.0).abs() < 1e-7, "{radii}: {found:?}");
    }
}

#[test]
fn an_arc_of_a_huge_radius_keeps_to_its_chord() {
    for exponent in 9..308 {
        let path = parse_path_data(&format!("M1 2A1e{exponent} 1e{exponent} 0 0 1 21 13")).unwrap();
        for point in path.segments().flat_map(|segment| [0.3, 0.6].map(|t| segment.eval(t))) {
            assert!((point.y - 2.0 - (point.x - 1.0) * 0.55).abs() < 1e-6, "{exponent}: {point:?}");
        }
    }
}

#[test]
fn dashes_are_counted_before_any_is_made() {
    assert_refused(within_megabytes(40, || dashed("M0 0h1900000M0 1h1900000", &[1.0, 1.0])), "limit");
}

#[test]
fn dashes_end_with_a_line_that_is_shorter_than_its_rounding() {
    for data in ["M2e154 2V1 2V112", "M2 5e108h16 21", "M3e154 2t35 20t4 16e-108"] {
        assert_eq!(within_megabytes(1, || dashed(data, &[3.0, 1.5])).unwrap(), [0.0; 24 * 24]);
    }
}

#[test]
fn dashes_of_a_pattern_longer_than_the_line_count() {
    let pattern = [vec![0.0; 9999], vec![1e9]].concat();
    assert_refused(within_megabytes(40, || dashed(&"M0 0h1".repeat(5000), &pattern)), "limit");
}

#[test]
fn dashed_curves_are_measured_in_any_units() {
    // Squares of these lengths overflow, and each curve was then halved 20 times over.
    let curves = format!("M0 0{}", "c1e200 0 0 1e200 1e200 1e200".repeat(1000));
    assert_refused(dashed(&curves, &[3.0, 1.5]), "limit");
    // The first dash covers the canvas's part of this line, and the rest is a gap.
    for exponent in [3, 120, 200] {
        let alphas = dashed(&format!("M0 2.5H30Q1e{exponent} 2.5 1e{exponent} 1e{exponent}"), &[25.0, 1e300]).unwrap();
        assert_eq!(alphas.iter().sum::<f32>(), 24.0, "{exponent}");
    }
}
