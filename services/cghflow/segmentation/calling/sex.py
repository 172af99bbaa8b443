"""The sexes of sample and reference, and what X and Y should then look like."""

import numpy as np
from msgspec import Struct

from cghflow.model.arrays import Codes, Flags, Floats, Integers
from cghflow.model.chromosomes import X, Y
from cghflow.model.findings import Finding
from cghflow.model.fit import Segments, Sex, Sexes
from cghflow.model.genome import Genome
from cghflow.model.profile import Profile
from cghflow.numerics.spread import derivative_spread

# Two X against one is 1 in log2, but real arrays show from about 0.3.
_LEAST_X_SHIFT = 0.25
_SURE_X_SHIFT = 0.55
_USUAL_X_SHIFT = 0.85
_MOST_X_SHIFT = 1.25
# In every human build, the pseudoautosomal regions lie within these distances of X's ends.
_PAR1_BASES = 2_800_000
_PAR2_BASES = 400_000
# Xq21.3, in every build. Its near copy on Y draws many of its probes towards 0.
_TRANSPOSED = (87_500_000, 93_500_000)


class Expectation(Struct, frozen=True):
    """What normal cells of the sample would give, probe by probe."""

    log2: Floats
    copies: Codes
    below: Floats
    above: Floats
    """How far normal cells may lie from `log2`: without limit on Y, unless both DNAs have one."""


class _Evidence(Struct, frozen=True):
    sample: Sex | None = None
    reference: Sex | None = None
    matched: bool = False
    """The two look alike, whichever sex that is."""
    x_alone: float = 0.0
    """The level of X, where there are no Y probes to confirm a mismatch."""
    hint: bool = False
    """Enough to go by, but no ground to doubt a declaration."""


def infer_sexes(
    profile: Profile,
    genome: Genome | None,
    clear: Segments,
    sample: Sex | None,
    reference: Sex | None,
    sd: float,
) -> tuple[Sexes, tuple[Finding, ...]]:
    """A declared sex wins; the data fill in the rest."""
    seen = _evidence(profile, genome, clear, sd)
    inferred_sample, inferred_reference = seen.sample, seen.reference
    if seen.matched or seen.hint:
        inferred_sample = reference or seen.sample
        inferred_reference = sample or seen.reference
    findings = []
    conflicts = [
        f"the {role} is declared {declared} but looks {shown}"
        for role, declared, shown in (
            ("sample", sample, seen.sample),
            ("reference", reference, seen.reference),
        )
        if declared and shown and declared != shown and not seen.hint
    ]
    if seen.matched and sample and reference and sample != reference:
        conflicts.append(
            f"a {sample} sample on a {reference} reference is declared, but they look the same sex"
        )
    if conflicts:
        message = (
            f"By X and Y, {' and '.join(conflicts)}. The calls follow the declaration. "
            "Check for a sample mix-up or a swapped dye."
        )
        findings.append(Finding("sex_conflict", "review", message))
    elif seen.x_alone and not (sample and reference):
        message = (
            f"The level of X was read as a {seen.sample} sample on a {seen.reference} reference. "
            "Without Y probes, a gain or loss of the whole X looks the same: "
            "give --sex and --reference-sex to have it called."
        )
        weak = abs(seen.x_alone) < _SURE_X_SHIFT
        findings.append(Finding("sex_from_x_alone", "warning" if weak else "note", message))
    sexes = Sexes(
        sample=sample or inferred_sample,
        sample_source="declared" if sample else "inferred" if inferred_sample else "unknown",
        reference=reference or inferred_reference,
        reference_source=(
            "declared" if reference else "inferred" if inferred_reference else "unknown"
        ),
    )
    return sexes, tuple(findings)


def _evidence(profile: Profile, genome: Genome | None, clear: Segments, sd: float) -> _Evidence:
    specific = ~_pseudoautosomal(profile, genome)
    on_x = profile.log2[(profile.chromosome == X) & specific]
    on_y = profile.log2[(profile.chromosome == Y) & specific]
    if on_x.size < 5 or not (profile.chromosome < X).any():
        return _Evidence()
    x = float(np.median(on_x))
    level = abs(x) < _LEAST_X_SHIFT
    if on_y.size < 3:
        if level:
            return _Evidence(matched=True)
        if abs(x) < _SURE_X_SHIFT and _autosomes_share(x, profile, clear):
            return _Evidence()
        if x > 0:
            return _Evidence("female", "male", x_alone=x)
        return _Evidence("male", "female", x_alone=x)
    y = float(np.median(on_y))
    if (x > _LEAST_X_SHIFT and y < -0.4) or (x > 0.15 and y < -1):
        return _Evidence("female", "male")
    # No gain takes Y as high as the lack of one in the reference does.
    if (x < -_LEAST_X_SHIFT and y > 0.4) or y > 2:
        return _Evidence("male", "female")
    if x > _LEAST_X_SHIFT and y > 0.4:  # no difference of sex raises both
        return _Evidence("male", "male", hint=True)
    if y < -1.2:  # a male who lost Y, or a female who lost X
        return _Evidence(reference="male")
    if on_y.size >= 20 and derivative_spread(on_y) > 2 * sd:
        return _Evidence("female", "female", matched=level, hint=True)
    return _Evidence(matched=level)


