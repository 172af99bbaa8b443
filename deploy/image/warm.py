"""Compile the kernels of every stage and method, and build matplotlib's list of fonts."""

import tempfile
from importlib import import_module
from pathlib import Path

import cghflow
from cghflow.evaluation.simulator.batch import write_batch
from cghflow.evaluation.simulator.parameters import SimulationParameters
from cghflow.pipeline.stages import PIPELINE
from cghflow.runtime.lifecycle import warm
from cghflow.segmentation.registry import METHODS

import_module("matplotlib.font_manager")
warm(PIPELINE, METHODS)
# Long chromosomes and a curved dye bias reach kernels that a service's own warm-up does not.
with tempfile.TemporaryDirectory() as folder:
    arrays = write_batch(Path(folder), SimulationParameters(arrays=1, condition="nonlinear"))
    cghflow.run(arrays, methods=METHODS)
