// The order of a tile's pixels, which every module shares.

// The number of a pixel within its tile.
fn pixel_index(at: vec2u) -> u32 {
    return (at.y & 12u) * 16u + (at.x & 12u) * 4u + (at.y & 3u) * 4u + (at.x & 3u);
}
