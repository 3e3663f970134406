//! One work unit's way through the GPU: upload, shade, pack, read back.

use bytemuck::{Zeroable, bytes_of, cast_slice};
use wgpu::BufferUsages as Usage;

use super::arena::Arena;
use super::buffers::{ALIGNMENT, Buffers, Section, Upload};
use super::convolve::Convolution;
use super::device::{Gpu, Submission};
use super::faults;
use super::host_tiles::{self, TILE_BYTES};
use super::layers::LayerPass;
use super::masks;
use super::passes::{Pass, Passes};
use super::pipelines::begin;
use super::shaders::{Module, Pipeline};
use super::stopwatch::Stopwatch;
use super::uniforms::{
    BANDS, CROWD_BANDS, CROWDED, FIT_COLUMNS, GROUP_WORDS, LIST_COLUMNS, LIST_GROUP, Packing, PassUniform, SLOT_WORDS,
};
use crate::base::error::{Error, Fault, Result, refuse};
use crate::base::format::{Format, Layout};
use crate::base::record::Word;
use crate::base::runtime::clock::{Stage, timed};
use crate::encoding::{DrawList, Job, WorkUnit};
use crate::engine::schedule::Plan;
use crate::raster::PLAIN_STEPS;
use crate::records::{Action, MAX_PARTS, MAX_SWEPT_DRAWS, Node, Seamless, Source, Step, TILE, TILE_PIXELS};

/// Where `Status` has its two lists, each a count of pixels and their rows of workgroups, and its scratch.
const LISTS: u64 = 8;
const SCRATCH: usize = 24;
const STATUS_BYTES: usize = 32;
/// The start of `Status`, which shows that the shaders ran to their end.
const RECEIPT_BYTES: usize = 8;
/// A shader leaves a pixel to the host after this many loop turns, where chains meet and at a seam.
const HARDWARE_TURNS: [u32; 2] = [200_000, 2_000_000];
const SOFTWARE_TURNS: [u32; 2] = [20_000, 8_000];
const NODES_USAGE: Usage = Usage::STORAGE.union(Usage::COPY_SRC);
/// From this many tiles in a pass on, a workgroup for each keeps a GPU busy.
const MANY_TILES: usize = 2048;

/// Where a work unit's pixels are packed to.
pub struct PackTarget {
    pub buffer: wgpu::Buffer,
    /// A multiple of four.
    pub offset: usize,
    /// Whether they are then read back.
    pub is_staged: bool,
}

pub struct GpuStream<'a> {
    pub gpu: &'a Gpu,
    pub arena: &'a Arena,
    pub buffers: Buffers,
    pub plan: Plan,
}

/// A draw list that the GPU may still be painting. Its stream cannot start another until it is completed.
pub struct Started {
    submission: Submission,
    /// The buffer with the receipt, and how many bytes of pixels come before that.
    readback: (wgpu::Buffer, usize),
    ends_unit: bool,
}

