//! The bytes inside a pickled canvas, shape, font or paint: a format version, then the data in postcard.
//!
//! The format has types of its own, so that the live ones can change without breaking what users have stored. Only the
//! `current` version is written. `upgrade` reads the earlier ones into it.

mod current;
mod upgrade;

use std::sync::Arc;

use postcard::ser_flavors::Flavor;
use serde::Serialize;
use serde::de::DeserializeOwned;

use self::current::{Pickle, Store, VERSION, Writer, damaged, schema};
use self::upgrade::Old;
use crate::base::error::{Error, Result, refuse};
use crate::base::runtime::{require, reserve};
use crate::scene::shape::Shape;
use crate::scene::text::Font;
use crate::scene::{Gradient, Scene, Stack, Texture};

/// How many times its size a pickle may take while it is read.
const EXPANSION: usize = 4;

pub fn write_scene(scene: &Scene) -> Result<Vec<u8>> {
    write::<schema::Scene, _>(scene, Writer::showing(scene.calls().iter().flat_map(|call| call.paint.textures())))
}

pub fn read_scene(bytes: &[u8]) -> Result<Scene> {
    read(bytes, upgrade::scene)?.load(None)
}

pub fn write_shape(shape: &Shape) -> Result<Vec<u8>> {
    write::<schema::Row, _>(shape, Writer::default())
}

pub fn read_shape(bytes: &[u8]) -> Result<Shape> {
    read(bytes, upgrade::shape)?.load(None)
}

pub fn write_gradient(gradient: &Gradient) -> Result<Vec<u8>> {
    write::<schema::Gradient, _>(gradient, Writer::default())
}

pub fn read_gradient(bytes: &[u8]) -> Result<Gradient> {
    read(bytes, upgrade::unchanged::<schema::Gradient>)?.load(None)
}

/// Textures that share a stack need it in only one of their pickles.
pub fn write_texture(texture: &Texture, with_stack: bool) -> Result<Vec<u8>> {
    write::<schema::Texture, _>(texture, if with_stack { Writer::holding(&texture.stack) } else { Writer::default() })
}

/// `stack` is for a pickle that was written without it.
pub fn read_texture(bytes: &[u8], stack: Option<Arc<Stack>>) -> Result<Texture> {
    read(bytes, upgrade::texture)?.load(stack)
}

pub fn write_font(font: &Font) -> Result<Vec<u8>> {
    write::<schema::Font, _>(font, Writer::default())
}

pub fn read_font(bytes: &[u8]) -> Result<Font> {
    read(bytes, upgrade::unchanged::<schema::Font>)?.load(None)
}

fn write<'a, T: Store<'a, Live> + Serialize, Live>(live: &'a Live, writer: Writer<'a>) -> Result<Vec<u8>> {
    let written = postcard::serialize_with_flavor(&(VERSION, Pickle::<T>::new(live, writer)?), Written::default());
    written.map_err(|_| Error::Memory("there is not enough memory for the pickle".into()))
}

fn read<T: DeserializeOwned, New: DeserializeOwned>(bytes: &[u8], upgrade: fn(Old<T>) -> Result<New>) -> Result<New> {
    require("the pickle's values", EXPANSION * bytes.len())?;
    match postcard::take_from_bytes(bytes).map_err(damaged)? {
        (1, data) => upgrade((parsed(data)?, Default::default())),
        (2, data) => upgrade(parsed(data)?),
        (VERSION, data) => parsed(data),
        (version, _) => refuse!(
            "the pickle has format version {version}, and this sdfcanvas reads versions up to {VERSION}; upgrade sdfcanvas"
        ),
    }
}

fn parsed<T: DeserializeOwned>(data: &[u8]) -> Result<T> {
    match postcard::take_from_bytes(data).map_err(damaged)? {
        (value, []) => Ok(value),
        _ => Err(damaged("it has extra data after its end")),
    }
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
