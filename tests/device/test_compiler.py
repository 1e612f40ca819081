"""NVRTC, which needs no GPU, and the cache of what it compiles."""

import os
import re
import threading

import pytest

from towpath import DeviceError, _engine


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("TOWPATH_CACHE_DIR", str(tmp_path / "kernels"))
    return tmp_path / "kernels"


def compile_small(architecture=80, width=8):
    return _engine.compile_kernel("measure_gaps", architecture, (width,))


@pytest.mark.parametrize("architecture", [80, 90])
@pytest.mark.parametrize("kernel", _engine.device_kernels())
def test_every_kernel_compiles(kernel, architecture):
    """Its choices are left open, so every function and type that it has is compiled."""
    image = _engine.compile_kernel(kernel, architecture, None)
    assert image.startswith(b"\x7fELF")
    assert f"tow_{kernel}\0".encode() in image


def test_choices_become_constants():
    """A card that is newer than the compiler gets PTX, which can be read."""
    wide, narrow = (compile_small(999, width).decode() for width in (8, 2))
    assert ".entry tow_measure_gaps_8_0_0_0_0_0" in wide
    assert [".u16" in wide, ".u16" in narrow] == [False, True]


def compile_map(function):
    """Of two contiguous arrays of float32, with no third input and no mask."""
    f32, axes, constant, no_mask = 8, 1, 0x20, 0x60
    choices = _engine.FUNCTIONS.index(function), f32, f32, axes, f32, f32, f32, constant, no_mask
    return _engine.compile_kernel("map", 999, choices).decode()


def test_a_map_keeps_only_its_function_and_loads_before_it_stores():
    added, divided = compile_map("add"), compile_map("divide")
    assert ["div.rn.f32" in added, "div.rn.f32" in divided] == [False, True]
    assert "f64" not in added
    assert re.findall(r"(ld|st)\.global", added) == ["ld"] * 8 + ["st"] * 4


@pytest.mark.parametrize(("kernel", "rest"), [("fold", (9, 1)), ("scan_tiles", (9, 9))])
def test_sums_stay_in_registers(kernel, rest):
    text = _engine.compile_kernel(kernel, 999, (_engine.FUNCTIONS.index("add"), 9, *rest)).decode()
    assert "add.rn.f64" in text
    assert "shfl.sync" in text
    assert ".local" not in text


def test_a_card_that_is_too_old():
    with pytest.raises(DeviceError, match="cannot compile for sm_20"):
        compile_small(20)


def test_the_cache_is_by_choices_and_architecture(cache):
    cases = [(80, 8), (80, 4), (90, 8)]
    images = [compile_small(*case) for case in cases]
    written = {file: file.stat().st_ino for file in cache.iterdir()}
    assert len(written) == len(set(images)) == 3
    assert [compile_small(*case) for case in cases] == images
    assert {file: file.stat().st_ino for file in cache.iterdir()} == written


def test_a_damaged_cache_is_mended(cache):
    image = compile_small()
    [file] = cache.iterdir()
    sound = file.read_bytes()
    compile_small(90)
    [another_kernel] = (other.read_bytes() for other in cache.iterdir() if other != file)
    flipped = sound[:100] + bytes([sound[100] ^ 1]) + sound[101:]
    for damaged in (b"", sound[:7], sound[:-1], flipped, another_kernel):
        file.write_bytes(damaged)
        assert compile_small() == image
        assert file.read_bytes() == sound
    for replace in (os.mkfifo, os.mkdir):
        file.unlink()
        replace(file)
        assert compile_small() == image
    assert len(list(cache.iterdir())) == 2


def test_a_cache_that_cannot_be_written(cache):
    cache.write_text("a file, not a folder")
    assert compile_small().startswith(b"\x7fELF")


def test_the_cache_is_the_users_by_default(tmp_path, monkeypatch):
    monkeypatch.delenv("TOWPATH_CACHE_DIR")
    monkeypatch.delenv("XDG_CACHE_HOME", raising=False)
    for variable, below in (("HOME", ".cache/towpath"), ("XDG_CACHE_HOME", "towpath")):
        monkeypatch.setenv(variable, str(tmp_path / variable))
        compile_small()
        assert len(list((tmp_path / variable / below).iterdir())) == 1


def test_threads_share_the_cache(cache):
    images = []
    threads = [threading.Thread(target=lambda: images.append(compile_small())) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert images == [compile_small()] * 4
    assert len(list(cache.iterdir())) == 1
