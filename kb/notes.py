"""What an analysis has to add to its figures, by message key, so that it can be translated."""

from collections.abc import Mapping
from dataclasses import dataclass

ENGLISH = {
    "verbatim": "{name}",  # a note that format 1 stored, in English alone
    "unrated": "There are no ratings, so polarity comes from the opinion rules.",
    "circular": (
        "With no ratings, the same words decide a complaint and its review's polarity. So"
        " complaints are counted, and their cost is not estimated."
    ),
    "verdicts": (
        "The effect of a mention is measured on the {count:,} reviews that also give an opinion in"
        " a sentence about no aspect, and by that opinion alone."
    ),
    "unusable": "{count:,} reviews are left out: empty, repeated or in another language.",
    "unusable_one": "1 review is left out: empty, repeated or in another language.",
    "off_scale_one": "1 review is left out: it has no rating on the scale.",
    "off_scale": "{count:,} reviews are left out: they have no rating on the scale.",
    "borrowed": (
        "This slice's effects borrow strength from the other {count:,} reviews, except where its"
        " own reviews clearly differ."
    ),
    "no_aspects": "There is no aspect to analyse.",
    "few_reviews": "Too few reviews to test: {count}, where {limit} are needed.",
    "one_polarity": "Every review is {name}, so no effect can be measured.",
    "two_polarities": "No review is {name}, so the model has two classes and one cut point.",
    "never": "No review mentions it.",
    "always": "Every review mentions it, so there is nothing to compare.",
    "few_mentions": "Too few reviews mention it to test: {limit} are needed.",
    "twin": "It is in the same reviews as {name}, so they share one effect.",
    "implied": (
        "Other aspects, length or the group tell exactly where it occurs, so it has no own effect."
    ),
    "separated": (
        "The polarities divide perfectly on it, alone or with other aspects, so its odds ratio has"
        " no finite estimate. The p-value is from a likelihood-ratio test."
    ),
    "unheard": (
        "In negative reviews, {count:,} of its {limit:,} mentions are neutral, so its complaints"
        " may be undercounted."
    ),
    "unheard_words": (
        "In negative reviews, {count:,} of its {limit:,} mentions are neutral. If these words"
        ' beside them are complaints, list them after "bad" in the aspect: {name}.'
    ),
    "twin_node": "It is in the same reviews as {name}, so the network omits it.",
    "dense": "The network is too dense for every test, so tests had two conditions at most.",
    "many_triples": (
        "Of {count} triples, the {limit} most telling are kept. Write any other as a rule to have"
        " it measured."
    ),
}


@dataclass(frozen=True)
class Note:
    """A message key and the values that fill its template. As a string, it is in English."""

    key: str
    aspect: str | None = None  # what it is said of; none for the whole analysis
    count: int | None = None
    limit: int | None = None
    name: str | None = None  # other aspects, some words, or a polarity

    def __str__(self) -> str:
        return (self.choose_template(ENGLISH) or self.key).format_map(vars(self))

    def choose_template(self, templates: Mapping[str, str]) -> str | None:
        """A key that ends in `_one` stands in where the count is 1."""
        return (self.count == 1 and templates.get(f"{self.key}_one")) or templates.get(self.key)