impl GpuStream<'_> {
    /// Starts to paint a draw list, and after the last to pack the work unit.
    pub fn start(&mut self, job: &Job, unit: &WorkUnit, list: &DrawList, to: PackTarget) -> Result<Started> {
        for layers in LayerPass::all(list) {
            let node_count: usize = list.parts.iter().map(|part| part.nodes as usize).sum();
            self.buffers.nodes.at_least(self.gpu, node_count * size_of::<Node>(), NODES_USAGE)?;
            let started = self.submit(job, unit, &DrawList::of_layers(layers.cells), Some(&layers), &to)?;
            self.complete(started, |_| ())?;
            job.stop.check()?;
        }
        self.submit(job, unit, list, None, &to)
    }

    /// With `layers`, the list is theirs.
    fn submit(
        &mut self,
        job: &Job,
        unit: &WorkUnit,
        list: &DrawList,
        layers: Option<&LayerPass>,
        to: &PackTarget,
    ) -> Result<Started> {
        let (gpu, buffers) = (self.gpu, &mut self.buffers);
        buffers.serial = buffers.serial.wrapping_add(1).max(1);
        let (whole_packing, suits_fusing) = (packing(job, unit), suits_fusing(gpu, job, unit));
        let convolution = list.window.filter(|_| list.is_last).map(|window| Convolution::new(unit, window));
        // In a blurred picture, all but the packing is of a window's cells.
        let (job, unit) = list.window.map_or((job, unit), |window| (window.job, &window.unit));
        let of_layers = layers.map(|layers| (job.for_layers(), layers.unit(unit)));
        let (job, unit) = of_layers.as_ref().map_or((job, unit), |(job, unit)| (job, unit));
        let origins = layers.map_or(&[][..], |layers| &layers.cells.origins);
        let passes = Passes::new(job, list, gpu.software, self.plan.slots);
        let ready = if list.is_first { host_tiles::underlays(job, unit) } else { Vec::new() };
        let of_image = |image| [job.background(image), [f32::from(keeps_residuals(job, image)); 4]];
        let backgrounds: Vec<_> = unit.images.clone().map(of_image).collect();
        let has_seams = passes.passes.iter().any(|pass| pass.deepest > 0);
        // The host can take a tile only if it knows what that started from.
        let takes_seams = has_seams && self.plan.stands_by && !list.is_continued;
        let fused = passes.is_whole && list.is_last && list.window.is_none() && suits_fusing && !takes_seams;
        let packing = Packing {
            first_word: (to.offset % ALIGNMENT / 4) as u32,
            fused: fused.into(),
            serial: if list.staged != 0 && faults::loses_receipt() { 0 } else { buffers.serial },
            ..whole_packing
        };
        let residents = timed(Stage::Upload, || self.arena.place(gpu, job, unit, list))?;
        let (starts, node_count) = part_starts(list, &residents.tables, 2 * backgrounds.len());
        let fittings = list.parts.iter().enumerate().flat_map(|(part, records)| {
            let step = move |&index: &u32| Step::new(Source::Program, index as usize, Action::Normal, 0).in_part(part);
            records.fittings.iter().map(step)
        });
        let (fittings, has_programs): (Vec<_>, _) =
            (fittings.collect(), list.staged >> Source::Program as u32 & 1 == 1);
        let slots = passes.passes.iter().map(|pass| pass.slots.len()).max().unwrap_or(0);
        // The scratch has a list of pixels, the flags of slots and of tiles, the pixels' counts and the masks.
        let (swept, mended) = (slots * usize::from(has_programs), unit.tiles() * usize::from(has_seams));
        let first_flag = TILE_PIXELS * swept.max(mended);
        let (first_tile_flag, first_count) = (first_flag + swept, first_flag + swept + mended);
        let first_mask = first_count + TILE_PIXELS * mended * usize::from(!passes.is_whole);
        let paint_count = 2 * backgrounds.len() + list.parts.iter().map(|part| part.paints.len()).sum::<usize>();
        let start_bytes = TILE_BYTES * mended * usize::from(list.is_continued || job.picture().is_some());
        let [most_turns, most_seam_turns] = if gpu.software { SOFTWARE_TURNS } else { HARDWARE_TURNS };
        let common = PassUniform {
            first_fitting: list.steps.len() as u32,
            fittings: fittings.len() as u32,
            seamless: if has_seams { job.seamless } else { Seamless::Never } as u32,
            first_flag: first_flag as u32,
            first_tile_flag: first_tile_flag as u32,
            first_count: first_count as u32,
            first_mask: first_mask as u32,
            first_start: if start_bytes == 0 { 0 } else { paint_count as u32 },
            most_turns,
            most_seam_turns,
            alarm: if self.plan.stands_by { 0 } else { CROWDED },
            first_origin: if origins.is_empty() { 0 } else { paint_count as u32 },
            ..Zeroable::zeroed()
        };
        let uniforms: Vec<_> = passes.passes.iter().map(|pass| pass_uniform(job, unit, pass, common)).collect();
        let mut upload = Upload::default();
        let array = |kind: usize| list.parts.iter().map(move |part| part.arrays()[kind]);
        let packing_section = upload.section([bytes_of(&packing)]);
        let first_uniform = Section { offset: upload.bytes as u64, size: size_of::<PassUniform>() as u64 };
        uniforms.iter().for_each(|uniform| _ = upload.section([bytes_of(uniform)]));
        let convolution = convolution.as_ref().map(|convolution| (convolution, convolution.sections(&mut upload)));
        let layers = layers.map(|layers| (layers, layers.sections(&mut upload)));
        let mut sections = [
            first_uniform,
            upload.section([cast_slice(&starts)]),
            upload.section([cast_slice(&passes.tasks)]),
            upload.section([cast_slice(list.steps), cast_slice(&fittings)]),
            upload.section(array(0)),
            upload.section(residents.tables.iter().zip(array(1)).flat_map(|(table, words)| [cast_slice(table), words])),
            upload.section([cast_slice(&backgrounds)].into_iter().chain(array(2)).chain([cast_slice(origins)])),
        ];
        let start_offset = sections[6].offset + (size_of::<Word>() * paint_count) as u64;
        sections[6].size += start_bytes as u64;
        let record_bytes = upload.bytes;
        let no_groups = upload.section([cast_slice(&[
            LIST_COLUMNS * BANDS / LIST_GROUP,
            0,
            1,
            LIST_COLUMNS * CROWD_BANDS / LIST_GROUP,
            0,
            1,
        ])]);
        let ready_section = upload.section([cast_slice(ready.as_flattened())]);
        let limits = gpu.device.limits();
        if sections.iter().any(|section| section.size > limits.max_storage_buffer_binding_size)
            || upload.bytes as u64 > limits.max_buffer_size
            || (node_count * size_of::<Node>()) as u64 > limits.max_storage_buffer_binding_size
        {
            refuse!("one draw has more edges than this adapter can hold; pass engine=\"cpu\"");
        }

        let status_bytes = STATUS_BYTES + 4 * (first_mask + SLOT_WORDS * slots);
        let color_bytes = TILE_BYTES * if fused { 1 } else { unit.tiles() };
        let [has_plain, has_compensated] = [0.0, 1.0].map(|flag| backgrounds.iter().any(|[_, keeps]| keeps[0] == flag));

        let shades = [
            has_plain.then_some(Pipeline::Shade(job.antialias)),
            has_compensated.then_some(Pipeline::ShadeCompensated(job.antialias)),
        ];
        let has_residuals = !fused && has_compensated;
        let canvas_bytes = color_bytes << usize::from(has_residuals);
        let staging = buffers.upload.at_least(gpu, upload.bytes, Usage::MAP_WRITE | Usage::COPY_SRC)?;
        let records = buffers.records.at_least(
            gpu,
            record_bytes + start_bytes,
            Usage::STORAGE | Usage::UNIFORM | Usage::COPY_DST,
        )?;
        let canvas = if layers.is_some() { &mut buffers.cells } else { &mut buffers.canvas };
        let canvas = canvas.at_least(gpu, canvas_bytes, Usage::STORAGE | Usage::COPY_SRC | Usage::COPY_DST)?;
        let status = buffers.status.at_least(gpu, status_bytes, Usage::STORAGE | Usage::COPY_SRC | Usage::COPY_DST)?;
        let nodes = buffers.nodes.at_least(gpu, node_count.max(1) * size_of::<Node>(), NODES_USAGE)?;
        let listed_groups = buffers.listed_groups.at_least(gpu, 24, Usage::INDIRECT | Usage::COPY_DST)?;
        timed(Stage::Upload, || upload.write(&staging))?;

        let new_encoder = || gpu.device.create_command_encoder(&Default::default());
        let (mut encoder, stopwatch) = (new_encoder(), Stopwatch::of(gpu, &mut buffers.stopwatch));
        let mark = |encoder: &mut _, stage| stopwatch.iter().for_each(|stopwatch| stopwatch.mark(encoder, stage));
        mark(&mut encoder, Some(Stage::GpuUpload));
        encoder.copy_buffer_to_buffer(&staging, 0, &records, 0, record_bytes as u64);
        encoder.copy_buffer_to_buffer(&staging, ready_section.offset, &canvas, 0, (ready.len() * TILE_BYTES) as u64);
        if has_residuals && !ready.is_empty() {
            encoder.clear_buffer(&canvas, color_bytes as u64, Some(color_bytes as u64));
        }
        encoder.copy_buffer_to_buffer(&canvas, 0, &records, start_offset, start_bytes as u64);
        let [flags, tile_flags] = [(first_flag, swept), (first_tile_flag, mended)]
            .map(|(first, count)| Section { offset: (SCRATCH + 4 * first) as u64, size: 4 * count as u64 });
        if takes_seams {
            encoder.clear_buffer(&status, tile_flags.offset, Some(tile_flags.size));
        }
        mark(&mut encoder, Some(Stage::GpuShade));
        let packed = Section {
            offset: (to.offset - to.offset % ALIGNMENT) as u64,
            size: 4 * u64::from(packing.first_word + packing.word_count),
        };
        let (settings, packed) = (packing_section.binding(&records), packed.binding(&to.buffer));
        // Any buffer will do where none is read.
        let arena = residents.buffer.as_ref().map_or(sections[3].binding(&records), wgpu::Buffer::as_entire_binding);
        let bindings = sections.iter().map(|section| section.binding(&records));
        let group = gpu.pipelines.stage(Module::Shade).bind(bindings.chain([
            canvas.as_entire_binding(),
            status.as_entire_binding(),
            settings.clone(),
            packed.clone(),
            arena,
            nodes.as_entire_binding(),
        ]));
        // Runs a stage on each pixel that the stage before has put in the first list, and another for the second.
        let for_listed = |encoder: &mut wgpu::CommandEncoder, pipelines: &[Pipeline], offset| {
            for (list, &pipeline) in (0..).zip(pipelines) {
                encoder.copy_buffer_to_buffer(&status, LISTS + 8 * list + 4, &listed_groups, 12 * list + 4, 4);
                begin(encoder, gpu.pipelines.get(pipeline)?, &group, offset)
                    .dispatch_workgroups_indirect(&listed_groups, 12 * list);
            }
            encoder.clear_buffer(&status, LISTS, Some(16));
            Ok::<_, Error>(())
        };
        // Waits for all so far, and returns some words of a buffer.
        let mut fetch =
            |encoder: &mut wgpu::CommandEncoder, buffer: &wgpu::Buffer, Section { offset, size }: Section| {
                let readback = buffers.fetched.at_least(gpu, size as usize, Usage::MAP_READ | Usage::COPY_DST)?;
                encoder.copy_buffer_to_buffer(buffer, offset, &readback, 0, size);
                timed(Stage::Gpu, || {
                    gpu.finish(std::mem::replace(encoder, new_encoder()), &[(&readback, wgpu::MapMode::Read)])
                })?;
                let mut words = vec![0u32; size as usize / 4];
                read(&readback, size as usize, |bytes| {
                    bytemuck::cast_slice_mut(&mut words).copy_from_slice(bytes);
                    Ok(())
                })
                .map(|()| words)
            };
        let set = |flags: Vec<u32>| (0..).zip(flags).filter(|(_, flag)| *flag != 0).map(|(number, _)| number);
        if first_flag > 0 {
            encoder.copy_buffer_to_buffer(&staging, no_groups.offset, &listed_groups, 0, 24);
        }
        if let count @ 1.. = fittings.len() as u32 {
            let mut fitting = begin(&mut encoder, gpu.pipelines.get(Pipeline::Fit)?, &group, 0);
            fitting.dispatch_workgroups(count.min(FIT_COLUMNS), count.div_ceil(FIT_COLUMNS), 1);
        }
        for (index, pass) in passes.passes.iter().enumerate() {
            let offset = (index * ALIGNMENT) as u32;
            for (stage, groups) in Pipeline::stages(if pass.slots.is_empty() { 0 } else { list.staged }) {
                let mut staging = begin(&mut encoder, gpu.pipelines.get(stage)?, &group, offset);
                staging.dispatch_workgroups(pass.slots.len() as u32, groups, 1);
            }
            if has_programs && !pass.slots.is_empty() {
                if self.plan.stands_by {
                    encoder.clear_buffer(&status, flags.offset, Some(flags.size));
                }
                for_listed(&mut encoder, &[Pipeline::Sweep], offset)?;
                if self.plan.stands_by {
                    let place = |own: u32| {
                        (pass.slots.start + own, (SCRATCH + 4 * (first_mask + SLOT_WORDS * own as usize)) as u64)
                    };
                    let slots = set(fetch(&mut encoder, &status, flags)?).map(place).collect();
                    timed(Stage::Cpu, || masks::mend(gpu, (job, unit, list), &passes, slots, &status))?;
                }
            }
            // lavapipe's cap on loop turns is for a whole invocation.
            let groups_for_tile = if gpu.software || pass.tasks.len() < MANY_TILES { 4 } else { 1 };
            for shade in shades.into_iter().flatten() {
                let mut shading = begin(&mut encoder, gpu.pipelines.get(shade)?, &group, offset);
                shading.dispatch_workgroups(pass.tasks.len() as u32, groups_for_tile, 1);
            }
            if pass.deepest > 0 {
                let has_crowds = job.seamless == Seamless::Auto && pass.deepest > MAX_SWEPT_DRAWS;
                for_listed(&mut encoder, &[Pipeline::Mend, Pipeline::Sample][..=usize::from(has_crowds)], offset)?;
            }
            if pass.ends_submission {
                timed(Stage::Gpu, || gpu.finish(std::mem::replace(&mut encoder, new_encoder()), &[]))?;
                job.stop.check()?;
            }
        }
        if takes_seams {
            let crowded: Vec<u32> = set(fetch(&mut encoder, &status, tile_flags)?).collect();
            for &(part, _) in list.layers.iter().filter(|_| !crowded.is_empty()) {
                let (records, bytes) = (list.parts[part], |nodes: u32| u64::from(nodes) * size_of::<Node>() as u64);
                if records.read_back.get().is_none() {
                    let own = Section { offset: bytes(starts[part][3]), size: bytes(records.nodes) };
                    _ = records.read_back.set(cast_slice(&fetch(&mut encoder, &nodes, own)?).to_vec());
                }
            }
            timed(Stage::Cpu, || host_tiles::paint(gpu, job, unit, list, crowded, &canvas))?;
        }
        let canvas = match convolution {
            Some((convolution, [uniform, kernels])) => {
                let inputs = [uniform.binding(&records), kernels.binding(&records), canvas.as_entire_binding()];
                convolution.run(gpu, [&mut buffers.between, &mut buffers.blurred], &mut encoder, inputs)?
            }
            None => canvas.clone(),
        };
        if let Some((layers, [blurs, weights])) = layers {
            let [cells, colors] = [&canvas, &nodes].map(wgpu::Buffer::as_entire_binding);
            layers.run(gpu, &mut encoder, [blurs.binding(&records), weights.binding(&records), cells, colors])?;
        }

        let ends_unit = list.ends_unit();
        mark(&mut encoder, Some(Stage::GpuPack));
        if ends_unit && !fused {
            let group = gpu.pipelines.stage(Module::Pack).bind([
                settings,
                canvas.as_entire_binding(),
                status.as_entire_binding(),
                packed,
            ]);
            let groups = packing.word_count / GROUP_WORDS + 1;
            begin(&mut encoder, gpu.pipelines.get(Pipeline::Pack)?, &group, 0).dispatch_workgroups(
                groups.min(1024),
                groups.div_ceil(1024),
                1,
            );
        }
        mark(&mut encoder, None);
        let staged_bytes = if ends_unit && to.is_staged { 4 * packing.word_count as usize } else { 0 };
        let readback =
            buffers.readback.at_least(gpu, staged_bytes + RECEIPT_BYTES, Usage::MAP_READ | Usage::COPY_DST)?;
        encoder.copy_buffer_to_buffer(&to.buffer, to.offset as u64, &readback, 0, staged_bytes as u64);
        // Each draw list has a receipt, since the next may need a new buffer for its status.
        encoder.copy_buffer_to_buffer(&status, 0, &readback, staged_bytes as u64, RECEIPT_BYTES as u64);
        let maps = [(&staging, wgpu::MapMode::Write), (&readback, wgpu::MapMode::Read)];
        let submission = timed(Stage::Gpu, || gpu.submit(encoder, &maps))?;
        Ok(Started { submission, readback: (readback, staged_bytes), ends_unit })
    }

    /// Waits for a draw list. After the last, `take` gets the pixels if they are staged.
    pub fn complete(&mut self, started: Started, take: impl FnOnce(&[u8])) -> Result<()> {
        timed(Stage::Gpu, || self.gpu.wait(started.submission))?;
        let (readback, staged_bytes) = started.readback;
        Stopwatch::of(self.gpu, &mut self.buffers.stopwatch).map(|stopwatch| stopwatch.report(self.gpu)).transpose()?;
        read(&readback, staged_bytes + RECEIPT_BYTES, |bytes| {
            let (pixels, receipt) = bytes.split_at(staged_bytes);
            match bytemuck::pod_read_unaligned::<[u32; 2]>(receipt) {
                [_, 0] if !started.ends_unit => {}
                [serial, 0] if serial == self.buffers.serial => take(pixels),
                [_, CROWDED] => return Err(Error::Fault(Fault::Crowded)),
                _ => return Err(Error::Fault(Fault::MissingReceipt)),
            }
            Ok(())
        })
    }
}

