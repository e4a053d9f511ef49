"""The example, with each board, as far as ESPHome goes without an ESP32 toolchain."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

FOLDER = Path(__file__).parent.parent
SECRETS = "{ panel_key: 0123456789abcdef-key, wifi_ssid: lab, wifi_password: password, ota_password: password }"


@pytest.fixture
def esphome(tmp_path):
    """Returns a function that runs ESPHome on the example, after one replacement in it."""
    for name in ["boards", "components"]:
        shutil.copytree(FOLDER / name, tmp_path / name)
    (tmp_path / "secrets.yaml").write_text(SECRETS)

    def run(old, new, *command):
        (tmp_path / "panel.yaml").write_text((FOLDER / "panel.yaml").read_text().replace(old, new))
        environment = {**os.environ, "ESPHOME_DATA_DIR": str(tmp_path / "data")}
        arguments = ["esphome", *command, "panel.yaml"]
        return subprocess.run(arguments, cwd=tmp_path, env=environment, capture_output=True, text=True, check=False)

    return run


@pytest.mark.parametrize("board", sorted(path.name for path in FOLDER.glob("boards/*.yaml")))
def test_each_board_is_valid_and_has_no_frame_buffer(esphome, tmp_path, board):
    checked = esphome("cyd.yaml", board, "config")
    assert checked.returncode == 0 and "WARNING" not in checked.stderr, checked.stdout + checked.stderr
    assert "0123456789abcdef" not in checked.stdout + checked.stderr
    generated = esphome("cyd.yaml", board, "compile", "--only-generate")
    assert generated.returncode == 0, generated.stdout + generated.stderr
    main = (tmp_path / "data/build/bench-panel/src/main.cpp").read_text()
    assert "mipi_spi::MipiSpi<" in main and "MipiSpiBuffer" not in main and "show_test_card()" not in main


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("show_test_card: true", "Remove its lambda"),
        ("draw_rounding: 2", "draw_rounding is over 1"),
        ("color_depth: 8bit", "16-bit colours"),
        ("transform: disabled", "cannot rotate"),
    ],
)
def test_a_display_that_would_stay_blank_or_be_garbled_is_refused(esphome, tmp_path, setting, message):
    board = (FOLDER / "boards/cyd.yaml").read_text().replace("rotation: 90", f"rotation: 90\n    {setting}")
    (tmp_path / "boards/changed.yaml").write_text(board)
    checked = esphome("cyd.yaml", "changed.yaml", "config")
    assert checked.returncode != 0 and message in checked.stdout, checked.stdout + checked.stderr


def test_the_guide_shows_the_whole_example():
    guide = (FOLDER / "../../docs/guides/wifi-panel.md").read_text()
    assert f"```yaml\n{(FOLDER / 'panel.yaml').read_text()}```" in guide


def test_a_short_key_is_refused(esphome):
    checked = esphome("!secret panel_key", "short", "config")
    assert checked.returncode != 0 and "16 to 64 bytes" in checked.stdout
