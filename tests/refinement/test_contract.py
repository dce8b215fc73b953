"""What holds for every method."""

import pickle
import tracemalloc

import numpy as np
import pytest

import wordspectra as ws
from wordspectra.formats.container import write_container
from wordspectra.refinement.maps import fit, load_map
from wordspectra.refinement.settings import METHODS

WINDOW = {"start": 20, "length": 150}
CASES = [{"method": method} for method in METHODS]
CASES += [{"method": "lle", "neighbors": count} for count in (10, 100)]  # its other two solvers


@pytest.fixture(params=CASES, ids=lambda case: "-".join(map(str, case.values())))
def options(request):
    return WINDOW | request.param


@pytest.fixture
def matrix(make_matrix):
    return make_matrix(700, 12)


@pytest.mark.parametrize("dim", [None, 5])
def test_shape_and_type(matrix, options, dim):
    matrix.flags.writeable = False
    fitted = fit(matrix, **options, dim=dim)
    result = fitted.transform(matrix)
    assert (result.shape, result.dtype) == ((700, dim or 12), np.float32)
    assert np.linalg.matrix_rank(result) >= (dim or 10)
    assert fitted.transform(matrix[:0]).shape == (0, dim or 12)


def test_only_the_window_is_learnt_from_and_rows_map_alone(matrix, options):
    whole = fit(matrix, **options).transform(matrix)
    alone = fit(matrix[:170], **options).transform(matrix[500:501])
    assert alone[0] == pytest.approx(whole[500], abs=1e-5)


def test_threads_change_nothing(matrix, options):
    one, three = (fit(matrix, **options, threads=n).transform(matrix, threads=n) for n in (1, 3))
    assert one.tobytes() == three.tobytes()


def test_a_saved_or_copied_map_does_the_same(matrix, options, tmp_path):
    fitted = fit(matrix, **options)
    fitted.save(tmp_path / "map")
    for copy in (load_map(tmp_path / "map"), pickle.loads(pickle.dumps(fitted))):
        assert np.array_equal(copy.transform(matrix), fitted.transform(matrix))
    with pytest.raises(ws.WordspectraError, match="12 dimensions, not 11"):
        fitted.transform(matrix[:, 1:])


def test_a_map_with_a_short_array_is_refused(matrix, options, tmp_path):
    fitted = fit(matrix, **options)
    for name, array in fitted.arrays.items():
        arrays = {**fitted.arrays, name: array[1:]}
        write_container(tmp_path / "map", "map", 1, {"settings": fitted.settings}, arrays)
        with pytest.raises(ws.WordspectraError, match="damaged"):
            load_map(tmp_path / "map")


def test_zero_and_duplicate_rows(matrix, options):
    matrix[[30, 600]] = 0
    matrix[40:46] = matrix[650]
    result = fit(matrix, **options).transform(matrix)
    assert np.isfinite(result).all()
    assert not result[[30, 600]].any()
    assert result[40:46] == pytest.approx(np.tile(result[650], (6, 1)), abs=1e-5)


@pytest.mark.parametrize("row", [30, 600])
@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_values_that_are_not_finite_are_refused(matrix, options, row, value):
    matrix[row, 3] = value
    with pytest.raises(ws.WordspectraError, match="NaN or infinity"):
        fit(matrix, **options).transform(matrix)


def test_memory_beyond_the_result_is_bounded(matrix, options):
    fitted = fit(matrix, **options)
    fitted.transform(matrix)
    many = np.tile(matrix, (60, 1))
    tracemalloc.start()
    result = fitted.transform(many, threads=1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak - result.nbytes < 6e6  # a float for each word and window row would be 25e6
