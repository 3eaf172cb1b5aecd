"""Checks report.xml and report.sarif against report.json. Section numbers are those of SARIF 2.1.0."""

import json
import re
from datetime import datetime
from pathlib import Path
from urllib.parse import unquote, urljoin, urlparse
from xml.etree import ElementTree

ids = [finding["id"] for finding in json.loads(Path("report.json").read_bytes())["findings"]]
assert len(ids) == 2

suite = ElementTree.parse("report.xml").getroot()
assert [child.tag for child in suite] == ["properties", "testcase", "testcase", "system-out", "system-err"]
assert suite.get("name") == "heddle run p&q" and datetime.fromisoformat(suite.attrib["timestamp"])
assert [suite.get(count) for count in ("tests", "failures", "errors", "skipped")] == ["2", "2", "0", "0"]
assert [case.get("name") for case in suite.iter("testcase")] == ids
failure = list(suite.iter("failure"))[1]
assert failure.get("type") == "assertion" and "<b>{0}[x](1)</b>" in failure.attrib["message"]
assert "]]> &amp; \\x1b[2J" in (failure.text or "")

log = json.loads(Path("report.sarif").read_bytes())
assert log["version"] == "2.1.0"  # 3.13.2
(run,) = log["runs"]
assert run["tool"]["driver"]["name"] and run["invocations"][0]["executionSuccessful"]  # 3.19.8, 3.20.14
assert [result["partialFingerprints"]["heddleId/v1"] for result in run["results"]] == ids  # 3.27.17
for result in run["results"]:
    assert result["ruleId"] in [rule["id"] for rule in run["tool"]["driver"]["rules"]]  # 3.27.5
    assert not re.search(r"(?<!\\)[\[\]]|(?<!\{)\{(?!\{)", result["message"]["text"])  # 3.11.5, 3.11.6
    assert all(stack["frames"] for stack in result["stacks"])  # 3.44.3
    place = result["locations"][0]["physicalLocation"]
    base = run["originalUriBaseIds"][place["artifactLocation"]["uriBaseId"]]["uri"]  # 3.14.14
    source = Path(unquote(urlparse(urljoin(base, place["artifactLocation"]["uri"])).path))  # 3.10.1
    assert "shared" in source.read_text().splitlines()[place["region"]["startLine"] - 1]  # 3.30.5
