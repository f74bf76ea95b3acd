import pytest

from tests.fuzzing import TARGETS, trial


@pytest.mark.parametrize("name", TARGETS)
def test_damaged_input_is_read_or_refused_with_a_message(name):
    for seed in range(200):
        trial(name, seed)
