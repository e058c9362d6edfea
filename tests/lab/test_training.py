import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import markone
from tests.cards.pictures import write_scribbles
from tests.contract.helpers import write_letters, write_shapes


@pytest.fixture
def letters(tmp_path):
    return write_letters(tmp_path / "letters")


def share_right(cli, taught, fresh, *options):
    trained = cli("train", taught, "--save", "m.markone", "--force", "--json", *options).json
    answers = cli("classify", "m.markone", fresh, "--json").json
    return np.mean([Path(answer["file"]).parent.name == answer["label"] for answer in answers]), trained


def split(source, labels, held_out, target):
    for label in labels:
        for file in sorted((source / label).iterdir()):
            folder = target / ("fresh" if held_out(file) else "taught") / label
            folder.mkdir(parents=True, exist_ok=True)
            shutil.copy(file, folder)
    return target / "taught", target / "fresh"


def test_train_reports_what_the_contract_names(cli, letters):
    result = cli("train", letters, "--save", "m.markone", "--passes", 4, "--json").json
    assert (result["labels"], result["accuracy"], result["chance"], result["framing"]) == (["E", "X"], 1, 0.5, "fit")
    assert result["held_out_accuracy"] > 0.9
    assert len(result["errors_per_pass"]) == 4
    assert result["machine_seconds"] == 4 * 16 * 4 + 0.5 * sum(result["errors_per_pass"])


def test_the_api_look_and_classify_agree(cli, letters):
    cli("train", letters, "--save", "m.markone", "--framing", "fixed")
    machine, file = markone.Machine.load("m.markone"), letters / "X" / "3.png"
    machine.show(markone.load_card(file))
    machine.settle()
    assert cli("classify", "m.markone", file, "--json").json == [{"file": str(file), "label": "X"}]
    assert machine.response == "X"
    retina = cli("look", file, "--framing", "fixed", "--json").json[0]["retina"]
    assert [[cell == "1" for cell in row] for row in retina] == machine.lit.tolist()
    assert retina != cli("look", file, "--json").json[0]["retina"]


@pytest.mark.parametrize("copies", [1, 3])
def test_cross_validation_sees_through_learning_by_heart(cli, tmp_path, copies):
    random = np.random.RandomState(1)
    for number in range(60):
        (folder := tmp_path / "dots" / "ab"[number % 2]).mkdir(parents=True, exist_ok=True)
        Image.fromarray((random.rand(10, 10) < 0.3).repeat(2, 0).repeat(2, 1)).save(folder / f"{number}.png")
        for copy in range(1, copies):
            shutil.copy(folder / f"{number}.png", folder / f"{number} copy {copy}.png")
    result = cli("train", "dots", "--json").json
    assert result["accuracy"] > 0.95
    assert result["held_out_accuracy"] < 0.7
    assert "by heart" in result["advice"]


@pytest.mark.slow
@pytest.mark.parametrize("pixels", [20, 160])
@pytest.mark.parametrize("task", ["position", "size"])
def test_a_task_about_position_or_size_needs_no_option(cli, tmp_path, task, pixels):
    random = np.random.RandomState(3)

    def cards(name):
        if task == "position":
            ranges = {"left": ((3, 3, 3), (7, 17, 3)), "right": ((13, 3, 3), (17, 17, 3))}
        else:
            ranges = {"big": ((9, 9, 6), (11, 11, 8)), "small": ((9, 9, 2), (11, 11, 3))}
        boxes = {label: random.uniform(low, high, (40, 3)) for label, (low, high) in ranges.items()}
        return write_shapes(tmp_path / name, boxes, "rectangle" if task == "position" else "ellipse", pixels)

    right, trained = share_right(cli, cards("taught"), cards("fresh"))
    print(task, pixels, right)
    assert right >= 0.95
    assert trained["framing"] == markone.Machine.load("m.markone").framing


@pytest.mark.slow
def test_handwritten_digits_of_other_writers(cli, shared, tmp_path):
    scores = []
    for pair in ("01", "38", "49", "27", "56"):
        folders = split(
            shared / "data/scanned_digits", pair, lambda file: int(file.name[1:3]) % 3 == 0, tmp_path / pair
        )
        scores.append(share_right(cli, *folders)[0])
    print("digit pairs", np.round(scores, 3), np.mean(scores))
    assert np.mean(scores) >= 0.90


