//! The objects that annotations count: single draws, and groups of them.

use std::collections::hash_map::Entry;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::Scene;
use super::order::Order;
use super::paint::{Blend, NO_GROUP};
use crate::base::error::{Result, refuse};
use crate::base::limits;
use crate::base::runtime::reserved_vec;

#[derive(Debug, Clone, Copy)]
pub struct Object {
    pub image: u32,
    /// With `element`, its first draw.
    pub call: u32,
    pub element: u32,
    /// From 1 in each image.
    pub id: u32,
    pub label: i32,
    pub key: i64,
}

/// A draw of an object that is not its first.
#[derive(Clone, Copy)]
struct Member {
    image: u32,
    id: u32,
    call: u32,
    element: u32,
}

/// Image by image, in queue order.
pub struct Objects {
    pub rows: Vec<Object>,
    /// Where each image's rows start, and where the last one's end.
    starts: Vec<usize>,
    /// Image by image, in queue order.
    members_by_draw: Vec<Member>,
    /// The same, object by object.
    members_by_object: Vec<Member>,
}

impl Objects {
    pub fn new(scene: &Scene) -> Result<Self> {
        if scene.draw_count() > limits::ELEMENTS as u64 {
            refuse!("the canvas exceeds annotate's limit of {} draws: it has {}", limits::ELEMENTS, scene.draw_count());
        }
        let labelled = scene.calls.iter().filter(|call| call.paint.label.is_some());
        let mut rows = reserved_vec("the labels", labelled.clone().map(|call| call.draws as usize).sum())?;
        let grouped = labelled.filter(|call| call.paint.group.is_some());
        let mut members = reserved_vec("the labels", grouped.map(|call| call.draws as usize).sum())?;
        let (order, mut runs) = (Order::new(scene)?, Vec::new());
        let mut starts = reserved_vec("the labels", scene.sheet.images() + 1)?;
        starts.push(0);
        for image in 0..scene.sheet.images() as u32 {
            order.queued(image, &mut runs);
            // For each group, the id of its object, if it is one.
            let (first, mut groups) = (rows.len(), FxHashMap::<i64, Option<u32>>::default());
            for run in runs.drain(..) {
                let call = &scene.calls[run.call as usize];
                // What is erased occludes, as a draw with a label of -1 does.
                let Some(labels) = call.paint.label.as_ref().filter(|_| call.paint.blend != Blend::Erase) else {
                    continue;
                };
                for element in run.elements.filter(|&element| call.is_annotated(element as usize)) {
                    let (at, id) = (element as usize, (rows.len() - first + 1) as u32);
                    let (label, key) = (labels.at(&call.dims, at) as i32, call.paint.key.at(&call.dims, at));
                    let group = call.paint.group.as_ref().map(|group| group.at(&call.dims, at));
                    match group.filter(|&group| group != NO_GROUP).map(|group| groups.entry(group)) {
                        Some(Entry::Occupied(known)) => {
                            members.extend(known.get().map(|id| Member { image, id, call: run.call, element }));
                            continue;
                        }
                        Some(Entry::Vacant(new)) => drop(new.insert((label >= 0).then_some(id))),
                        None => {}
                    }
                    rows.extend((label >= 0).then_some(Object { image, call: run.call, element, id, label, key }));
                }
            }
            if rows.len() - first > limits::OBJECTS {
                refuse!("image {image} has more objects than the limit of {}", limits::OBJECTS);
            }
            starts.push(rows.len());
        }
        let mut members_by_object = reserved_vec("the labels", members.len())?;
        members_by_object.extend_from_slice(&members);
        members_by_object.sort_unstable_by_key(|member| (member.image, member.id, member.call, member.element));
        Ok(Self { rows, starts, members_by_draw: members, members_by_object })
    }

    /// Which rows belong to an image.
    pub fn of_image(&self, image: u32) -> Range<usize> {
        self.starts[image as usize]..self.starts[image as usize + 1]
    }

    /// The id of a draw's object, or 0 if it has none.
    pub fn id(&self, image: u32, call: u32, element: u32) -> u32 {
        let (rows, members) = (&self.rows[self.of_image(image)], &self.members_by_draw);
        if let Ok(at) = rows.binary_search_by_key(&(call, element), |row| (row.call, row.element)) {
            return rows[at].id;
        }
        let found = members.binary_search_by_key(&(image, call, element), |own| (own.image, own.call, own.element));
        found.map_or(0, |at| members[at].id)
    }

    /// The label of the object with an id, or -1 for none.
    #[inline]
    pub fn label(&self, image: u32, id: u32) -> i32 {
        self.rows[self.of_image(image)].get((id as usize).wrapping_sub(1)).map_or(-1, |row| row.label)
    }

    /// Whether any object has more than one draw.
    pub fn has_groups(&self) -> bool {
        !self.members_by_draw.is_empty()
    }

    /// The call and the element of each of an object's draws, in queue order.
    pub fn draws(&self, object: &Object) -> impl Iterator<Item = (usize, usize)> + Clone {
        let (own, members) = ((object.image, object.id), &self.members_by_object);
        let later = &members[members.partition_point(|member| (member.image, member.id) < own)..];
        let later = later.iter().take_while(move |member| (member.image, member.id) == own);
        let all = [(object.call, object.element)].into_iter().chain(later.map(|member| (member.call, member.element)));
        all.map(|(call, element)| (call as usize, element as usize))
    }
}
