"""Settings of generated levels: the categories put into groups by their vectors, or otherwise."""

from typing import TYPE_CHECKING, Annotated, Any, Self

from pydantic import Field, create_model, model_validator

from labels_matter.study.base import Level, Location, OneOrMore, Settings, keywords

WORD_VECTORS, WORDNET, RANDOM = "word_vectors", "wordnet", "random"
_Numbers = Annotated[tuple[Annotated[int, Field(ge=2)], ...], OneOrMore]

if TYPE_CHECKING:
    _WithSource = Settings
else:
    _FROM = "`spose`, `word_vectors`, `wordnet`, `random`, or a table of vectors by category."
    # `from` cannot name a field in a class's body.
    _Source = Annotated[Location, keywords("spose", WORD_VECTORS, WORDNET, RANDOM)]
    _field: Any = {"from": (_Source, Field(description=_FROM))}
    _WithSource = create_model("WithSource", __base__=Settings, **_field)


class Grouping(_WithSource):
    """Levels that are generated. Each is called by the grouping's name and a number, as `g_5`."""

    groups: _Numbers = Field((), description="The numbers of groups. Each gives a level.")
    depth: _Numbers = Field((), description="For `wordnet`: the steps below `entity`.")
    like: Level | None = Field(
        None,
        description="For `random`, in place of `groups`: the grouping or the level whose sizes of "
        "groups it has.",
    )
    words: Level = Field("basic", description="For `word_vectors`: the level whose words are used.")
    word_vectors: Location | None = Field(
        None, description="This grouping's own word vectors, in place of the study's."
    )
    seed: int = Field(0, ge=0, description="Seeds `random`. The others draw nothing.")

    @property
    def source(self) -> Location:
        return getattr(self, "from")

    @model_validator(mode="after")
    def _fits_its_source(self) -> Self:
        allowed = {WORDNET: ["depth"], RANDOM: ["groups", "like"]}.get(self.source, ["groups"])
        given = [key for key in ("groups", "depth", "like") if getattr(self, key)]
        if len(given) != 1 or given[0] not in allowed:
            raise ValueError(f"from {self.source.file_name}, give just {' or '.join(allowed)}")
        if self.source != WORD_VECTORS and (self.word_vectors or self.words != "basic"):
            raise ValueError("words and word_vectors go with `from: word_vectors`")
        return self


def level_names(groupings: dict[str, Grouping]) -> dict[str, tuple[str, int | None]]:
    """Each generated level, with its grouping and its number. One `like` a level has no number."""
    levels: dict[str, tuple[str, int | None]] = {}
    for name, grouping in groupings.items():
        counted = groupings.get(grouping.like or "", grouping)
        numbers: list[int | None] = [*sorted({*counted.groups, *counted.depth})]
        for number in numbers or [None]:
            level = f"{name}_{number}" if number else name
            if levels.setdefault(level, (name, number))[0] != name:
                raise ValueError(f"two groupings give the level {level!r}. Rename one")
    return levels