@pytest.mark.slow
def test_drawn_ellipses_against_triangles(cli, shared, tmp_path):
    scores = []
    for seed in range(20):
        random = np.random.RandomState(seed)
        labels, target = ("ellipse", "triangle"), tmp_path / str(seed)
        folders = split(shared / "data/drawn_shapes", labels, lambda _, draw=random.rand: draw() < 1 / 3, target)
        scores.append(share_right(cli, *folders, "--seed", seed)[0])
    print("ellipse against triangle", np.mean(scores))
    assert np.mean(scores) >= 0.82


@pytest.mark.slow
def test_ten_digits_are_beyond_the_machine_and_the_advice_helps(cli, shared):
    plain = cli("train", shared / "data/scanned_digits", "--json")
    assert "beyond 512 knobs" in plain.err
    options = plain.json["advice"].split("was: ")[1].removesuffix(".").split()
    bigger = cli("train", shared / "data/scanned_digits", "--json", *options)
    assert bigger.json["held_out_accuracy"] > plain.json["held_out_accuracy"] + 0.15


@pytest.mark.parametrize("labels", ["ab", "ba"])
def test_spontaneous_training_names_its_answers_afterwards(cli, tmp_path, labels):
    boxes = {label: [(x, y, 3) for y in (9, 10, 11)] for label, x in zip(labels, (4, 16), strict=True)}
    folder = write_shapes(tmp_path / "sides", boxes, "rectangle", 20)
    settings = ["training.mode=spontaneous", "training.reinforcement=gamma", "association.inhibitory=1"]
    settings += ["association.excitatory=3"]
    scores = [
        share_right(cli, folder, folder, "--framing=fixed", f"--seed={seed}", *(f"--set={each}" for each in settings))
        for seed in range(4)
    ]
    assert all(right == trained["accuracy"] >= 0.5 for right, trained in scores)
    assert max(right for right, _ in scores) == 1


def test_labels_stay_text_in_the_terminal(cli, tmp_path):
    labels = {"[red]": "E", "=1+1": "X", "$x^$": "O", "Ж 字": "T"}
    folder = write_letters(tmp_path / "[bold]cards", labels, count=3)
    table = cli("train", folder, "--save", "m.markone").out
    answers = cli("classify", "m.markone", folder).out
    for label in labels:
        assert table.count(label) == 2
        assert f"0.png: {label}\n" in answers


def test_one_card_a_label_trains_and_claims_no_estimate(cli, tmp_path):
    folder = write_letters(tmp_path / "few", {letter: letter for letter in "ABCDEFGHIJKL"}, count=1)
    result = cli("train", folder, "--json").json
    assert (result["accuracy"], result["held_out_accuracy"], result["framing"]) == (1, None, "fit")
    assert "needs two cards" in cli("train", folder).out


@pytest.mark.parametrize("copies", [1, 4])
def test_one_picture_a_label_is_enough_for_a_task_about_position(cli, tmp_path, copies):
    boxes = {"left": [(4, 10, 3)] * copies, "right": [(16, 10, 3)] * copies}
    result = cli("train", write_shapes(tmp_path / "sides", boxes, "rectangle", 100), "--json").json
    assert (result["framing"], result["accuracy"]) == ("fixed", 1)


def test_a_label_with_one_card_is_not_passed_off_as_tested(cli, letters):
    write_letters(letters, {"O": "O"}, count=1)
    assert "only one card: O." in cli("train", letters).err
    shutil.rmtree(letters / "X")
    assert cli("train", letters, "--json").json["held_out_accuracy"] is None


def test_a_blank_card_gets_no_answer_and_a_remark(cli, letters):
    cli("train", letters, "--save", "m.markone")
    Image.new("L", (50, 50), 200).save("empty.png")
    result = cli("classify", "m.markone", "empty.png", "--json")
    assert result.json == [{"file": "empty.png", "label": None}]
    assert "blank" in result.err


def test_a_file_is_replaced_only_with_force(cli, letters):
    Path("m.markone").write_text("precious")
    refused = cli("train", letters, "--save", "m.markone")
    assert (refused.code, Path("m.markone").read_text()) == (2, "precious")
    assert cli("train", letters, "--save", "m.markone", "--force").code == 0
    assert markone.Machine.load("m.markone").labels == ["E", "X"]


