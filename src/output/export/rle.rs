//! COCO's run-length masks.

/// So many pixels of a row are compared with those above at once.
const RUN: usize = 16;

/// The compressed counts of each id's mask, from 1 to `objects`; `None` for an id with no pixel.
///
/// Runs go down the columns and start with one of zeros. One pass serves all the ids.
pub fn encode(instances: &[i32], width: usize, objects: usize) -> Vec<Option<String>> {
    let height = instances.len() / width.max(1);
    // Each place where the id differs from the one before it: its position, and the two ids.
    let mut steps = Vec::new();
    for (y, row) in instances.chunks(width.max(1)).enumerate() {
        let wrapped = (y == 0).then(|| [&[0], &instances[instances.len() - width..][..width - 1]].concat());
        let before = wrapped.as_deref().unwrap_or_else(|| &instances[(y - 1) * width..][..width]);
        let (runs, runs_before) = (row.as_chunks::<RUN>().0, before.as_chunks::<RUN>().0);
        let changed = (0..runs.len()).map(|run| (run * RUN, differences(&runs[run], &runs_before[run])));
        let rest = runs.len() * RUN;
        for (start, mut bits) in changed.chain([(rest, differences(&row[rest..], &before[rest..]))]) {
            while bits != 0 {
                let x = start + bits.trailing_zeros() as usize;
                steps.push((x * height + y, [row[x], before[x]]));
                bits &= bits - 1;
            }
        }
    }
    // For each id, the positions at which its mask changes.
    let mut changes = vec![Vec::new(); objects + 1];
    for (position, ids) in steps {
        let known = ids.into_iter().map(|id| id as usize).filter(|id| (1..=objects).contains(id));
        known.for_each(|id| changes[id].push(position as i64));
    }
    changes.iter_mut().for_each(|changes| changes.sort_unstable());
    let counts = |changes: &Vec<i64>| {
        let ends = changes.iter().copied().chain([instances.len() as i64]);
        ends.scan(0, |start, end| Some(end - std::mem::replace(start, end))).collect::<Vec<_>>()
    };
    changes[1..].iter().map(|changes| (!changes.is_empty()).then(|| compress(&counts(changes)))).collect()
}

/// The compressed counts of a mask with none of its pixels set.
pub fn empty(pixels: usize) -> String {
    compress(&[pixels as i64])
}

/// Whether each id from 1 to `objects` has a pixel.
pub fn present(instances: &[i32], objects: usize) -> Vec<bool> {
    let (mut found, mut last) = (vec![false; objects + 1], 0);
    for run in instances.chunks(RUN) {
        if run.iter().fold(0, |any, &id| any | (id ^ last)) != 0 {
            run.iter().for_each(|&id| found[if id as usize <= objects { id as usize } else { 0 }] = true);
            last = run[run.len() - 1];
        }
    }
    found.split_off(1)
}

/// A bit for each place where they differ.
#[inline(always)]
fn differences(a: &[i32], b: &[i32]) -> u32 {
    // Most runs have none, and this test is vectorised.
    if a.iter().zip(b).fold(0, |any, (a, b)| any | (a ^ b)) == 0 {
        return 0;
    }
    a.iter().zip(b).enumerate().fold(0, |bits, (at, (a, b))| bits | u32::from(a != b) << at)
}

/// From the fourth on, a count is written as its difference from the one two before. A number takes
/// five bits to a character, low bits first, with a sixth bit for "more follow", from ASCII 48 up.
fn compress(counts: &[i64]) -> String {
    let mut text = String::with_capacity(2 * counts.len());
    for (index, &count) in counts.iter().enumerate() {
        let mut value = if index > 2 { count - counts[index - 2] } else { count };
        while !(-16..16).contains(&value) {
            text.push(char::from(48 + 32 + (value & 31) as u8));
            value >>= 5;
        }
        text.push(char::from(48 + (value & 31) as u8));
    }
    text
}
