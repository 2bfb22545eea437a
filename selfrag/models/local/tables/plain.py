"""Turn a question into a query on a table, where the operation, the column and the conditions are all plain."""

from dataclasses import replace

from selfrag.models.local.tables.found import FoundTable
from selfrag.models.local.tables.mentions import Mentions, Unclear, only
from selfrag.models.local.tables.operations import Cue
from selfrag.models.local.tables.query import Extreme, OneOf, TableQuery
from selfrag.models.local.tables.words import is_among, terms
from selfrag.text.words import stem, word_set

_COMPUTED = {"count", "how much", "sum", "average", "greatest", "least"}
_OF_ANY_MEASURE = word_set("highest lowest largest smallest biggest greatest")
_OF_A_NUMBER = word_set("most least fewest")
_OF_TIME = word_set("latest newest recent recently earliest")
_ASKING = word_set("who whom whose when where why")
_DIFFERENT = word_set("different distinct unique")
_OF_EACH = word_set("each do does")  # "How many days do engineers get?"
_FEW_VALUES = 0.9  # for each cell
_BY_GROUP = word_set("each per by every")


def query_for(question: str, table: FoundTable) -> TableQuery | None:
    """None if a word of the question is not accounted for, or if it can be read in several ways."""
    try:
        return _Reader(Mentions(question, table), table).query()
    except Unclear:
        return None


