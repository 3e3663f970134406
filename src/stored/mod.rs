//! The bytes inside a pickled canvas, shape, font or paint: a format version, then the data in postcard.
//!
//! The format has types of its own, in `v1` and `v2`, so that the live types can change without breaking what
//! users have stored. `write` converts to those types, and `read` converts back through the usual
//! constructors, which check a pickle like any other input.

mod choices;
mod read;
mod stacks;
mod text;
mod v1;
mod v2;
mod write;

use std::sync::Arc;

use postcard::ser_flavors::Flavor;
use serde::Serialize;
use serde::de::DeserializeOwned;

use self::v2::Additions;
use crate::base::error::{Error, Result, refuse};
use crate::base::runtime::room::{require, reserve};
use crate::scene::shape::Shape;
use crate::scene::text::Font;
use crate::scene::{Gradient, Scene, Stack, Texture};

/// How many times its size a pickle may take while it is read.
const EXPANSION: usize = 4;

pub fn write_scene(scene: &Scene) -> Result<Vec<u8>> {
    encode(write::scene(scene)?)
}

pub fn write_shape(shape: &Shape) -> Result<Vec<u8>> {
    encode(write::shape(shape)?)
}

pub fn write_gradient(gradient: &Gradient) -> Result<Vec<u8>> {
    encode((write::gradient(gradient), Additions::default()))
}

/// Textures that share a stack need it in only one of their pickles.
pub fn write_texture(texture: &Texture, with_stack: bool) -> Result<Vec<u8>> {
    let (value, additions) = write::texture(texture, with_stack)?;
    serialized(&(v2::VERSION, value, additions))
}

/// `stack` is for a pickle that was written without it.
pub fn read_texture(bytes: &[u8], stack: Option<Arc<Stack>>) -> Result<Texture> {
    read::texture(decode(bytes)?, stack)
}

pub fn write_font(font: &Font) -> Result<Vec<u8>> {
    let Font { name, data, index, variations, .. } = font;
    let stored =
        v2::Font { name: name.clone(), file: (**data).as_ref().into(), index: *index, variations: variations.clone() };
    serialized(&(v2::VERSION, stored, Additions::default()))
}

pub fn read_font(bytes: &[u8]) -> Result<Font> {
    let (v2::Font { name, file, index, variations }, _) = decode(bytes)?;
    Font::new(Some(name), Arc::new(file.into_owned()), index, variations)
}

pub fn read_scene(bytes: &[u8]) -> Result<Scene> {
    read::scene(decode(bytes)?)
}

pub fn read_shape(bytes: &[u8]) -> Result<Shape> {
    read::shape(decode(bytes)?)
}

pub fn read_gradient(bytes: &[u8]) -> Result<Gradient> {
    read::gradient(decode(bytes)?.0)
}

fn encode((value, additions): (impl Serialize, Additions)) -> Result<Vec<u8>> {
    if additions.is_empty() { serialized(&(v1::VERSION, value)) } else { serialized(&(v2::VERSION, value, additions)) }
}

fn serialized(data: &impl Serialize) -> Result<Vec<u8>> {
    let written = postcard::serialize_with_flavor(data, Written::default());
    written.map_err(|_| Error::Memory("there is not enough memory for the pickle".into()))
}

/// postcard's own vector aborts if it cannot grow.
#[derive(Default)]
struct Written(Vec<u8>);

impl Flavor for Written {
    type Output = Vec<u8>;

    #[inline]
    fn try_push(&mut self, byte: u8) -> postcard::Result<()> {
        self.try_extend(&[byte])
    }

    #[inline]
    fn try_extend(&mut self, bytes: &[u8]) -> postcard::Result<()> {
        reserve("the bytes", &mut self.0, bytes.len()).map_err(|_| postcard::Error::SerializeBufferFull)?;
        self.0.extend_from_slice(bytes);
        Ok(())
    }

    fn finalize(self) -> postcard::Result<Vec<u8>> {
        Ok(self.0)
    }
}

fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<(T, Additions<'static>)> {
    require("the pickle's values", EXPANSION * bytes.len())?;
    let (version, data): (u32, _) = postcard::take_from_bytes(bytes).map_err(read::damaged)?;
    let read = match version {
        v1::VERSION => postcard::take_from_bytes(data).map(|(value, rest)| ((value, Additions::default()), rest)),
        v2::VERSION => postcard::take_from_bytes(data),
        _ => refuse!(
            "the pickle has format version {version}, and this sdfcanvas reads versions up to {}; upgrade sdfcanvas",
            v2::VERSION
        ),
    };
    match read.map_err(read::damaged)? {
        (both, []) => Ok(both),
        _ => Err(read::damaged("it has extra data after its end")),
    }
}
