//! Centroids. On a periodic canvas, an object is first put together again where a border has broken it.

use kurbo::{Point, Rect};

use super::annotator::Annotator;
use super::tally::{KeptEdges, Measures};
use crate::base::error::Result;
use crate::base::runtime::{Stop, threads};
use crate::geometry::{Segment, exact_bulge};
use crate::output::measure;
use crate::scene::Object;

impl Annotator {
    /// Those of the visible parts, in the pixels of the whole canvas.
    pub fn centroids(&self, measures: &[Measures], stop: &Stop) -> Result<Vec<Option<Point>>> {
        let mut centroids: Vec<_> = measures.iter().map(|measures| measures.visible().centroid()).collect();
        // Where only a part of a period is in view, nothing is broken.
        let (frame, period) = (self.frame(), self.view.period);
        let periods = [(frame.width(), period.x), (frame.height(), period.y)]
            .map(|(own, period)| (own == period).then_some(period));
        if periods == [None; 2] {
            return Ok(centroids);
        }
        let seams = threads::try_map(self.objects.rows.iter().zip(measures).collect(), |(object, measures)| {
            let Some(shown) = measures.visible().bounds() else { return Ok([None; 2]) };
            let parts = self.bounds_of_draws(object, periods, stop)?;
            Ok([0, 1].map(|axis| {
                let span = |rect: &Rect| if axis == 0 { (rect.x0, rect.x1) } else { (rect.y0, rect.y1) };
                let seam = middle_of_widest_gap(parts.iter().map(span).collect(), periods[axis]?)?;
                (span(&shown).0 < seam && seam < span(&shown).1).then_some(seam)
            }))
        })?;
        if seams.iter().all(|seams| *seams == [None; 2]) {
            return Ok(centroids);
        }
        let rows = self.tally::<KeptEdges<true, true>>(stop)?.into_iter().zip(seams).zip(measures);
        for (centroid, ((KeptEdges { edges, .. }, [x, y]), measures)) in centroids.iter_mut().zip(rows) {
            // What lies before the seam belongs one period farther on.
            let moved = |at: f64, area: f64, period: f64| (at + period * area / measures.visible().area()) % period;
            *centroid = centroid.map(|Point { x: own_x, y: own_y }| Point {
                x: x.map_or(own_x, |x| moved(own_x, area_left_of(&edges, x), period.x)),
                y: y.map_or(own_y, |y| moved(own_y, area_above(&edges, y), period.y)),
            });
        }
        Ok(centroids)
    }

    /// In pixels, and without their copies.
    fn bounds_of_draws(&self, object: &Object, periods: [Option<f64>; 2], stop: &Stop) -> Result<Vec<Rect>> {
        let (mut all, to_pixels) = (Vec::new(), self.view.to_pixels);
        for (call, element) in self.objects.draws(object) {
            let call = &self.scene.calls()[call];
            let region = call.cut_out(element)?.unwrap_or_else(|| call.painted_region(element));
            let is_small = |own: &Rect| {
                [own.width(), own.height()]
                    .iter()
                    .zip(periods)
                    .all(|(&side, period)| period.is_none_or(|period| side < period))
            };
            match region.rough_bounds(to_pixels) {
                Some(rough) if !is_small(&rough) => {
                    all.extend(measure::bounds(&region, stop)?.map(|own| to_pixels.transform_rect_bbox(own)));
                }
                rough => all.extend(rough),
            }
        }
        stop.check().and(Ok(all))
    }
}

/// Of the gaps between some spans round a circle. If they leave none, it is where they overlap least.
fn middle_of_widest_gap(mut spans: Vec<(f64, f64)>, period: f64) -> Option<f64> {
    spans
        .iter_mut()
        .for_each(|(start, end)| (*start, *end) = (start.rem_euclid(period), start.rem_euclid(period) + *end - *start));
    spans.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut reached = spans.iter().map(|span| span.1 - period).reduce(f64::max)?;
    let gaps = spans.iter().map(|&(start, end)| {
        let gap = (start - reached, 0.5 * (start + reached));
        reached = reached.max(end);
        gap
    });
    gaps.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, middle)| middle.rem_euclid(period))
}

fn area_left_of(edges: &[Segment], x: f64) -> f64 {
    let reaching = edges.iter().filter(|edge| edge.bounds().x0 < x);
    reaching.map(|edge| area_from(x, &edge.transposed().between(f64::NEG_INFINITY, x).transposed())).sum()
}

fn area_above(edges: &[Segment], y: f64) -> f64 {
    let reaching = edges.iter().filter(|edge| edge.bounds().y0 < y);
    reaching.map(|edge| area_from(0.0, &edge.between(f64::NEG_INFINITY, y))).sum()
}

/// What an edge adds to a region's area, measured from the upright line at `x`.
fn area_from(x: f64, edge: &Segment) -> f64 {
    edge.chord().y * (edge.from.midpoint(edge.to).x - x) + exact_bulge(edge)
}
