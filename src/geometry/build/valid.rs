//! Repairs the polygons of maps, as the "structure" method of GEOS's `make_valid` does.
//!
//! Each ring is filled by the nonzero rule. A polygon is its shell less its holes, and a hole that lies apart from the
//! shell is an island.

use kurbo::{Affine, Point, Vec2};

use super::builder::Builder;
use super::cache::PathCache;
use crate::base::error::Result;
use crate::base::runtime::Stop;
use crate::base::tolerance::{FIT, sliver_within};
use crate::geometry::boolean::{Csg, Outline, Winding, simplified};
use crate::geometry::curve::{Segment, hull, is_gap};
use crate::geometry::query::{EdgeTree, Polygon, sides, signed_area};
use crate::geometry::region::{Boolean, Figure, FillRule, Geometry};

/// About how large a polygon is made, along each axis, while it is worked on.
const WORKING_SIZE: f64 = 65536.0;

/// Rings that wind once round a polygon, or `None` if its own do.
///
/// It has a shell with a positive area and then holes with negative ones, and the result has any number of such. A NaN
/// parts the rings.
pub fn repaired(polygon: &[[f64; 2]], stop: &Stop) -> Result<Option<Vec<[f64; 2]>>> {
    let bounds = hull(polygon);
    // A power of two rounds no coordinate.
    let [x, y] = [bounds.width(), bounds.height()].map(|side| (WORKING_SIZE / side).log2().floor().exp2());
    let into = Affine::scale_non_uniform(x, y) * Affine::translate(-bounds.origin().to_vec2());
    if is_star_shaped(polygon) || !(into.is_finite() && into.determinant().is_normal()) {
        return Ok(None);
    }
    let (view, paths) = (into.transform_rect_bbox(bounds).inflate(1.0, 1.0), PathCache::default());
    let builder = || Builder::new(view, &paths, stop);
    let filled = |rings| Geometry::leaf(Figure::Polygon(rings, FillRule::NonZero), Affine::IDENTITY);
    if let Csg::Leaf(leaf) = builder().region(&filled(polygon), into)?
        && leaf.edges.iter().map(|edge| edge.area_right(0.0)).sum::<f64>() < 0.0
        && simplified(leaf, view, sliver_within(view), stop)?.rule == Winding::Simple
    {
        return Ok(None);
    }
    let mut rings = polygon.split(is_gap);
    let shell = rings.next().unwrap_or_default();
    let outer = builder().outline(&filled(shell), into)?;
    if outer.edge_count() == 0 {
        return Ok(Some(Vec::new()));
    }
    let edges = EdgeTree::of(outer.clone());
    let touches = |outline: &Outline, other: &EdgeTree| {
        outline.0.iter().flatten().any(|edge| other.signed_distance(edge.from) <= FIT)
    };
    let (mut cut, mut parts) = (vec![filled(shell)], Vec::new());
    for hole in rings {
        let inner = builder().outline(&filled(hole), into)?;
        let both = || Geometry::boolean(Boolean::Intersect, [filled(shell), filled(hole)].into_iter());
        let is_attached = touches(&inner, &edges)
            || touches(&outer, &EdgeTree::of(inner))
            || builder().outline(&both(), into)?.edge_count() > 0;
        if is_attached { &mut cut } else { &mut parts }.push(filled(hole));
    }
    parts.push(Geometry::boolean(Boolean::Subtract, cut.into_iter()));
    let Outline(contours) = builder().outline(&Geometry::boolean(Boolean::Union, parts.into_iter()), into)?;
    let back = |at: Point| [at.x / x + bounds.x0, at.y / y + bounds.y0];
    let rings = contours.iter().map(|edges| edges.iter().map(|edge| edge.from).collect());
    let rings = in_polygons(rings.collect()).into_iter().map(|ring| ring.into_iter().map(back).collect());
    Ok(Some(rings.collect::<Vec<Vec<_>>>().join(&[f64::NAN; 2])))
}

/// Puts each hole after the least shell that holds it.
fn in_polygons(rings: Vec<Polygon>) -> Vec<Polygon> {
    let (mut shells, holes): (Vec<_>, Vec<_>) = rings.into_iter().partition(|ring| signed_area(ring) > 0.0);
    shells.sort_by_cached_key(|shell| signed_area(shell).to_bits());
    let mut polygons: Vec<_> = shells.into_iter().map(|shell| vec![shell]).collect();
    for hole in holes {
        // A vertex may touch the shell.
        let inner = hole[0].midpoint(hole[1]);
        let holds =
            |shell| sides(shell).filter(|&(from, to)| Segment::line(from, to).is_left_of(inner)).count() % 2 == 1;
        let place = polygons.iter().position(|rings| polygons.len() == 1 || holds(&rings[0]));
        place.into_iter().for_each(|place| polygons[place].push(hole.clone()));
    }
    polygons.concat()
}

/// Whether it is one ring that goes once round the mean of its points and never turns back. Most small ones are.
fn is_star_shaped(ring: &[[f64; 2]]) -> bool {
    let points = ring.iter().map(|&[x, y]| Vec2::new(x, y));
    let mean = points.clone().fold(Vec2::ZERO, |sum, point| sum + point) / ring.len() as f64;
    let sides = points.clone().zip(points.cycle().skip(1)).map(|(from, to)| (from - mean, to - mean));
    sides.clone().all(|(from, to)| from.cross(to) > 0.0)
        && sides.filter(|(from, to)| from.y < 0.0 && to.y >= 0.0).count() == 1
}
