import numpy as np
import pytest

from wordscope.core import InputError
from wordscope.core.training.settings import TrainingSettings


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("dim", 0),
        ("dim", 2.5),
        ("dim", "5"),
        ("rate", np.nan),
        ("weighting", "x"),
        ("weighting", ["flat"]),
        ("log", "no"),
        ("size", 3),
    ],
)
def test_invalid_setting_is_named_in_error(name, value):
    with pytest.raises(InputError, match=name):
        TrainingSettings.validate_values(**{name: value})


def test_error_states_value_and_bounds():
    with pytest.raises(InputError, match=r"^dim must be an integer from 1 to 2,000, not 0\.$"):
        TrainingSettings(dim=0)


def test_values_are_cast_to_declared_types():
    values = TrainingSettings.validate_values(dim=np.int64(5), window=3.0, rate=None)
    assert repr(values) == "{'dim': 5, 'window': 3}"
