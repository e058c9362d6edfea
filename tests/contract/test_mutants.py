"""`make mutants` takes minutes, so a mutant that no longer fits the source is found here."""

import ast

import pytest

from tests.mutants import MUTANTS, mutated


@pytest.mark.parametrize("title", MUTANTS)
def test_each_mutant_changes_one_place_and_is_still_python(title):
    assert ast.parse(mutated(*MUTANTS[title])).body
