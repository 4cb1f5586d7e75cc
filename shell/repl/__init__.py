"""The REPL: its statements, loop, prompt, completion and help."""
