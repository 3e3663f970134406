//! COCO's run-length masks.

/// The compressed counts of each id's mask, from 1 to `objects`; `None` for an id with no pixel.
///
/// Runs go down the columns and start with one of zeros. One pass serves all the ids.
pub fn encode(instances: &[i32], width: usize, objects: usize) -> Vec<Option<String>> {
    let height = instances.len() / width.max(1);
    // For each id, the positions at which its mask changes.
    let mut changes = vec![Vec::new(); objects + 1];
    let mut current = 0;
    for x in 0..width {
        for y in 0..height {
            let id = Some(instances[y * width + x] as usize).filter(|&id| id <= objects).unwrap_or(0);
            if id != current {
                [current, id].into_iter().filter(|&id| id > 0).for_each(|id| changes[id].push((x * height + y) as i64));
                current = id;
            }
        }
    }
    let counts = |changes: &Vec<i64>| {
        let ends = changes.iter().copied().chain([instances.len() as i64]);
        ends.scan(0, |start, end| Some(end - std::mem::replace(start, end))).collect::<Vec<_>>()
    };
    changes[1..].iter().map(|changes| (!changes.is_empty()).then(|| compress(&counts(changes)))).collect()
}

/// From the fourth on, a count is written as its difference from the one two before. A number takes
/// five bits to a character, low bits first, with a sixth bit for "more follow", from ASCII 48 up.
fn compress(counts: &[i64]) -> String {
    let mut text = String::new();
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
