//! Reads the released versions of the pickle format into the current one. Users have stored them, so their types never
//! change.

mod v1;
mod v2;

use serde::de::DeserializeOwned;

use self::v2::Additions;
use super::current::Pickle;
use super::current::schema::{Font, Gradient, Row, Scene, Texture};
use crate::base::error::Result;

/// What a pickle can hold.
pub trait Upgrade: Sized {
    /// Its form in versions 1 and 2.
    type Old: DeserializeOwned;

    /// Also returns the shapes that it refers to. It takes from `additions` what belongs to it.
    fn upgrade(old: Self::Old, additions: &mut Additions) -> Result<(Self, Vec<v1::Shape>)>;
}

pub fn from_v1<T: Upgrade>(old: T::Old) -> Result<Pickle<'static, T>> {
    from_v2((old, Additions::default()))
}

pub fn from_v2<T: Upgrade>((old, mut additions): (T::Old, Additions)) -> Result<Pickle<'static, T>> {
    let (value, rows) = T::upgrade(old, &mut additions)?;
    let Additions { glyphs, stacks, shapes, .. } = additions;
    Ok(Pickle { glyphs, stacks, shapes: v2::shapes(rows, shapes)?, value })
}

impl Upgrade for Scene<'static> {
    type Old = v1::Scene;

    fn upgrade(old: Self::Old, additions: &mut Additions) -> Result<(Self, Vec<v1::Shape>)> {
        let (scene, rows) = old.upgraded();
        Ok((v2::scene(scene, additions)?, rows))
    }
}

impl Upgrade for Row {
    /// The last is the shape.
    type Old = Vec<v1::Shape>;

    fn upgrade(rows: Self::Old, _: &mut Additions) -> Result<(Self, Vec<v1::Shape>)> {
        Ok((Self(rows.len().saturating_sub(1)), rows))
    }
}

impl Upgrade for Texture<'static> {
    type Old = (Vec<v1::Shape>, Self);

    fn upgrade((rows, texture): Self::Old, _: &mut Additions) -> Result<(Self, Vec<v1::Shape>)> {
        Ok((texture, rows))
    }
}

impl Upgrade for Gradient<'static> {
    type Old = Self;

    fn upgrade(old: Self, _: &mut Additions) -> Result<(Self, Vec<v1::Shape>)> {
        Ok((old, Vec::new()))
    }
}

impl Upgrade for Font<'static> {
    type Old = Self;

    fn upgrade(old: Self, _: &mut Additions) -> Result<(Self, Vec<v1::Shape>)> {
        Ok((old, Vec::new()))
    }
}
