"""Evaluating queries: sources, selection and result tables."""
