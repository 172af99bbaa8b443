"""The short form of an ISCN microarray result."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import groupby

from cghflow.model.chromosomes import NAMES, X, Y
from cghflow.model.fit import Call
from cghflow.reporting.exports.subject import NotExportable, Subject

# A copy number further than this from a whole number is written as a range.
_TOLERANCE = 0.35


def iscn_files(subject: Subject) -> dict[str, bytes]:
    return {"iscn.txt": f"{iscn_string(subject)}\n".encode()}


def iscn_string(subject: Subject) -> str:
    genome, calls = subject.build(), subject.calls()
    if subject.analysis.quality.verdict == "fail":
        raise NotExportable("the array failed QC, which the string could not show. Repeat it")
    if not all(each.cytoband for each in calls):
        raise NotExportable(f"{genome.name} has no bands. Add them with `cghflow reference add`")
    model = subject.analysis.fit.model
    baseline = model.copies_at_zero if model and model.sure else 2
    normal = _normal_copies(subject, baseline) if not model or model.sure else {}
    per_chromosome = Counter(each.call.chromosome for each in calls)
    whole: dict[int, str] = {} if calls else normal
    parts = []
    for each in calls:
        call = each.call
        if call.extent == "chromosome" and per_chromosome[call.chromosome] == 1:
            whole[call.chromosome] = _copies(call, baseline)
        else:
            bands = each.cytoband.replace("-", "")
            parts.append(
                (call.chromosome, f"{bands}({call.start}_{call.end}){_copies(call, baseline)}")
            )
    if calls and whole.keys() & {X, Y}:  # XXY is (X)x2,(Y)x1
        whole |= {code: normal[code] for code in normal.keys() & {X, Y} - per_chromosome.keys()}
    if not parts and not whole:
        raise NotExportable("it needs the sample's sex. Analyse the sample with --sex")
    prefix = f"arr[{genome.assembly or genome.name}] " if parts else "arr"
    if calls and baseline != 2:  # or what is not listed would be read as two copies
        prefix = f"{prefix.rstrip()}<{baseline}n> "
    alike = defaultdict(list)
    for code in sorted(whole, key=_rank):
        alike[whole[code]].append(code)
    parts += [(codes[0], f"({_listed(codes)}){copies}") for copies, codes in alike.items()]
    return prefix + ",".join(text for _, text in sorted(parts, key=lambda part: _rank(part[0])))


def _rank(chromosome: int) -> tuple[bool, int]:
    """The sex chromosomes come first."""
    return chromosome < X, chromosome


def _normal_copies(subject: Subject, baseline: int) -> dict[int, str]:
    """Only of what the array shows: its chromosomes, and X and Y if the sex is known."""
    sex = subject.analysis.fit.sexes.sample
    copies = dict.fromkeys(range(1, X), f"x{baseline}")
    if any(s.chromosome == X and s.copy_number is None for s in subject.analysis.fit.states):
        sex = None
    if sex == "female":
        copies[X] = f"x{baseline}"
    elif sex == "male" and baseline % 2 == 0:
        copies |= dict.fromkeys((X, Y), f"x{baseline // 2}")
    present = subject.profile.chromosome[subject.profile.bounds()[:-1]].tolist()
    return {code: copies[code] for code in present if code in copies}


def _listed(codes: Iterable[int]) -> str:
    """`X,1-22` or `4,6,7`."""
    names = []
    for _, items in groupby(enumerate(codes), lambda item: item[1] - item[0]):
        run = [NAMES[code] for _, code in items]
        names += [f"{run[0]}-{run[-1]}"] if len(run) > 2 else run
    return ",".join(names)


def _copies(call: Call, baseline: int) -> str:
    if call.call == "amplification":
        return "amp"
    if call.call == "deep_deletion":
        return "x0"
    if call.copy_number is None:
        return call.call
    step = 1 if call.call == "gain" else -1
    # The nearest whole number on the call's side of the baseline.
    least = step * (math.floor(step * call.expected_copies * baseline / 2) + 1)
    if call.cell_fraction is not None:
        return f"x{least}[{round(call.cell_fraction, 2):g}]"
    nearest = round(call.copy_number)
    if step * (nearest - least) >= 0 and abs(call.copy_number - nearest) <= _TOLERANCE:
        return f"x{nearest}"
    counts = {math.floor(call.copy_number), math.ceil(call.copy_number)}
    return "x" + "~".join(map(str, sorted(counts)))
