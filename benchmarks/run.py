"""Runs the benchmarks named on the command line, or all of them, and prints Markdown tables."""

import argparse

import costs
import jobs
from accuracy import accuracy
from blurs import blurs, emitters
from ceilings import ceilings
from cliffs import cliffs
from clipped import clipped
from dataset import dataset
from geometry_growth import geometry_growth
from icons import icons
from kinds import kinds
from label_growth import label_growth
from many_labels import many_labels
from pages import added_dots, page
from paintings import paintings
from questions import questions
from samples import samples
from seams import seams
from survey import survey
from textures import textures
from tracks import tracks
from training import training
from words import words
from zones import many_zones, zones

import sdfcanvas as sc

BENCHMARKS = [
    *(jobs.batch, jobs.dots, jobs.single, jobs.sprites, jobs.pupil, jobs.leaves, jobs.field, dataset, jobs.labels),
    *(
        kinds,
        paintings,
        seams,
        questions,
        training,
        samples,
        costs.pinning,
        icons,
        tracks,
        clipped,
        words,
        textures,
        emitters,
        blurs,
        zones,
        many_zones,
        geometry_growth,
        page,
        added_dots,
        cliffs,
        survey,
        label_growth,
        many_labels,
        ceilings,
        accuracy,
        costs.stages,
        costs.queueing,
        costs.startup,
        costs.growth,
        costs.large,
        costs.flat_memory,
    ),
]


def main() -> None:
    by_name = {benchmark.__name__: benchmark for benchmark in BENCHMARKS}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=", ".join(by_name))
    names = parser.parse_args().names or list(by_name)
    if unknown := set(names) - set(by_name):
        parser.error(f"no such benchmark: {', '.join(unknown)}")
    print(f"{sc.engine_info()}, {sc.engine_info('cpu')}, {sc.get_num_threads()} threads\n")
    for name in names:
        by_name[name]()


if __name__ == "__main__":
    main()
