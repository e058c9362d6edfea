import numpy as np
import pytest

from markone import InputError
from markone.core.plugboard import draw_plugboard
from markone.core.source_sets import SourceSets
from markone.core.streams import member_seeds


def fan_outs(board):
    return np.array([np.bincount(cells.ravel(), minlength=400) for cells in board.cells])


@pytest.mark.parametrize(("units", "limit"), [(512, 40), (512, 26), (800, 40)])
def test_no_cell_feeds_more_wires_than_its_limit(units, limit):
    seeds = member_seeds(1, 0, 20)
    assert fan_outs(draw_plugboard(seeds, 400, units, 10, 10)).max() > limit
    board = draw_plugboard(seeds, 400, units, 10, 10, limit)
    assert fan_outs(board).max() == limit
    assert np.array_equal(draw_plugboard(seeds[13:14], 400, units, 10, 10, limit).cells[0], board.cells[13])


def test_wires_fall_evenly_and_independently():
    counts = fan_outs(draw_plugboard(member_seeds(1, 0, 100), 400, 512, 10, 10))
    assert counts.var() == pytest.approx(25.6 * 399 / 400, rel=0.03)
    assert counts.mean(axis=0).std() == pytest.approx((25.6 / 100) ** 0.5, rel=0.15)


@pytest.mark.parametrize(("excitatory", "inhibitory", "cards", "shared"), [(3, 1, 70, True), (190, 4, 3, False)])
def test_excess_equals_a_matrix_product(excitatory, inhibitory, cards, shared):
    board = draw_plugboard(member_seeds(5, 0, 6), 30, 50, excitatory, inhibitory)
    lit = np.random.RandomState(0).rand(1 if shared else 6, cards, 30) < 0.8
    matrices = np.zeros((6, 30, 50), int)
    machine, _, unit = np.indices(board.cells.shape)
    np.add.at(matrices, (machine, board.cells, unit), board.signs)
    assert np.array_equal(board.excess(lit), lit @ matrices)


@pytest.mark.parametrize(("reach", "limit"), [(0, 40), (1, 40), (3, 40), (3, 27), (2, np.inf)])
def test_local_wires_stay_within_their_reach_and_the_fan_out(reach, limit):
    seeds = member_seeds(1, 0, 5)
    board = draw_plugboard(seeds, 400, 512, 10, 10, limit, reach)
    for place in np.divmod(board.cells, 20):
        assert np.ptp(place, axis=1).max() == 2 * reach
        assert (place.min(), place.max()) == (0, 19)
    assert fan_outs(board).max() <= limit
    assert np.array_equal(draw_plugboard(seeds[3:4], 400, 512, 10, 10, limit, reach).cells[0], board.cells[3])


def test_local_wires_fall_as_a_uniform_centre_and_a_uniform_place_in_its_field_give():
    expected = np.zeros(20)
    for centre in range(20):
        field = range(max(centre - 3, 0), min(centre + 3, 19) + 1)
        expected[field] += 1 / 20 / len(field)
    counts = fan_outs(draw_plugboard(member_seeds(1, 0, 100), 400, 512, 10, 10, np.inf, 3)).reshape(-1, 20, 20)
    for axis in (1, 2):
        shares = counts.sum(axis=axis) / 10_240
        assert (np.abs(shares.mean(axis=0) - expected) < 4 * shares.std(axis=0) / 10).all()


def test_local_wiring_that_cannot_be_found_is_refused():
    with pytest.raises(InputError, match="no wiring was found"):
        draw_plugboard(member_seeds(1, 0, 1), 16, 20, 2, 0, 3, 0)


def test_source_sets_need_not_be_neighbours():
    sets = SourceSets(np.array([1, 0, 2, 0, 1]))
    assert sets.total(np.array([1, 10, 100, 1000, 10_000])).tolist() == [1010, 10_001, 100]
    assert sets.spread(np.array([7, 8, 9])).tolist() == [8, 7, 9, 7, 8]
