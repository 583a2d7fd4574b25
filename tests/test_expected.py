"""Answers from an independent implementation, and every public table."""

import json

import pytest
import reducts
from public import index, load


def test_every_reference_case(shared):
    wrong = []
    cases = json.loads((shared / "expected.json").read_text())
    for case in cases:
        found = getattr(reducts, case["call"])(*load(shared, case["table"]), **case["options"])
        found = found.features.tolist() if case["call"] == "reduce" else found
        if found != pytest.approx(case["answer"], rel=1e-10, abs=1e-12):
            wrong.append((case, found))
    assert cases
    assert not wrong, "\n".join(map(str, wrong))


@pytest.mark.filterwarnings("ignore::reducts.ReductsWarning")
@pytest.mark.parametrize(
    "options", [{}, {"method": "irffr"}, {"method": "fgs", "measure": "entropy"}, {"method": "fgs"}]
)
def test_every_public_table_gives_a_reduct(shared, options):
    tables = index(shared)
    for name in tables.index[~tables.kind.isin(["regression", "multilabel"])] if options else tables.index:
        reduct = reducts.reduce(*load(shared, name), **options)
        assert 0 < len(set(reduct.features)) == len(reduct.features) <= tables.features[name], name
