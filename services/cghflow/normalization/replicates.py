"""Several hybridizations of one sample, such as a dye swap, made into one profile."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from cghflow.model.arrays import Floats, Integers, Strings
from cghflow.model.chromosomes import run_bounds
from cghflow.model.errors import InputError
from cghflow.model.findings import Finding
from cghflow.model.profile import Profile
from cghflow.normalization.spot_groups import SpotGroups
from cghflow.numerics.quick_segments import probe_levels, quick_segments

_REAL_CHANGE = 0.2
"""Weaker levels may be waves, and those rightly change sign with the dyes."""
_LEAST_CHANGED = 10


def combine(
    arrays: Sequence[tuple[Strings, Profile]], labels: Sequence[str]
) -> tuple[Strings, Profile, tuple[Finding, ...]]:
    """The mean of the arrays at every probe that any of them has."""
    names = pa.concat_arrays([probe.cast(pa.large_string()) for probe, _ in arrays])
    profiles = [profile for _, profile in arrays]
    groups = SpotGroups.of(
        names,
        np.concatenate([profile.chromosome for profile in profiles]),
        np.concatenate([profile.position for profile in profiles]),
    )
    table = np.full((len(arrays), groups.probes), np.nan)
    array = np.repeat(np.arange(len(arrays)), [profile.log2.size for profile in profiles])
    values = np.concatenate([profile.log2 for profile in profiles])
    table[array[groups.order], groups.per_spot(np.arange(groups.probes))] = values[groups.order]

    findings = []
    for row, label in zip(table[1:], labels[1:], strict=True):
        both = np.isfinite(table[0] + row)
        if both.sum() < min(np.isfinite(row).sum(), np.isfinite(table[0]).sum()) / 2:
            raise InputError(
                f"{labels[0]} and {label} share few probes, so they are no replicates. "
                "Combine only arrays of one design."
            )
        # Each ridge may have followed another level, and a probe may be on one array only.
        row -= np.median((row - table[0])[both])
        if _opposed(table[0, both], row[both], run_bounds(groups.chromosome[both])):
            message = (
                f"{labels[0]} and {label} disagree in sign: what one gains the other loses, so "
                "their mean hides real changes. Check the test dye given for each."
            )
            findings.append(Finding("replicates_disagree", "fail", message))
    variables = {
        name: np.concatenate([each.variables()[name] for each in profiles])
        for name in profiles[0].variables()
        if all(name in each.variables() for each in profiles)
    }
    profile = groups.profile(np.nanmean(table, axis=0), variables)
    return groups.names(names).cast(arrays[0][0].type), profile, tuple(findings)


def _opposed(first: Floats, second: Floats, bounds: Integers) -> bool:
    one, other = (
        probe_levels(quick_segments(log2 - np.median(log2), bounds)) for log2 in (first, second)
    )
    changed = np.minimum(np.abs(one), np.abs(other)) > _REAL_CHANGE
    return bool(changed.sum() >= _LEAST_CHANGED and np.sum(one[changed] * other[changed]) < 0)
