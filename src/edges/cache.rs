//! Keeps the edges of paths, which many draws place and which are slow to fit.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use kurbo::BezPath;

use super::csg::Csg;
use super::fit::Fit;
use crate::error::Result;
use crate::geometry::{Centerline, Figure};
use crate::runtime::lock;

/// All is forgotten when the paths have more edges than this.
const MAX_EDGES: usize = 1 << 20;

/// A path's leaf and whether it has fitted curves, or `None` for one that is not kept.
type Entry = Arc<Option<(Csg, bool)>>;

/// For one job. Paths are known by their addresses, so it must not outlive the job's scene.
#[derive(Default)]
pub struct PathCache(Mutex<Paths>);

#[derive(Default)]
struct Paths {
    entries: HashMap<[u64; 9], Entry>,
    edges: usize,
}

impl PathCache {
    /// Two threads may both fit what neither finds. Waiting instead could deadlock the pool.
    pub(super) fn get(
        &self,
        figure: &Figure,
        scale: f64,
        fit: Fit,
        trace: impl FnOnce() -> Result<Option<(Csg, bool)>>,
    ) -> Result<Entry> {
        let key = key(figure, scale, fit);
        if let Some(entry) = lock(&self.0).entries.get(&key) {
            return Ok(entry.clone());
        }
        let entry = Arc::new(trace()?);
        let (mut paths, edges) = (lock(&self.0), 8 + entry.as_ref().as_ref().map_or(0, |(csg, _)| csg.edge_count()));
        if paths.edges + edges > MAX_EDGES {
            *paths = Paths::default();
        }
        paths.edges += edges;
        paths.entries.insert(key, entry.clone());
        Ok(entry)
    }
}

fn key(figure: &Figure, scale: f64, fit: Fit) -> [u64; 9] {
    let address = |path: &BezPath| std::ptr::from_ref(path).addr() as u64;
    let [path, options, dash, width, miter_limit, dash_offset] = match *figure {
        Figure::Path(path, rule) => [address(path), rule as u64, 0, 0, 0, 0],
        Figure::Stroke(Centerline::Path(path), style) => {
            let options = 1 << 8 | (style.cap as u64) << 4 | (style.join as u64) << 1 | u64::from(style.closed);
            let [width, miter_limit, dash_offset] =
                [style.width, style.miter_limit, style.dash_offset].map(f64::to_bits);
            [address(path), options, style.dash.as_ptr().addr() as u64, width, miter_limit, dash_offset]
        }
        _ => unreachable!("only paths are kept"),
    };
    [
        path,
        options,
        dash,
        width,
        miter_limit,
        dash_offset,
        scale.to_bits(),
        fit.tolerance.to_bits(),
        fit.lever.to_bits(),
    ]
}
