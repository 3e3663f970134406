//! The outline of each object, and the masks that are rendered from it.

use super::annotator::Annotator;
use super::tally::KeptEdges;
use crate::base::error::Result;
use crate::base::runtime::{Stop, require, threads};
use crate::base::tolerance::sliver_within;
use crate::encoding::Region;
use crate::geometry::{Csg, Outline, Winding};
use crate::output::render::{self, Sink};

/// About what a simple object takes while its outline is exported.
const OUTLINE_BYTES: usize = 1000;

impl Annotator {
    /// What `each` makes of every object's outline, or of that of its visible part.
    pub fn map_outlines<const VISIBLE: bool, T: Send>(
        &self,
        stop: &Stop,
        each: impl Fn(Outline) -> T + Sync,
    ) -> Result<Vec<T>> {
        require("the outlines", self.objects.rows.len() * OUTLINE_BYTES)?;
        let sliver = sliver_within(self.frame());
        let all = self.tally::<KeptEdges<VISIBLE>>(stop)?.into_iter().zip(&self.objects.rows).collect();
        threads::try_map(all, |(edges, object)| {
            stop.check()?;
            let mut outline = edges.outline(sliver);
            // The draws of a group show side by side, and the borders between them are not the object's.
            if VISIBLE && self.objects.draws(object).nth(1).is_some() {
                outline = Outline::of(Csg::whole(outline.into_edges(), Winding::Positive), self.view.clip(), stop)?;
            }
            Ok(each(outline))
        })
    }

    /// Each object's coverage, one image each.
    pub fn masks(&self, visible: bool, stop: &Stop, sink: Sink) -> Result<()> {
        let region = |outline| Region::outlined(outline, &self.view);
        let regions = if visible {
            self.map_outlines::<true, _>(stop, region)?
        } else {
            self.map_outlines::<false, _>(stop, region)?
        };
        render::masks(&regions, &self.view, stop, sink)
    }
}
