"""The commands, by area. Each is declared once, for the command line and the REPL alike.

`registry.command` shows how to declare one. Every module here is imported by `all_commands`.
"""
