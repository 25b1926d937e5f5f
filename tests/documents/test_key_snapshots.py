"""The bundled keys as they stand, so that a change to them is seen and reviewed. They are no oracle for a value.

`pytest tests/documents/test_key_snapshots.py --snapshot-update` records them again.
"""

import pytest
from syrupy.extensions.single_file import SingleFileSnapshotExtension, WriteMode

from helpers.common import BUNDLED
from helpers.keys import document


class Markdown(SingleFileSnapshotExtension):
    file_extension = "md"
    _write_mode = WriteMode.TEXT


@pytest.mark.parametrize("path", BUNDLED, ids=lambda path: path.stem)
def test_key(ae, snapshot, path):
    assert document(ae, path) == snapshot(extension_class=Markdown)
