"""Real tumours through the whole analysis, as measured and with their ratios turned round."""

from msgspec.structs import replace

from cghflow.centralization.parameters import CentralizationParameters
from cghflow.centralization.stage import centralize
from cghflow.ingestion.parameters import IngestionParameters
from cghflow.ingestion.stage import ingest
from cghflow.model.files import InputFile
from cghflow.normalization.parameters import NormalizationParameters
from cghflow.normalization.stage import normalize
from cghflow.segmentation.parameters import SegmentationParameters
from cghflow.segmentation.stage import call, segment
from tests.annotation.cases import analyse, codes
from tests.support import shared


def suspected_swaps(path, **options):
    """The samples of a file, those suspected as they are, and those suspected when mirrored."""

    def suspected(sample, sign):
        profile = replace(sample.profile, log2=sign * sample.profile.log2)
        centred = centralize(replace(sample, profile=profile), CentralizationParameters())
        defaults = SegmentationParameters()
        fit = call(centred, segment(centred, "strata", defaults), defaults)
        return "possible_dye_swap" in codes(analyse(centred, fit))

    raws = ingest((InputFile.at(shared(f"data/{path}")),), IngestionParameters(**options))
    samples = [normalize(raw, NormalizationParameters()) for raw in raws]
    return len(samples), *(sum(suspected(each, sign) for each in samples) for sign in (1, -1))
