"""The protos, the stored form and the keys agree with the types that they stand for."""

import numpy as np
import pyarrow as pa
import pytest

from cghflow.cohort.parameters import CohortParameters
from cghflow.model import codec
from cghflow.model.analysis import AnnotatedCall, GeneValues
from cghflow.model.errors import InputError
from cghflow.model.fit import Call, Sexes
from cghflow.model.profile import Panel, Profile
from cghflow.model.quality import Metric, Quality
from cghflow.model.raw import Source, Spots
from cghflow.model.sample import Sample
from cghflow.pipeline.options import options_of
from cghflow.pipeline.parameters import Parameters
from cghflow.runtime.store import Keys
from cghflow.v1 import parameters_pb2, sample_pb2


@pytest.mark.parametrize("kind", [Parameters, CohortParameters])
def test_every_parameter_has_a_field_of_its_shape(kind):
    fields = getattr(parameters_pb2, kind.__name__).DESCRIPTOR.fields
    assert {field.name: field.is_repeated for field in fields} == {
        name: option.shape != "one" for name, option in options_of(kind).items()
    }
    assert all(field.has_presence for field in fields if not field.is_repeated)


@pytest.mark.parametrize(
    ("message", "kinds", "left_out"),
    [
        ("Call", [Call, AnnotatedCall], set()),
        ("Gene", [GeneValues], set()),
        ("Sexes", [Sexes], set()),
        ("Quality", [Quality], set()),
        ("Metric", [Metric], set()),
        ("Source", [Source], {"files"}),
        ("Probes", [Spots], {"source", "probe"}),
    ],
)
def test_a_stage_service_drops_no_field_of_the_model(message, kinds, left_out):
    fields = {name for kind in kinds for name in kind.__struct_fields__}
    assert fields - set(getattr(sample_pb2, message).DESCRIPTOR.fields_by_name) == left_out


def test_the_stored_form_keeps_values_types_and_shapes():
    codes, places = np.array([1, 23], np.int32), np.array([5, 2**40])
    sample = Sample(
        name="é", probe=pa.array(["x", "a", ""])[1:], profile=Profile(codes, places, np.ones(2))
    )
    copy = codec.decode(codec.encode(sample), Sample)
    assert (copy.name, copy.probe.to_pylist()) == ("é", ["a", ""])
    assert copy.profile.chromosome.dtype == np.int32 and copy.profile.log2.flags.writeable
    panel = Panel(("a", "b", "c"), codes, places, np.array([[1, np.nan], [3, 4], [5, 6]]))
    np.testing.assert_array_equal(codec.decode(codec.encode(panel), Panel).log2, panel.log2)
    with pytest.raises(ValueError, match="no Panel"):
        codec.decode(codec.encode(sample), Panel)


def test_a_later_stored_form_is_refused(monkeypatch):
    with monkeypatch.context() as later:
        later.setattr(codec, "FORMAT_VERSION", codec.FORMAT_VERSION + 1)
        data = codec.encode(Sexes())
    with pytest.raises(ValueError, match="later release"):
        codec.decode(data, Sexes)


@pytest.mark.parametrize("project", ["", "..", "a/b", "A", "_incoming", "format.txt", "a\n"])
def test_a_project_name_cannot_leave_its_prefix(project):
    with pytest.raises(InputError):
        Keys(project)
