"""The real front ends' modules, which a CTest fixture has had test/corpus/generate.py write."""

from parts import BUILD

FOLDER = BUILD / "test/corpus/modules"


def modules_of(front_end):
    found = sorted((FOLDER / front_end).glob("*.ll"))
    assert found, f"{front_end}'s modules have not been generated"
    return found


def target_of(module):
    return module.suffixes[-2][1:]
