import subprocess
import sys

TIMEOUT_SECONDS = 120
SOURCES = {
    "__init__.py": "",
    "constants.py": "SCALE = 2\n",
    "helpers.py": "from wordscope.core.kernels.jit import inline\nfrom example import constants\n"
    "@inline\ndef scale_value(value):\n    return value * constants.SCALE\n",
    "kernels.py": "from wordscope.core.kernels.jit import kernel\nfrom example.helpers import scale_value\n"
    "@kernel\ndef compute_result(value):\n    return scale_value(value)\n",
}


def test_cached_kernel_is_recompiled_when_an_indirect_import_changes(tmp_path):
    def run_kernel():
        """Return the result and the number of cache hits in a new process."""
        code = "from example.kernels import compute_result as f; print(f(10), len(f.stats.cache_hits))"
        output = subprocess.check_output(
            [sys.executable, "-B", "-c", code], cwd=tmp_path, timeout=TIMEOUT_SECONDS
        )
        return tuple(map(int, output.split()))

    (package := tmp_path / "example").mkdir()
    for name, source in SOURCES.items():
        (package / name).write_text(source)
    assert run_kernel() == (20, 0)
    assert run_kernel() == (20, 1)
    (package / "constants.py").write_text("SCALE = 3\n")
    assert run_kernel() == (30, 0)
