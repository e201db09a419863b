"""Whole processes, with the real model."""

import importlib.util
import json
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.model
def test_the_demo_finds_the_cat_and_a_second_search_imports_little(tmp_path, require):
    require(importlib.util.find_spec("skimage"), "scikit-image is not installed")

    def run(*arguments):
        ran = subprocess.run([sys.executable, *arguments], cwd=tmp_path, capture_output=True)
        assert ran.returncode == 0, ran.stderr.decode()
        return ran.stdout.decode().splitlines()

    lines = run(Path(__file__).parents[2] / "scripts/demo.py")
    found = [Path(line).name for line in lines if line.startswith("/")]
    assert sorted(found) == [f"cat-{number:02}.jpg" for number in range(1, 13)]
    assert "public-domain" in "".join(lines)
    assert (tmp_path / "demo/gallery.html").read_text().count("<figure") > 15

    call = ["find", "demo/photos/coffee-01.jpg", "--library", "demo/library", "--top=5", "--json"]
    script = f"import sys, suchlike.cli as c; c.main({call}); print(*sys.modules)"
    *rows, modules = run("-c", script)
    assert [Path(json.loads(row)["path"]).name[:6] for row in rows] == ["coffee"] * 5
    heavy = {"rich", "lxml", "scipy", "sklearn", "matplotlib", "onnx", "huggingface_hub", "fastapi"}
    assert not heavy & set(modules.split())
