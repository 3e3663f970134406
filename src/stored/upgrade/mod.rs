//! Reads the released versions of the pickle format into the current one. Users have stored them, so their types never
//! change.

mod v1;
mod v2;

use self::v2::Additions;
use super::current::Pickle;
use super::current::schema::{Row, Scene, Texture};
use crate::base::error::Result;

/// A value of version 1 or 2, and the additions that only version 2 has.
pub type Old<T> = (T, Additions);
type Upgraded<T> = Result<Pickle<'static, T>>;

pub fn scene((old, mut additions): Old<v1::Scene>) -> Upgraded<Scene<'static>> {
    let (scene, rows) = old.upgraded();
    with_rows(v2::scene(scene, &mut additions)?, rows, additions)
}

/// The last row is the shape.
pub fn shape((rows, additions): Old<Vec<v1::Shape>>) -> Upgraded<Row> {
    with_rows(Row(rows.len().saturating_sub(1)), rows, additions)
}

pub fn texture(((rows, texture), additions): Old<(Vec<v1::Shape>, Texture<'static>)>) -> Upgraded<Texture<'static>> {
    with_rows(texture, rows, additions)
}

pub fn unchanged<T>((value, additions): Old<T>) -> Upgraded<T> {
    with_rows(value, Vec::new(), additions)
}

fn with_rows<T>(value: T, rows: Vec<v1::Shape>, Additions { glyphs, stacks, shapes, .. }: Additions) -> Upgraded<T> {
    Ok(Pickle { glyphs, stacks, shapes: v2::shapes(rows, shapes)?, value })
}
