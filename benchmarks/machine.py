"""One card through the simpy machine and its operator, against a plain numpy loop with no clock."""

import time

import numpy as np
from threadpoolctl import threadpool_limits

from markone import Machine, load_spec
from markone.cards.figures import letter_deck
from markone.machine.operator import Operator

DECK, SPEC = letter_deck("EX", copies=500, shift_cells=5, turn_degrees=60), load_spec("mark-i")


def through_the_machine() -> tuple[float, np.ndarray]:
    machine = Machine(SPEC, DECK.labels)
    start = time.process_time()
    Operator(machine, DECK, shuffles=False).run(len(DECK))
    return time.process_time() - start, machine.positions / 10_000


def through_a_plain_loop() -> tuple[float, np.ndarray]:
    board = Machine(SPEC, DECK.labels).cabinet.plugboard
    wiring, steps = np.zeros((512, 400)), np.zeros(512)
    np.add.at(wiring, (np.arange(512), board.cells[0]), board.signs[0])
    start = time.process_time()
    for light, answer in zip(DECK.light, DECK.answers, strict=True):
        active, target = wiring @ (light.ravel() >= 128) >= 2, 2 * answer - 1
        if target * (steps @ active) <= 0:
            steps = np.clip(steps + target * active, -20, 20)
    return time.process_time() - start, steps


if __name__ == "__main__":
    with threadpool_limits(1):
        runs = [(through_the_machine(), through_a_plain_loop()) for _ in range(7)]
    assert np.array_equal(runs[0][0][1], runs[0][1][1]), "the two must learn the same values"
    machine_us, plain_us = (min(run[side][0] for run in runs) / len(DECK) * 1e6 for side in (0, 1))
    print(f"a card: machine {machine_us:.0f} us, plain loop {plain_us:.0f} us")
    print(f"card ratio: {machine_us / plain_us:.1f} (target: at most 5)")
