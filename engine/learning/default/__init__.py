"""The default learner: word lists, and the rules that say where their words are aspects."""
