//! The edges of a step, back in f64.

use std::cell::RefCell;

use kurbo::{Affine, Point, Rect, Vec2};

use super::boundary::boundary_coverage;
use crate::base::record::{Record, read_all};
use crate::geometry::{Layers, Segment};
use crate::raster::tile::Tile;
use crate::records::{Anchored, ArcsRecord, BoxRecord, FieldEdge, Source, Step, TILE, TILE_PIXELS};

thread_local! {
static CLIPPED: RefCell<Layers> = RefCell::default();
}

/// Adds edges that wind once round the region of a step that [`Source::has_edges`], from the corner of its tile.
pub fn add_edges(tile: &Tile, step: Step, edges: &mut Vec<Segment>) {
    let (records, index) = (tile.parts[step.part()], step.index as usize);
    let seen = |Anchored { whole, rest }: Anchored| {
        let [x, y] = [0, 1].map(|axis| f64::from(whole[axis] - tile.origin[axis]) + f64::from(rest[axis]));
        Point::new(x, y)
    };
    let mut add_ring = |corners: [Point; 4], curvature: f64| {
        edges.extend((0..4).map(|side| Segment { from: corners[side], to: corners[(side + 1) % 4], curvature }));
    };
    match step.source() {
        Source::Disc => {
            let (centre, radius) = (seen(records.discs[index].centre), f64::from(records.discs[index].radius));
            add_ring(
                [(1.0, 0.0), (0.0, 1.0), (-1.0, 0.0), (0.0, -1.0)].map(|axis| centre + Vec2::from(axis) * radius),
                radius.recip(),
            );
        }
        Source::Box => {
            let BoxRecord { centre, step_x: [a, b], step_y: [c, d], half: [width, height], .. } = *records.get(index);
            let back =
                Affine::new([a, b, c, d, 0.0, 0.0].map(f64::from)).inverse().then_translate(seen(centre).to_vec2());
            let (x, y) = (f64::from(width), f64::from(height).copysign(back.determinant()));
            add_ring([(x, y), (-x, y), (-x, -y), (x, -y)].map(|corner| back * Point::from(corner)), 0.0);
        }
        _ => {
            let ArcsRecord { edges: count, origin: [x, y], .. } = *records.get(index);
            let origin = Vec2::new(f64::from(x) - f64::from(tile.origin[0]), f64::from(y) - f64::from(tile.origin[1]));
            let seen = |[x, y]: [f32; 2]| Point::new(x.into(), y.into()) + origin;
            let stored: &[FieldEdge] = read_all(&records.words[index + ArcsRecord::WORDS..], count);
            edges.extend(stored.iter().map(|edge| Segment {
                from: seen(edge.a),
                to: seen(edge.b),
                curvature: edge.curvature.into(),
            }));
        }
    }
}

/// The coverage of such a step.
#[inline(never)]
pub fn coverage(tile: &Tile, step: Step) -> [f32; TILE_PIXELS] {
    let (rect, mut edges) = (Rect::new(0.0, 0.0, TILE as f64, TILE as f64), Vec::new());
    add_edges(tile, step, &mut edges);
    let (mut clipped, mut values) = (CLIPPED.take(), [0.0; TILE_PIXELS]);
    clipped.restart(rect);
    if let Some(edges) = clipped.push(1, edges) {
        boundary_coverage(rect, |add| edges.iter().for_each(add), |_, found| values = *found);
    }
    CLIPPED.set(clipped);
    values
}