/// Whether an image's sums are [compensated](crate::raster::Residuals). That depends on the image alone, as its bytes do.
pub fn keeps_residuals(job: &Job, image: u32) -> bool {
    job.has_more_draws_than(PLAIN_STEPS, image)
}

/// Whether shading can and should pack too: see `shaders/fuse.wgsl`. No word of the result may have pixels of two
/// tiles. Formats but RGBA8 need barriers, which on a software adapter cost more than packing many tiles apart.
fn suits_fusing(gpu: &Gpu, job: &Job, unit: &WorkUnit) -> bool {
    job.format == Format { premultiplied: job.format.premultiplied, ..Format::RGBA8 }
        || (unit.columns.start | unit.columns.end).is_multiple_of(4) && !(gpu.software && unit.tiles() >= MANY_TILES)
}

fn read(readback: &wgpu::Buffer, bytes: usize, take: impl FnOnce(&[u8]) -> Result<()>) -> Result<()> {
    let view = readback.get_mapped_range(..bytes as u64).map_err(Error::device)?;
    take(&view)?;
    drop(view);
    readback.unmap();
    Ok(())
}

/// Where each part's discs, words, paints and nodes start in the joined arrays, and how many nodes there are. A part's
/// table precedes its words.
fn part_starts(list: &DrawList, tables: &[Vec<Word>], backgrounds: usize) -> ([[u32; 4]; MAX_PARTS], usize) {
    let (mut starts, mut next) = ([[0; 4]; MAX_PARTS], [0, 0, backgrounds, 0]);
    for ((start, part), table) in starts.iter_mut().zip(&list.parts).zip(tables) {
        next[1] += table.len();
        *start = next.map(|start| start as u32);
        let lengths = [part.discs.len(), part.words.len(), part.paints.len(), part.nodes as usize];
        next = std::array::from_fn(|kind| next[kind] + lengths[kind]);
    }
    (starts, next[3])
}

