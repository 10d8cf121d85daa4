"""How nbval runs and compares the notebooks."""

import pytest
from nbval.plugin import IPyNbFile

from tools.kernel import quieten_kernels

quieten_kernels()


def pytest_collectstart(collector):
    # A committed notebook holds a Markdown description where running it draws a picture.
    # A slider's frames are HTML. A table's HTML says what its plain text, which is compared, says.
    if isinstance(collector, IPyNbFile):
        collector.skip_compare += ("text/markdown", "text/html")
        collector.add_marker(pytest.mark.slow)
