//! The bytes inside a pickled canvas, shape or gradient: a format version, then the data in postcard.
//!
//! Postcard is positional. Adding a variant at the end of an enum keeps old bytes readable. Any
//! other change to a stored type needs a new version here, and a reader for the old one.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{Paint, Scene, Sheet};
use crate::error::{Error, Result, refuse};
use crate::shape::{Shape, ShapeTable, TableWriter};

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct StoredScene<'a> {
    sheet: Sheet,
    shapes: ShapeTable<'a>,
    /// Each call's row in `shapes`, and its paint.
    calls: Vec<(usize, Paint)>,
}

fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::Value(format!("the pickle is damaged: {cause}"))
}

pub fn write(data: impl Serialize) -> Result<Vec<u8>> {
    postcard::to_stdvec(&(VERSION, data)).map_err(|error| Error::Memory(format!("cannot pickle: {error}")))
}

pub fn read<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    let (version, data): (u32, _) = postcard::take_from_bytes(bytes).map_err(damaged)?;
    if version != VERSION {
        refuse!("the pickle has format version {version}, and this sdfcanvas reads version {VERSION}; upgrade it");
    }
    postcard::from_bytes(data).map_err(damaged)
}

pub fn write_shape(shape: &Shape) -> Result<Vec<u8>> {
    let mut writer = TableWriter::default();
    writer.add(shape);
    write(writer.table)
}

pub fn read_shape(bytes: &[u8]) -> Result<Shape> {
    read::<ShapeTable>(bytes)?.into_shapes()?.pop().ok_or_else(|| damaged("it holds no shape"))
}

pub fn write_scene(scene: &Scene) -> Result<Vec<u8>> {
    let mut writer = TableWriter::default();
    let calls = scene.calls.iter().map(|call| (writer.add(&call.shape), call.paint.clone())).collect();
    write(StoredScene { sheet: scene.sheet.clone(), shapes: writer.table, calls })
}

/// Queues the calls again, so that a scene from a pickle is checked like any other.
pub fn read_scene(bytes: &[u8]) -> Result<Scene> {
    let stored: StoredScene = read(bytes)?;
    let (mut scene, shapes) = (Scene::new(stored.sheet)?, stored.shapes.into_shapes()?);
    for (row, paint) in stored.calls {
        scene.draw(shapes.get(row).ok_or_else(|| damaged("a draw lacks its shape"))?.clone(), paint)?;
    }
    Ok(scene)
}
