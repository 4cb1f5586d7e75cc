"""The Lark grammars of rules and queries."""
