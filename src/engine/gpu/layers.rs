//! Blurs the cells of layers into colours, which lie among the nodes of their draw list: see `shaders/layer.wgsl`.

use bytemuck::cast_slice;

use super::buffers::{Section, Upload};
use super::device::Gpu;
use super::pipelines::begin;
use super::shaders::{Module, Pipeline};
use crate::base::error::Result;
use crate::encoding::{DrawList, LayerCells, WorkUnit};
use crate::records::{LayerBlur, TILE};

pub struct LayerPass<'a> {
    pub cells: &'a LayerCells,
    blurs: Vec<LayerBlur>,
}

impl<'a> LayerPass<'a> {
    /// Those that must run before a draw list.
    pub fn all(list: &DrawList<'a>) -> impl Iterator<Item = Self> {
        list.layers.iter().map(|&(part, cells)| {
            let first_node: u32 = list.parts[..part].iter().map(|records| records.nodes).sum();
            let moved = |blur: &LayerBlur| LayerBlur { first_color: first_node + blur.first_color, ..*blur };
            Self { cells, blurs: cells.blurs.iter().map(moved).collect() }
        })
    }

    /// Its tiles of cells, as one row.
    pub fn unit(&self, of_list: &WorkUnit) -> WorkUnit {
        WorkUnit { images: 0..1, columns: 0..TILE * self.cells.tasks.len(), rows: 0..TILE, ..*of_list }
    }

    pub fn sections<'b>(&'b self, upload: &mut Upload<'b>) -> [Section; 2] {
        [upload.section([cast_slice(&self.blurs)]), upload.section([cast_slice(&self.cells.weights)])]
    }

    /// `bindings` are its sections, the canvas of cells and the nodes.
    pub fn run(
        &self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        bindings: [wgpu::BindingResource<'_>; 4],
    ) -> Result<()> {
        let group = gpu.pipelines.stage(Module::Layer).bind(bindings);
        begin(encoder, gpu.pipelines.get(Pipeline::BlurLayer)?, &group, 0).dispatch_workgroups(
            self.blurs.len() as u32,
            1,
            1,
        );
        Ok(())
    }
}
