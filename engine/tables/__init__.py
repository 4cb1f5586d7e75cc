"""What queries can select from. `registry.py` lists every source."""
