//! `CUDA_VISIBLE_DEVICES`, by which schedulers hand out NVIDIA GPUs. Vulkan itself ignores it.
//!
//! Where it can be, it is read without CUDA: once that has started, the host's forked workers cannot use it.

use super::libcuda::{Driver, Uuid};

pub const VARIABLE: &str = "CUDA_VISIBLE_DEVICES";

/// An NVIDIA GPU, as Vulkan describes it.
pub struct Card {
    pub model: String,
    pub bus: String,
    pub uuid: Option<Uuid>,
}

/// The positions of the cards that this process was given, in the order of the variable.
pub fn given(cards: &[Card]) -> Vec<usize> {
    let Some(list) = std::env::var_os(VARIABLE) else { return (0..cards.len()).collect() };
    // By default CUDA numbers the fastest card first, and only it knows which that is.
    let is_by_bus = std::env::var("CUDA_DEVICE_ORDER").is_ok_and(|order| order == "PCI_BUS_ID")
        || cards.iter().all(|card| card.model == cards[0].model);
    match (!is_by_bus).then(|| Driver::load()?.devices()) {
        Some(Ok(devices)) => {
            devices.into_iter().filter_map(|uuid| cards.iter().position(|card| card.uuid == Some(uuid))).collect()
        }
        _ => listed(&list.to_string_lossy(), cards),
    }
}

/// An entry is a number, or the start of one card's UUID. As in CUDA, the list ends at an entry that names no card.
fn listed(list: &str, cards: &[Card]) -> Vec<usize> {
    let mut by_bus: Vec<_> = (0..cards.len()).collect();
    by_bus.sort_by_key(|&position| &cards[position].bus);
    let named = |entry: &str| match entry.strip_prefix("GPU-") {
        Some(start) => {
            let start = start.replace('-', "").to_ascii_lowercase();
            let matches = |uuid| format!("{:032x}", u128::from_be_bytes(uuid)).starts_with(&start);
            let mut found = (0..cards.len()).filter(|&position| cards[position].uuid.is_some_and(matches));
            found.next().filter(|_| found.next().is_none())
        }
        None => by_bus.get(entry.parse::<usize>().ok()?).copied(),
    };
    list.split(',').map_while(|entry| named(entry.trim())).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn entries_are_numbers_in_bus_order_or_starts_of_uuids() {
        let card = |bus: &str, uuid: u128| Card { model: "A".into(), bus: bus.into(), uuid: Some(uuid.to_be_bytes()) };
        let cards = [
            card("0000:81:00.0", 0x0932_f937_d72c << 80),
            card("0000:0a:00.0", 0x0932_f937_aaaa << 80),
            card("0001:00:01.0", 0xfe << 120),
        ];
        for (list, expected) in [
            ("0", &[1][..]),
            ("2, 1", &[2, 0]),
            ("0,2,-1,1", &[1, 2]),
            ("GPU-0932f937-D7,GPU-fe", &[0, 2]),
            ("1,GPU-0932,0", &[0]),
            ("3,0", &[]),
            ("MIG-fe", &[]),
            ("", &[]),
        ] {
            assert_eq!(listed(list, &cards), expected, "{list:?}");
        }
    }
}
