import pytest
from grpc import StatusCode

from cghflow.model.errors import InputError, ServerError
from cghflow.runtime.kafka.publisher import Publisher
from cghflow.runtime.retry import may_pass, persist
from cghflow.runtime.settings import KafkaSettings
from tests.harness.processes import free_port

AWAY = ServerError(StatusCode.UNAVAILABLE, "away")


def pauses_until_it_ends(*faults, **policy):
    pauses, left = [], list(faults)

    def attempt():
        if left:
            raise left.pop(0)

    try:
        persist(attempt, clock=lambda: sum(pauses), sleep=pauses.append, first_pause=1, **policy)
    except Exception as error:
        return pauses, error
    return pauses, None


def test_pauses_double_up_to_the_longest():
    assert pauses_until_it_ends(*[AWAY, OSError()] * 2, longest_pause=5) == ([1, 2, 4, 5], None)


@pytest.mark.parametrize("limit", [{"tries": 4}, {"seconds": 3}])
def test_the_last_fault_is_raised_at_the_limit(limit):
    assert pauses_until_it_ends(*[AWAY] * 9, **limit) == ([1, 1, 1], AWAY)


@pytest.mark.parametrize(
    "fault", [InputError("bad"), KeyError(), ServerError(StatusCode.PERMISSION_DENIED, "no")]
)
def test_a_permanent_fault_is_not_tried_again(fault):
    assert pauses_until_it_ends(AWAY, fault) == ([1], fault)


def test_a_missing_certificate_is_permanent_and_an_absent_broker_is_not(tmp_path):
    absent = f"127.0.0.1:{free_port()}"
    for authority, passing in ((tmp_path / "absent.pem", False), (None, True)):
        with pytest.raises(ServerError, match="Cannot use Kafka") as raised:
            Publisher(KafkaSettings(kafka_brokers=absent, kafka_ca=authority))
        assert may_pass(raised.value) is passing
