//! The bytes inside a pickled canvas, shape or gradient: a format version, then the data in postcard.
//!
//! The format has types of its own, in `v1`, so that the live types can change without breaking what
//! users have stored. `write` converts to those types, and `read` converts back through the usual
//! constructors, which check a pickle like any other input.

mod choices;
mod read;
mod v1;
mod write;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::base::error::{Error, Result, refuse};
use crate::scene::shape::Shape;
use crate::scene::{Gradient, Scene};

pub fn write_scene(scene: &Scene) -> Result<Vec<u8>> {
    encode(write::scene(scene))
}

pub fn write_shape(shape: &Shape) -> Result<Vec<u8>> {
    encode(write::shape(shape))
}

pub fn write_gradient(gradient: &Gradient) -> Result<Vec<u8>> {
    encode(write::gradient(gradient))
}

pub fn read_scene(bytes: &[u8]) -> Result<Scene> {
    read::scene(decode(bytes)?)
}

pub fn read_shape(bytes: &[u8]) -> Result<Shape> {
    read::shape(decode(bytes)?)
}

pub fn read_gradient(bytes: &[u8]) -> Result<Gradient> {
    read::gradient(decode(bytes)?)
}

fn encode(data: impl Serialize) -> Result<Vec<u8>> {
    postcard::to_stdvec(&(v1::VERSION, data)).map_err(|error| Error::Memory(format!("cannot pickle: {error}")))
}

fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    let (version, data): (u32, _) = postcard::take_from_bytes(bytes).map_err(read::damaged)?;
    if version != v1::VERSION {
        refuse!(
            "the pickle has format version {version}, and this sdfcanvas reads version {}; upgrade it",
            v1::VERSION
        );
    }
    match postcard::take_from_bytes(data).map_err(read::damaged)? {
        (value, []) => Ok(value),
        _ => Err(read::damaged("it goes on after its end")),
    }
}