class _Reader:
    def __init__(self, mentions: Mentions, table: FoundTable) -> None:
        self._mentions, self._table, self._words = mentions, table, mentions.words
        self._cues = {cue.operation: cue for cue in reversed(mentions.cues)}  # the first of each
        used = {condition.column for condition in mentions.conditions}
        self._named = {column: positions for column, positions in mentions.columns.items() if column not in used}
        self._rows = TableQuery(table, mentions.conditions, list(self._named), is_open=self._is_open())

    def query(self) -> TableQuery:
        extremes = [cue for cue in self._mentions.cues if cue.operation in ("greatest", "least")]
        if not self._cues.keys() <= _COMPUTED:
            raise Unclear
        if extremes:
            query = self._extreme(only(extremes))
        elif "average" in self._cues:
            query = self._grouped(replace(self._rows, aggregate="average", column=self._measure()))
        elif "count" in self._cues and not self._counts_an_amount(self._cues["count"]):
            query = self._grouped(self._count(self._cues["count"]))
        elif self._cues:
            query = self._amount()
        else:
            query = self._listed()
        if not self._mentions.is_exact:
            raise Unclear
        return self._with_namesakes(query) if query.aggregate and query.group is None else query

    def _is_open(self) -> bool:
        """It does not say which cell it wants, as "Who sent the largest invoice?" does not."""
        return not self._named or not _ASKING.isdisjoint(self._words)

    def _with_namesakes(self, query: TableQuery) -> TableQuery:
        """Whether "engineers" takes in the Senior Engineer is for the reader to say, so each gets its own figure."""
        if not self._mentions.namesakes:
            return query
        column, conditions = only(self._mentions.namesakes), []
        for condition in query.conditions:
            if isinstance(condition, OneOf) and condition.column == column:
                condition = OneOf(column, [*condition.cells, *sorted(self._mentions.namesakes[column])])
            conditions.append(condition)
        return replace(query, conditions=conditions, group=column)

    def _listed(self) -> TableQuery:
        """ "Which vans are in Hull?", "Who works in Hull?" or "List the vans"; but not "Where is Hull?"."""
        asks_for_every_row = self._words[:1] in [("list",), ("name",), ("show",)] or "all" in self._words
        lists_people = any(is_among("person", terms(self._table.header(column))) for column in self._table.labels)
        asks_for_rows = self._named or self._mentions.speaks_of_the_table or (lists_people and "who" in self._words)
        if "i" in self._words or not asks_for_rows or not (self._rows.conditions or asks_for_every_row):
            raise Unclear
        return self._rows

    def _count(self, cue: Cue) -> TableQuery:
        """ "How many vans are in Hull?" counts rows, and "How many depots are there?" a column's different values."""
        if self._rows.names_one_row:
            raise Unclear  # "How many seats has the Team plan?" is not answered by 1
        counted = [column for column, positions in self._named.items() if self._word_after(cue) in positions]
        if counted and self._counts_values(only(counted)):
            return replace(self._rows, aggregate="distinct", column=only(counted))
        return replace(self._rows, aggregate="count", column=counted[0] if counted else None)

    def _counts_values(self, column: int) -> bool:
        """It is named by its own word, and its cells often repeat. Two people who share a name are still two."""
        named = {stem(self._words[position]) for position in self._named[column]}
        cells = self._table.cells(column)
        if not _DIFFERENT.isdisjoint(self._words):
            return True
        return len(set(cells)) <= _FEW_VALUES * len(cells) and not named.isdisjoint(terms(self._table.header(column)))

    def _counts_an_amount(self, cue: Cue) -> bool:
        """ "How many goals" means a column of numbers; so does "How many bolts" in a list with quantities."""
        counted = self._word_after(cue)
        if any(counted in self._named.get(column, ()) for column in self._table.measures):
            return True
        is_a_value = any(counted in positions for positions in self._mentions.values.values())
        return is_a_value and bool(self._table.quantities)

    def _amount(self) -> TableQuery:
        """ "The total amount for Ashgrove" is a sum. "How much is a desk?" is its row, or each of its rows."""
        column = self._measure()
        is_of_all = ("did" in self._words or "count" in self._cues) and _OF_EACH.isdisjoint(self._words)
        is_a_sum = is_of_all or "sum" in self._cues or self._table.adds_up(column)
        if self._rows.names_one_row or not is_a_sum:
            if not self._rows.conditions:
                raise Unclear
            return replace(self._rows, named=[*self._named, column])
        totals = [row.values[column] for row in self._table.totals]
        if None in totals or (totals and not self._rows.conditions and not self._groups()):
            raise Unclear  # the table's own total is to be quoted; and one that is empty was never worked out
        return self._grouped(replace(self._rows, aggregate="sum", column=column))

    def _extreme(self, cue: Cue) -> TableQuery:
        """ "Which van has the highest load?" is a row; "Which depot has the most vans?" is a group."""
        extreme: Extreme = "greatest" if cue.operation == "greatest" else "least"
        word, query = self._words[cue.positions[-1]], replace(self._rows, extreme=extreme)
        measures = self._measures_compared(cue)
        groups = [each for each in self._named if each not in self._table.measures and self._table.repeats(each)]
        if word in _OF_TIME:
            times = [column for column in self._table.times if column in self._named]
            return replace(query, column=only(times or self._table.times))
        is_of_a_number = word in _OF_A_NUMBER or "count" in self._cues
        if not measures and groups and is_of_a_number and not self._table.quantities:
            return replace(query, aggregate="count", group=only(groups))
        if not measures and not groups and word in _OF_ANY_MEASURE:
            measures = self._table.sums_of_money

        column = only(measures)
        if "average" in self._cues:
            return replace(query, column=column, aggregate="average", group=only(groups))
        is_plural = self._words[max(self._named.get(column, [0]))].endswith("s")  # "the most points"
        if groups and ("sum" in self._cues or (is_of_a_number and (is_plural or self._table.adds_up(column)))):
            return replace(query, column=column, aggregate="sum", group=only(groups))
        return replace(query, column=column)

    def _measures_compared(self, cue: Cue) -> list[int]:
        """Those that are named after the cue, or else before it: Load, in "the price of the van with most load"."""
        named = [column for column in self._table.measures if column in self._named]
        return [column for column in named if max(self._named[column]) >= cue.positions.start] or named

    def _grouped(self, query: TableQuery) -> TableQuery:
        """With its group, if it has one. Any other column that is named would be a condition with no value: "paid"."""
        groups = self._groups()
        if not all(self._only_names_the_rows(each) for each in self._named if each not in [query.column, *groups]):
            raise Unclear
        return replace(query, group=only(groups)) if groups else query

    def _only_names_the_rows(self, column: int) -> bool:
        """It is the first column and names each row; or it is named in passing, as in "the Ashgrove invoices"."""
        if column == 0 and not self._table.repeats(column):
            return True
        for position in self._named[column]:
            follows_a_value = any(position - 1 in positions for positions in self._mentions.values.values())
            is_their_noun = follows_a_value and self._words[position].endswith("s")
            if not (is_their_noun or self._mentions.is_idle(position) or self._has_another_sense(position)):
                return False
        return True

    def _groups(self) -> list[int]:
        """The columns that are named as in "per depot"."""
        named = [column for column, positions in self._named.items() if self._words[min(positions) - 1] in _BY_GROUP]
        return [column for column in named if column not in self._table.measures and self._table.repeats(column)]

    def _measure(self) -> int:
        """The column of numbers that is named; else that of quantities, for "how many"; else the only one of money."""
        named = [column for column in self._table.measures if column in self._named]
        if len(named) > 1:
            named = [column for column in named if not all(map(self._has_another_sense, self._named[column]))]
        if not named and "count" in self._cues:
            return only(self._table.quantities)
        return only(named or self._table.sums_of_money)

    def _has_another_sense(self, position: int) -> bool:
        """The "stock" of "the price of the stock" is the table, and the "total" of "the total tax" no column Total."""
        return self._mentions.names_the_table(position) or self._words[position] == "total"

    def _word_after(self, cue: Cue) -> int | None:
        """The position of the next word that tells anything."""
        for position in range(cue.positions.stop, len(self._words)):
            names_a_column = any(position in positions for positions in self._named.values())
            if names_a_column or not self._mentions.is_idle_or_a_cue(position):
                return position
        return None