def test_an_unwritable_file_is_found_before_any_training(cli, letters):
    refused = cli("train", letters, "--save", letters / "E" / "0.png" / "m.markone")
    assert refused.code == 2
    assert refused.err.startswith("markone: cannot write")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["train", "nowhere"], "nowhere"),
        (["train", "letters", "--set", "retina.sides=3"], "did you mean 'retina.side'"),
        (["train", "letters", "--set", "retina.side"], "KEY=VALUE"),
        (["train", "letters", "--spec", "idael"], "did you mean 'ideal'"),
        (["train", "letters", "--set", "response.coding=one-each", "--set", "response.units=1"], "too many"),
        (["classify", "letters/E/0.png", "letters"], "not a markone file"),
        (["look", "missing.png"], "missing.png"),
    ],
)
def test_bad_input_exits_2_with_its_cause(cli, letters, arguments, message):
    result = cli(*arguments)
    assert (result.code, result.out) == (2, "")
    assert message in result.err


def test_cross_validation_sees_through_near_copies(cli):
    for alteration in ("exact", "turned", "smaller"):
        write_scribbles(Path("cards"), range(24), alteration, f" {alteration}")
    result = cli("train", "cards", "--json")
    assert result.json["accuracy"] > 0.95
    assert result.json["held_out_accuracy"] < 0.75
    assert "48 cards are copies" in result.err
    advice = result.json["advice"]
    assert advice.index("--contact-sheet") < advice.index("by heart")


def test_copies_of_one_picture_give_no_estimate(cli):
    for alteration in ("exact", "saved again"):
        for copy in range(2):
            write_scribbles(Path("cards"), range(2), alteration, f" {alteration} {copy}")
    result = cli("train", "cards", "--json").json
    assert (result["accuracy"], result["held_out_accuracy"], result["held_out_by"]) == (1, None, None)
    assert "test" not in cli("train", "cards").out.lower()


def write_sides(folder, rows):
    boxes = {"left": [(4, y, 3) for y in rows], "right": [(16, y, 3) for y in rows]}
    return write_shapes(folder, boxes, "rectangle", 100)


def test_the_test_folder_is_scored_but_neither_taught_nor_used_to_choose(cli):
    write_sides(Path("cards/train"), range(4, 17, 2))
    alone = cli("train", "cards/train", "--save", "alone.markone", "--json").json
    write_sides(Path("cards/Validation"), [7, 11])
    test = write_sides(Path("cards/test"), [5, 9, 13])
    (test / "left").rename(test / "swap")
    (test / "right").rename(test / "left")
    (test / "swap").rename(test / "right")

    result = cli("train", "cards", "--save", "m.markone", "--json").json
    assert result["cards"] == {"train": 14, "validation": 4, "test": 6}
    assert (result["held_out_by"], result["held_out_accuracy"], result["test_accuracy"]) == ("test", 0, 0)
    assert (result["validation_accuracy"], result["confusion"]) == (1, [[0, 1, 0], [1, 0, 0]])
    assert (result["framing"], result["framings_tried"]) == ("fixed", alone["framings_tried"])
    assert np.array_equal(markone.Machine.load("m.markone").values, markone.Machine.load("alone.markone").values)
    assert "Test cards        0.0% right (6 cards" in cli("train", "cards").out


def test_a_copy_of_a_training_card_is_no_test(cli):
    write_scribbles(Path("cards/train"), range(10))
    write_scribbles(Path("cards/test"), range(4), "turned")
    result = cli("train", "cards", "--json")
    assert (result.json["held_out_by"], "test_accuracy" in result.json) == ("cross-validation", False)
    assert f"{Path('cards/test/a/0.png')} = {Path('cards/train/a/0.png')}" in result.err
    write_scribbles(Path("cards/test"), range(10, 13))
    assert cli("train", "cards", "--json").json["cards"] == {"train": 10, "test": 3}


@pytest.mark.parametrize("settings", [{}, {"photocell.noise": 0.3}, {"potentiometer.lag_seconds": 0.01}])
def test_the_stored_machine_is_the_one_that_an_operator_leaves(cli, letters, settings):
    options = [f"--set={key}={value}" for key, value in settings.items()]
    cli("train", letters, "--spec", "worn", "--passes", 3, "--framing", "fit", "--save", "m.markone", *options)
    folder = markone.read_folder(letters)
    machine = markone.Machine(markone.load_spec("worn", settings), folder.labels, figure=folder.figure)
    markone.Operator(machine, folder.deck()).run(3 * len(folder))
    machine.settle()
    machine.save("operator.markone")
    assert Path("m.markone").read_bytes() == Path("operator.markone").read_bytes()
