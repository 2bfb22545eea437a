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
_OF_TIME = word_set("latest newest recent earliest")
_ASKING = word_set("who whom whose when where why")
_DIFFERENT = word_set("different distinct unique")
_OF_EACH = word_set("each do does can")  # "How many days do engineers get?"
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
        asks_for_every_row = self._words[0] in ("list", "name", "show") or "all" in self._words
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
        mostly_repeats = len(set(cells)) <= _FEW_VALUES * len(cells) and not named.isdisjoint(
            terms(self._table.header(column))
        )
        return mostly_repeats or not _DIFFERENT.isdisjoint(self._words)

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
        is_of_all = "did" in self._words or "count" in self._cues
        is_a_sum = (
            "sum" in self._cues or self._table.adds_up(column) or (is_of_all and _OF_EACH.isdisjoint(self._words))
        )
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
        if word in _OF_TIME:
            return replace(
                query, column=only([each for each in self._table.times if each in self._named] or self._table.times)
            )
        measures = [each for each in self._table.measures if max(self._named.get(each, [-1])) >= cue.positions.start]
        measures = measures or [each for each in self._table.measures if each in self._named]
        groups = [each for each in self._named if each not in self._table.measures and self._table.repeats(each)]
        is_of_a_number = word in _OF_A_NUMBER or "count" in self._cues
        if groups and is_of_a_number and not measures:
            if self._table.quantities or self._words[cue.positions.start - 1] != "the":
                raise Unclear
            return replace(query, aggregate="count", group=only(groups))
        if not measures and word in _OF_ANY_MEASURE and not groups:
            measures = self._table.measures
        query = replace(query, column=only(measures))
        if "average" in self._cues:
            return replace(query, aggregate="average", group=only(groups))
        adds_up = self._table.adds_up(only(measures)) or "did" in self._words
        if groups and ("sum" in self._cues or (is_of_a_number and adds_up)):
            return replace(query, aggregate="sum", group=only(groups))
        return query

    def _grouped(self, query: TableQuery) -> TableQuery:
        """With its group, if it has one. Any other column that is named would be a condition with no value: "paid"."""
        groups = self._groups()
        for column, positions in self._named.items():
            names_the_rows = all(map(self._names_the_rows, positions)) or (
                column not in self._table.measures and column == self._label()
            )
            if column != query.column and column not in groups and not names_the_rows:
                raise Unclear
        return replace(query, group=only(groups)) if groups else query

    def _label(self) -> int | None:
        """The first column, if it names the rows one by one."""
        return None if self._table.repeats(0) else 0

    def _names_the_rows(self, position: int) -> bool:
        return self._mentions.names_the_table(position) or self._mentions.is_idle(position)

    def _groups(self) -> list[int]:
        """The columns that are named as in "per depot"."""
        named = [column for column, positions in self._named.items() if self._words[min(positions) - 1] in _BY_GROUP]
        return [column for column in named if column not in self._table.measures and self._table.repeats(column)]

    def _measure(self) -> int:
        """The column of numbers that is named; else that of quantities, for "how many"; else the only one there is."""
        named = [column for column in self._table.measures if column in self._named]
        if len(named) > 1:  # "the price of the stock", in stock.csv
            named = [each for each in named if not all(map(self._mentions.names_the_table, self._named[each]))]
        if not named and "count" in self._cues:
            return only(self._table.quantities)
        return only(named or self._table.measures)

    def _word_after(self, cue: Cue) -> int | None:
        """The position of the next word that tells anything."""
        following = range(cue.positions.stop, len(self._words))
        cued = {position for each in self._mentions.cues for position in each.positions}
        named = set().union(*self._named.values())
        return next(
            (each for each in following if each in named or not (self._mentions.is_idle(each) or each in cued)), None
        )
