"""Handing bytes to Arrow."""

import pyarrow as pa


def arrow_reader(raw: bytes | memoryview) -> pa.BufferReader:
    """A reader of Arrow's own copy of `raw`.

    Arrow's threads let go of their input after the call returns. If that is a Python object and the
    interpreter is already exiting, the process aborts.
    """
    copy = pa.BufferOutputStream()
    copy.write(raw)
    return pa.BufferReader(copy.getvalue())
