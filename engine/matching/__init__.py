"""Rules compiled to DependencyMatcher patterns, and the matchers that run them."""
