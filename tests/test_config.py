import pytest

from knotbench.config import load_config, recorded_config
from knotbench.errors import UserError
from knotbench.installation import presets
from knotbench.pipeline.plan import Plan


@pytest.mark.parametrize(
    ("user", "message"),
    [
        ({"scorring": {}}, "scorring: unknown key; did you mean 'scoring'"),
        ({"methods": {"2drna": {"epoch": 3}}}, "methods.2drna.epoch: unknown key; did you mean 'epochs'"),
        ({"methods": {"2dRNA": {"epochs": 3}}}, "methods.2dRNA: .* did you mean '2drna'"),
        ({"datasets": {"archiveii-paper": {"deduplicate": 0.7}}}, "deduplicate: .* 0.8 to 1.0, not 0.7"),
        ({"methods": {"2drna-80": {"max_identity": 0.5}}}, "max_identity: .* 0.8 to 1.0"),
        ({"methods": {"2drna": {"folds": 11}}}, "has only 10 folds"),
        ({"methods": {"2drna": {"width": 0}}}, "methods.2drna.width"),
        ({"run": {"methods": ["rnafod"]}}, "did you mean 'rnafold'"),
        ({"run": {"methods": ["rnafold", "rnafold"]}}, "listed twice"),
        ({"run": {"methods": []}}, "no method"),
        ({"preset": "papr"}, "did you mean 'paper'"),
        ({"format": 2}, "format"),
        ({"methods": {"../x": {"command": "x"}}}, "becomes a file name"),
        ({"methods": {"a": {"like": "b"}, "b": {"like": "a"}}}, "lead back"),
        ({"methods": {"a": {"train": "x", "command": "y"}}}, "must name the folder"),
        ({"datasets": {"ts0": {"path": "x"}}}, "exactly one of source, path"),
        ({"experiments": {"x": {"tests": {"ts0": {"dataset": "ts0"}}}}}, "both call a test set 'ts0'"),
        ({"experiments": {"x": {"tests": {"t": {"draw": 0.1}}}}}, "`train`, which is not set"),
        ({"experiments": {"paper": {"tests": {"archiveii": {"overlap": "keep"}}}}}, "must be removed"),
        ({"run": "rnafold"}, "run"),
        ({"methods": ["rnafold"]}, "run.methods"),
    ],
)
def test_a_fault_is_named_with_its_fix(user, message):
    with pytest.raises(UserError, match=message):
        load_config(user)


def test_variants_inherit_and_a_mention_joins_the_run():
    config = load_config({"methods": {"2drna": {"epochs": 7}, "mine": {"command": "x"}, "ipknot": {}}})
    assert config.methods["2drna-db-80"].epochs == 7
    assert config.run.methods[-2:] == ["mine", "ipknot"]
    assert load_config({"run": {"methods": ["rnafold"]}, "methods": {"ipknot": {}}}).run.methods == [
        "rnafold"
    ]


def test_another_kind_of_entry_replaces_the_built_in_of_that_name():
    own = {
        "mxfold2": {"file": "made.csv"},
        "mfold-vienna": {"command": "x"},
        "mfold": {"command": "/my/mfold"},
    }
    methods = load_config({"methods": own}).methods
    assert (methods["mxfold2"].kind, methods["mfold-vienna"].label()) == ("file", "")
    assert methods["mfold"].format == "ct"


def test_an_empty_section_changes_nothing():
    assert load_config({"methods": None, "scoring": None}) == load_config({})
    assert load_config({"methods": {"rnafold": None}}) == load_config({})


def test_only_the_papers_sizes_go_unlabelled():
    assert load_config({}).methods["2drna"].label().startswith("shrunk: width 8 of 32")
    assert load_config({"preset": "paper"}).methods["2drna-db"].label() == ""


@pytest.mark.parametrize("preset", presets())
def test_the_recorded_config_gives_the_same_run(preset):
    plan = Plan(load_config({"preset": preset}))
    assert Plan(recorded_config(plan.recorded_config())).recorded_config() == plan.recorded_config()


def test_null_removes_a_test_set_for_good():
    plan = Plan(load_config({"experiments": {"paper": {"tests": {"ts0": None}}}}))
    assert list(recorded_config(plan.recorded_config()).experiments["paper"].tests) == ["archiveii"]
