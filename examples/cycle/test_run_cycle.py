import json

from run_cycle import BRANCH, git, main


def test_the_branch_is_repaired_and_main_is_left_alone(tmp_path, capsys):
    main(tmp_path)
    printed = capsys.readouterr().out
    assert "refused (self_review)" in printed
    assert printed.endswith("The cycle succeeded; audit ok: True\n")

    (file,) = (tmp_path / ".project-loop/runs").iterdir()
    receipt = json.loads(file.read_text())
    assert [command["exit_code"] for command in receipt["commands"]] == [1, 0]
    assert (receipt["attempts"], receipt["changed_files"]) == (1, ["median.py"])
    assert receipt["starting_commit"] == git(tmp_path, "rev-parse", f"{BRANCH}~")
    assert receipt["ending_commit"] == git(tmp_path, "rev-parse", BRANCH)
    assert git(tmp_path, "rev-list", "--count", "main") == "1"
    assert git(tmp_path, "status", "--porcelain") == ""