def _autosomes_share(level: float, profile: Profile, clear: Segments) -> bool:
    """Whether much DNA elsewhere lies at this level, which then marks a change of one copy."""
    alike = (profile.chromosome[clear.bounds[:-1]] < X) & (np.abs(clear.mean - level) < 0.07)
    return bool(np.diff(clear.bounds)[alike].sum() >= 0.05 * profile.log2.size)


def expectation(
    profile: Profile, genome: Genome | None, clear: Segments, sexes: Sexes
) -> Expectation:
    """The `clear` segments show how far a difference of sex shifts X on this array."""
    on_x, on_y = profile.chromosome == X, profile.chromosome == Y
    log2, below = np.zeros(on_x.size), np.zeros(on_x.size)
    copies = np.full(on_x.size, 2, dtype=np.int32)
    copies[on_x] = 1 if sexes.sample == "male" else 2
    if "female" in (sexes.sample, sexes.reference):
        copies[on_y], below[on_y] = 0, np.inf
    else:
        # If both are female after all, Y shows background, which need not lie at 0.
        copies[on_y], below[on_y] = 1, 0.0 if sexes.sample else 0.4
    above = below.copy()
    shared = _pseudoautosomal(profile, genome)
    if sexes.sample and sexes.reference and sexes.sample != sexes.reference:
        sign = 1 if sexes.sample == "female" else -1
        of_x = on_x[clear.bounds[:-1]]
        log2[on_x] = sign * _x_shift(sign * clear.mean[of_x], np.diff(clear.bounds)[of_x])
        start, end = _TRANSPOSED
        twinned = on_x & (profile.position > start) & (profile.position < end)
        (below if sign > 0 else above)[twinned] = np.abs(log2[twinned]) + 0.2
        if genome is None:
            shared &= _nearer_zero(profile, shared, log2)
        elif _follows_the_rest(profile.log2[on_y], shared[on_y]):
            shared &= ~on_y
    elif genome is None:
        shared[:] = False
    log2[shared], copies[shared], below[shared], above[shared] = 0.0, 2, 0.0, 0.0
    return Expectation(log2, copies, below, above)


def _follows_the_rest(on_y: Floats, shared: Flags) -> bool:
    """Whether Y's pseudoautosomal probes lie with its others, and so see Y alone after all."""
    if shared.all() or not shared.any():
        return False
    rest = np.median(on_y[~shared])
    return bool(abs(np.median(on_y[shared]) - rest) < abs(rest) / 2)


def _x_shift(means: Floats, sizes: Integers) -> float:
    """The commonest level of X that a difference of sex could explain."""
    fits = (means >= _LEAST_X_SHIFT) & (means <= _MOST_X_SHIFT)
    if sizes[fits].sum() <= 0.2 * sizes.sum():
        return _USUAL_X_SHIFT
    levels = np.repeat(means[fits], sizes[fits])
    return float(np.quantile(levels, 0.5, method="lower"))


def _pseudoautosomal(profile: Profile, genome: Genome | None) -> Flags:
    """Without a build: the probes of X that may be pseudoautosomal."""
    shared = np.zeros(profile.log2.size, dtype=np.bool_)
    regions = genome.pseudoautosomal if genome else ()
    if genome is None and (on_x := profile.position[profile.chromosome == X]).size:
        end = int(on_x[-1])
        regions = ((X, 1, _PAR1_BASES), (X, end - _PAR2_BASES, end)) if end > 140e6 else ()
    for chromosome, start, end in regions:
        first, last = np.searchsorted(profile.chromosome, [chromosome, chromosome + 1])
        span = first + np.searchsorted(profile.position[first:last], [start, end + 1])
        shared[span[0] : span[1]] = True
    return shared


def _nearer_zero(profile: Profile, possible: Flags, shifted: Floats) -> Flags:
    """The tips of X, as far as they fit two copies in both DNAs better than the shift of X."""
    tips = np.zeros(possible.size, dtype=np.bool_)
    probes = np.flatnonzero(possible)
    on_p = profile.position[probes] <= _PAR1_BASES
    for inward in (probes[on_p], probes[~on_p][::-1]):
        values = profile.log2[inward]
        gain = np.cumsum(np.append(0, np.abs(values - shifted[inward]) - np.abs(values)))
        tips[inward[: gain.argmax()]] = True
    return tips
