//! Blurs a window's cells into the canvas of its work unit: see `shaders/convolve.wgsl`.

use wgpu::BufferUsages as Usage;

use super::buffers::{Growing, Section, Upload};
use super::device::Gpu;
use super::host_tiles::TILE_BYTES;
use super::pipelines::begin;
use super::shaders::{Module, Pipeline};
use super::uniforms::{ConvolutionUniform, GROUP_PIXELS, Tiles};
use crate::base::error::Result;
use crate::encoding::{Window, WorkUnit};
use crate::raster::convolve::Sampling;

pub struct Convolution {
    uniform: ConvolutionUniform,
    kernels: Vec<u32>,
}

impl Convolution {
    pub fn new(unit: &WorkUnit, window: &Window) -> Self {
        let tiles = |unit: &WorkUnit| Tiles {
            origin: unit.locate(0).1.map(|at| at as u32),
            columns: unit.tile_columns().len() as u32,
            per_image: unit.tiles_per_image() as u32,
        };
        let (Sampling { cells, pixels, margin }, images) = (window.kernel(0).sampling, unit.images.len());
        let uniform = ConvolutionUniform {
            cell_tiles: tiles(&window.unit),
            pixel_tiles: tiles(unit),
            corner: [window.columns.start as u32, unit.rows.start as u32],
            size: [window.columns.len() as u32, unit.rows.len() as u32],
            first_row: window.unit.rows.start as u32,
            rows: window.unit.rows.len() as u32,
            images: images as u32,
            linear_light: window.job.linear_light.into(),
            cells: cells as u32,
            pixels: pixels as u32,
            margin: margin as u32,
            padding: 0,
        };
        let (mut kernels, mut start) = (vec![0; 2 * images], 0);
        for image in 0..images {
            if let Some(kernel) = window.kernels.get(image) {
                start = kernels.len() as u32;
                kernels.extend_from_slice(bytemuck::cast_slice(&kernel.weights));
            }
            kernels[2 * image..][..2].copy_from_slice(&[window.kernel(image).lead as u32, start]);
        }
        Self { uniform, kernels }
    }

    pub fn sections<'a>(&'a self, upload: &mut Upload<'a>) -> [Section; 2] {
        [upload.section([bytemuck::bytes_of(&self.uniform)]), upload.section([bytemuck::cast_slice(&self.kernels)])]
    }

    /// `inputs` are its sections and the canvas of cells. Returns the work unit's canvas, which all its windows share.
    pub fn run(
        &self,
        gpu: &Gpu,
        [between, canvas]: [&mut Growing; 2],
        encoder: &mut wgpu::CommandEncoder,
        inputs: [wgpu::BindingResource<'_>; 3],
    ) -> Result<wgpu::Buffer> {
        let ConvolutionUniform { size: [width, height], rows, images, pixel_tiles, .. } = self.uniform;
        let counts = [images * rows * width, images * height * width];
        let between = between.at_least(gpu, 16 * counts[0] as usize, Usage::STORAGE)?;
        let canvas = canvas.at_least(gpu, TILE_BYTES * (images * pixel_tiles.per_image) as usize, Usage::STORAGE)?;
        let [uniform, kernels, cells] = inputs;
        let stage = gpu.pipelines.stage(Module::Convolve);
        let group = stage.bind([uniform, kernels, cells, between.as_entire_binding(), canvas.as_entire_binding()]);
        for (pipeline, groups) in
            [Pipeline::BlurAcross, Pipeline::BlurDown].into_iter().zip(counts.map(|count| count.div_ceil(GROUP_PIXELS)))
        {
            begin(encoder, gpu.pipelines.get(pipeline)?, &group, 0).dispatch_workgroups(
                groups.min(1024),
                groups.div_ceil(1024),
                1,
            );
        }
        Ok(canvas)
    }
}
