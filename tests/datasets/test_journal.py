"""What the record of finished outputs notices, on each system."""

import hashlib
import os
import time

import pytest

from fogshade.datasets.journal import NAME, Journal, stamp


def rewrite_unseen(path):
    """Other content, of the same size and with the same modification time."""
    was = path.stat()
    time.sleep(0.05)  # file times move in ticks of up to 16 ms
    with path.open("r+b") as file:
        file.write(b"X")
    os.utime(path, ns=(was.st_atime_ns, was.st_mtime_ns))


def released_stamp(path):
    status = path.stat()
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns


@pytest.fixture
def files(tmp_path):
    paths = tmp_path / "estrada à noite.npy", tmp_path / "out.png"
    for path in paths:
        path.write_bytes(b"content")
    return paths


@pytest.mark.parametrize("changed", [0, 1], ids=["input", "output"])
def test_a_change_is_noticed_though_size_and_time_are_kept(tmp_path, files, changed):
    source, output = files
    Journal(tmp_path).add(output, ascii([stamp(source)]))
    source.read_bytes()
    assert Journal(tmp_path).has(output, ascii([stamp(source)]))
    rewrite_unseen(files[changed])
    assert not Journal(tmp_path).has(output, ascii([stamp(source)]))


def test_a_released_line_counts_until_its_input_changes(tmp_path, files):
    source, output = files
    text = ascii(("0.1.0", "out.png", released_stamp(output), ascii([released_stamp(source)])))
    (tmp_path / NAME).write_text("\n" + hashlib.blake2b(text.encode(), digest_size=16).hexdigest())
    assert Journal(tmp_path).has(output, ascii([stamp(source)]))
    rewrite_unseen(source)
    assert not Journal(tmp_path).has(output, ascii([stamp(source)]))


def test_a_missing_file_has_no_stamp(tmp_path):
    assert stamp(tmp_path / "absent.png") is None
