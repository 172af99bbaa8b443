"""Small simulated arrays on hg19, as a table of log2 ratios."""

import numpy as np
import pandas as pd

from tests.cohort.simulated import HG19


def write_arrays(path, events_by_name):
    """Events are (chromosome, start, end, log2). Two probes of chromosome 2 share a position."""
    rng = np.random.default_rng(4)
    places = [
        (code, position)
        for code, length in HG19.lengths.items()
        for position in range(1, length, 300_000)
    ]
    table = pd.DataFrame(sorted([*places, (2, 300_001)]), columns=["chromosome", "position"])
    for name, events in events_by_name.items():
        table[name] = rng.normal(0, 0.1, len(table))
        for code, start, end, log2 in events:
            table.loc[(table.chromosome == code) & table.position.between(start, end), name] += log2
    table.round(4).to_csv(path, sep="\t", index_label="probe")
    return path
