from pathlib import Path

from .schema import documents

for name, text in documents().items():
    Path(__file__).with_name(name).write_bytes(text.encode())
