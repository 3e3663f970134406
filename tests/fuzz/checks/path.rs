//! Any text is refused with a `ValueError`, or gives a path whose fills and strokes have sound edges and pixels.

use kurbo::{Affine, BezPath, Rect};
use sdfcanvas::base::array::Array;
use sdfcanvas::base::runtime::Stop;
use sdfcanvas::geometry::{Builder, PathCache, Segment};
use sdfcanvas::geometry::{Cap, FillRule, Join};
use sdfcanvas::output::render::Options;
use sdfcanvas::scene::Paint;
use sdfcanvas::scene::shape::{Kind, Shape, StrokeLine, parse_path_data};

use super::common::{accepted, canvas, has_slow_part, render};

const WIDTHS: [f64; 6] = [1.0, 3.0, 40.0, 1e-3, 1e-12, 1e4];
const DASHES: [&[f64]; 6] = [&[], &[3.0, 1.5], &[0.0, 2.0], &[1.0, 0.0, 0.0, 5.0], &[1e-15, 1e-15], &[1e300, 1.0]];
const DASH_OFFSETS: [f64; 3] = [0.0, 2.5, -1.0];
/// A region with more edges is not rendered.
const MAX_EDGES: usize = 2000;

/// The first two bytes choose how the path is drawn, and the rest is its data.
pub fn check(input: &[u8]) {
    let Some((&choices, data)) = input.split_first_chunk() else { return };
    let Some(path) = accepted(parse_path_data(&String::from_utf8_lossy(data))) else { return };
    let shape = shape(path, u16::from_le_bytes(choices).into());
    let geometry = shape.element(0);
    if has_slow_part(&geometry) {
        return;
    }
    let (paths, stop) = (PathCache::default(), Stop::for_new_job());
    let builder = Builder::new(Rect::new(0.0, 0.0, 32.0, 32.0), &paths, &stop);
    let Some(region) = accepted(builder.region(&geometry, Affine::IDENTITY)) else { return };
    region.for_each_leaf(&mut |leaf| check_edges(&leaf.edges));
    if region.edge_count() <= MAX_EDGES {
        accepted(render(&canvas(shape.clone(), Paint::default()).unwrap(), Options::DEFAULT));
    }
}

/// Each option is a digit of `choices`, so that 0 and 1 are the two fills.
fn shape(path: BezPath, mut choices: usize) -> Shape {
    let mut choose = |count: usize| {
        let choice = choices % count;
        choices /= count;
        choice
    };
    let (kind, arguments) = match choose(4) {
        0 => (Kind::Path(path, FillRule::NonZero), Vec::new()),
        1 => (Kind::Path(path, FillRule::EvenOdd), Vec::new()),
        stroke => {
            let kind = Kind::Stroke {
                line: Box::new(StrokeLine::Path(path)),
                cap: [Cap::Butt, Cap::Round, Cap::Square][choose(3)],
                join: [Join::Round, Join::Miter, Join::Bevel][choose(3)],
                closed: stroke == 3,
                dash: DASHES[choose(DASHES.len())].to_vec(),
            };
            (kind, vec![0.0, WIDTHS[choose(WIDTHS.len())], 4.0, DASH_OFFSETS[choose(DASH_OFFSETS.len())]])
        }
    };
    Shape::new(kind, arguments.into_iter().map(Array::Scalar).collect(), Default::default()).unwrap()
}

fn check_edges(edges: &[Segment]) {
    for edge in edges {
        assert!(edge.from.is_finite() && edge.to.is_finite() && edge.curvature.is_finite(), "{edge:?} is not finite");
    }
    for chain in edges.chunk_by(|edge, next| edge.to == next.from) {
        assert_eq!(chain[0].from, chain[chain.len() - 1].to, "a chain is open");
    }
}
