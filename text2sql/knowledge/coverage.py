"""What a question asks about and the database has no word for."""

from dataclasses import dataclass

from text2sql.knowledge.linked import LinkedSchema
from text2sql.language.detection import is_english
from text2sql.language.english.common import STOPWORDS, stem
from text2sql.language.words import search_terms, terms, words
from text2sql.sql.bind import bind
from text2sql.sql.catalog import Catalog
from text2sql.sql.query import Finding

SURE = 0.7
FEW_KNOWN = 0.25
MIN_WORDS, MANY_WORDS = 3, 5


@dataclass(frozen=True)
class Coverage:
    """How much of a question the linked schema has words for, in its names, comments and stored values."""

    known: int
    unknown: tuple[str, ...]
    names_a_table: bool

    @property
    def is_foreign(self) -> bool:
        return not self.known and len(self.unknown) >= MANY_WORDS

    @property
    def is_thin(self) -> bool:
        return len(self.unknown) >= MIN_WORDS and self.known <= FEW_KNOWN * (self.known + len(self.unknown))

    @property
    def reason(self) -> str:
        return f"No table, column or stored value of the database is about: {', '.join(self.unknown[:6])}."

    @property
    def finding(self) -> Finding:
        message = f"{self.reason} The model may have taken other columns for these, so read the explanation."
        return Finding(rule="foreign_words", message=message, is_serious=False)


def coverage(question: str, linked: LinkedSchema) -> Coverage | None:
    """None unless the question is in English and the schema was shown whole: only then does a missing word tell."""
    from text2sql.knowledge.schema.vocabulary import Vocabulary, name_terms

    is_a_sentence = sum(word in STOPWORDS for word in words(question)) > 1
    if not (linked.is_whole and is_a_sentence and is_english(question)):
        return None
    of_tables = {term for table in linked.tables for term in name_terms(table.name)}
    texts = [f"{table.name} {table.comment}" for table in linked.tables]
    texts += [f"{column.name} {column.comment}" for table in linked.tables for column in table.columns]
    own = {term for text in (*texts, *(one.value for one in linked.values)) for term in name_terms(text)}
    matches = Vocabulary(own, {}).matches(question, None)
    asked = [
        term
        for term in dict.fromkeys([*search_terms(question), *of_tables & set(terms(question))])
        if not term.isdigit()
    ]
    meant = {term: {word for word, sureness in matches.get(term, {}).items() if sureness >= SURE} for term in asked}
    meant |= {term: {term} for term in of_tables.intersection(asked)}
    spelt = {stem(word): word for word in words(question)}
    unknown = tuple(spelt.get(term, term) for term in asked if not meant[term])
    return Coverage(len(asked) - len(unknown), unknown, any(found & of_tables for found in meant.values()))


def absent_names(sql: str, question: str, catalog: Catalog) -> list[str]:
    """The names that a query made up from words of the question, which no name or comment of the catalog has."""
    binding = bind(sql, catalog)
    if binding is None:
        return []
    made_up = [*(table.name for table in binding.unknown_tables), *(one.node.name for one in binding.unknown_columns)]
    made_up += [one.node.name for one in binding.references if one.source and one.source.node in binding.unknown_tables]
    foreign = set(search_terms(question)) if made_up else set()
    for table in catalog if foreign else ():
        for name, comment in [(table.name, table.comment), *((one.name, one.comment) for one in table.columns)]:
            foreign.difference_update(terms(f"{name} {comment}"))
    return list(dict.fromkeys(name for name in made_up if foreign.intersection(terms(name))))