fn pass_uniform(job: &Job, unit: &WorkUnit, pass: &Pass, common: PassUniform) -> PassUniform {
    PassUniform {
        origin: unit.locate(0).1,
        tile_columns: unit.tile_columns().len() as u32,
        tiles_per_image: unit.tiles_per_image() as u32,
        first_task: pass.tasks.start,
        tasks: pass.tasks.len() as u32,
        first_slot: pass.slots.start,
        linear_light: job.linear_light.into(),
        first_residual: (TILE_PIXELS * unit.tiles()) as u32,
        ..common
    }
}

fn packing(job: &Job, unit: &WorkUnit) -> Packing {
    Packing {
        skipped: [unit.columns.start, unit.rows.start].map(|first| (first % TILE) as u32),
        size: [unit.columns.len() as u32, unit.rows.len() as u32],
        tile_columns: unit.tile_columns().len() as u32,
        tiles_per_image: unit.tiles_per_image() as u32,
        images: unit.images.len() as u32,
        dtype: job.format.dtype as u32,
        channels: job.format.channels as u32,
        planar: (job.format.layout == Layout::Chw).into(),
        premultiplied: job.format.premultiplied.into(),
        linear_light: job.linear_light.into(),
        word_count: (unit.pixels() * job.format.pixel_bytes()).div_ceil(4) as u32,
        ..Zeroable::zeroed()
    }
}
